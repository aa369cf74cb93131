import { type Ingress, INGRESSES } from '../../../kube/resources.js';
import type { ToHostKind } from '../definition.js';
import { ingressLoop } from './loop.js';
import { narrowIngresses } from './withdrawal.js';

export const ingresses: ToHostKind<Ingress> = {
  type: 'to-host',
  resource: INGRESSES,
  tenantCache: {},
  hostCache: {},
  loops: (tenant) => [ingressLoop(tenant)],
  verbs: ['get', 'create', 'patch', 'delete'],
  usesCopies: true,
  cleanup: 'delete',
  withdrawal: () => [{ name: 'ingresses', run: narrowIngresses }],
};
