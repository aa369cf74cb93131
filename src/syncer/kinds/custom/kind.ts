import { CUSTOM_DEFINITIONS } from '../../../kube/resources.js';
import type { CustomToHostKind, UncachedKind } from '../definition.js';
import { definitionLoop } from './definitions.js';
import { customLoop } from './loop.js';

export const customResources: CustomToHostKind = {
  type: 'custom',
  resource: undefined,
  enabled: ({ customKinds }) => customKinds,
  loop: customLoop,
  verbs: [],
  usesCopies: true,
  cleanup: 'delete',
  // A kind that is taken away is no longer synced. Its host objects stay, since one may stand for a database.
  withdrawal: 'none',
};

export const definitions: UncachedKind = {
  type: 'uncached',
  resource: CUSTOM_DEFINITIONS,
  scope: 'Cluster',
  verbs: ['get'],
  loops: (tenant) => [definitionLoop(tenant)],
};
