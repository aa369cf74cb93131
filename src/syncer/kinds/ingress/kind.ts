import { INGRESSES, type Ingress } from '../../../kube/resources.js';
import { ingressLoop } from '../../ingress/loop.js';
import { narrowIngresses } from '../../withdrawal/exposure.js';
import type { ToHostKind } from '../definition.js';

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
