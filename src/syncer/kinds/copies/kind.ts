import { CONFIG_MAPS, type ConfigMap, type Secret, SECRETS } from '../../../kube/resources.js';
import type { ToHostKind } from '../definition.js';
import { byImportTarget, byOrigin } from '../indexes.js';
import { holdsTokens } from '../pods/volumes.js';

export const configMaps: ToHostKind<ConfigMap> = {
  type: 'to-host',
  resource: CONFIG_MAPS,
  hostCache: { indexes: { import: byImportTarget } },
  loops: (_tenant, copies) => [copies.configMapLoop],
  updateVerbs: ['update'],
  cleanup: 'delete',
  withdrawal: 'none',
};

export const secrets: ToHostKind<Secret> = {
  type: 'to-host',
  resource: SECRETS,
  // Helm's records are large, and no pod mounts one.
  tenantCache: { fieldSelector: 'type!=helm.sh/release.v1' },
  hostCache: {
    // Every pod has one, and hardly any is ever read.
    trim: (secret) => (holdsTokens(secret) ? { metadata: secret.metadata } : secret),
    indexes: { origin: byOrigin, import: byImportTarget },
  },
  loops: (_tenant, copies) => [copies.secretLoop],
  updateVerbs: ['update', 'patch'],
  cleanup: 'delete',
  withdrawal: 'none',
};
