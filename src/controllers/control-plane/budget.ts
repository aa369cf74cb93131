import { type Component, componentLabels } from '../../api/labels.js';
import { DISRUPTION_BUDGETS } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { ensureOwned, removeOwned } from '../owned.js';
import type { Blueprint } from './blueprint.js';

/** Has a drain take a component's pods one at a time. A lone pod has no budget, which could only block the drain. */
export async function ensureBudget(
  context: Context,
  blueprint: Blueprint,
  component: Component,
  name: string,
  pods: number,
): Promise<void> {
  const { budgets } = context.caches;
  if (pods < 2) {
    await removeOwned(context, blueprint, DISRUPTION_BUDGETS, budgets.get({ namespace: blueprint.namespace, name }));
    return;
  }
  const labels = componentLabels(blueprint.cluster, component);
  const spec = { maxUnavailable: 1, selector: { matchLabels: labels }, unhealthyPodEvictionPolicy: 'AlwaysAllow' };
  await ensureOwned(context, blueprint, budgets, { metadata: { name, labels }, spec });
}
