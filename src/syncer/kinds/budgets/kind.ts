import { DISRUPTION_BUDGETS, type DisruptionBudget } from '../../../kube/resources.js';
import { applyOnHost, toHostLoop } from '../../engine.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { ToHostKind } from '../definition.js';
import { selectedByBudget } from '../network/per-pod-labels.js';
import { translateBudget } from './translate.js';

function budgetLoop(tenant: Tenant): Loop {
  const { hostScope, caches, hostApi, hostCaches } = tenant;
  return toHostLoop(tenant, {
    name: 'budgets',
    inTenant: caches.budgets,
    onHost: hostCaches.budgets,
    write: async (budget, host) => {
      const desired = translateBudget(hostScope, budget);
      if (desired) await applyOnHost(tenant, hostCaches.budgets, desired);
      else if (host && !budget.spec?.selector) await hostApi.delete(DISRUPTION_BUDGETS, host);
    },
  });
}

export const budgets: ToHostKind<DisruptionBudget> = {
  type: 'to-host',
  resource: DISRUPTION_BUDGETS,
  tenantCache: { indexes: { selects: selectedByBudget } },
  loops: (tenant) => [budgetLoop(tenant)],
  updateVerbs: ['patch'],
  cleanup: 'delete',
  withdrawal: 'none',
};
