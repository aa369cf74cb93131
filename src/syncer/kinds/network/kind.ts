import { NETWORK_POLICIES, type NetworkPolicy } from '../../../kube/resources.js';
import type { ToHostKind } from '../definition.js';
import { byNamespace, byOrigin } from '../indexes.js';
import { isolationLoop, policyLoop } from './loop.js';
import { narrowTenantPolicies, updateDefaultPolicies } from './withdrawal.js';

export const policies: ToHostKind<NetworkPolicy> = {
  type: 'to-host',
  resource: NETWORK_POLICIES,
  tenantCache: { indexes: { namespace: byNamespace } },
  hostCache: { indexes: { origin: byOrigin } },
  loops: (tenant) => [isolationLoop(tenant), policyLoop(tenant)],
  verbs: ['get', 'create', 'patch', 'delete'],
  cleanup: 'delete',
  withdrawal: () => [
    { name: 'default-policies', run: updateDefaultPolicies },
    { name: 'policies', run: narrowTenantPolicies },
  ],
};
