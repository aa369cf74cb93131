import { ifFound } from '../../../kube/errors.js';
import { CUSTOM_DEFINITIONS } from '../../../kube/resources.js';
import { removeRevokedAnnotations } from '../../withdrawal/scope.js';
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
  // A host object is never deleted, since it may stand for a database. A kind that is taken away is no longer synced.
  withdrawal: () => [
    {
      name: 'custom-annotations',
      run: async (scope) => {
        await Promise.all(scope.settings.customKinds.map((kind) => ifFound(removeRevokedAnnotations(scope, kind))));
      },
    },
  ],
};

export const definitions: UncachedKind = {
  type: 'uncached',
  resource: CUSTOM_DEFINITIONS,
  scope: 'Cluster',
  verbs: ['get'],
  loops: (tenant) => [definitionLoop(tenant)],
};
