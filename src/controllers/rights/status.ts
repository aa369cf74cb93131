import { ConditionType, Fault } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { type ConditionUpdate, findCondition, mergeConditions } from '../../kube/conditions.js';
import { sameJson } from '../../kube/digest.js';
import { ifFound } from '../../kube/errors.js';
import type { Informer } from '../../kube/informer.js';
import { readSyncerReport } from '../cluster/sync-status.js';
import { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { beyondAllowance } from './grant.js';
import type { RightsScope } from './scope.js';

const { SettingsAllowed, PodsAllowed } = ConditionType;

/** Writes the conditions whose reason or message has changed, and leaves the rest of the status to the object's own reconciler. */
export async function correctConditions<T extends ProviderObject>(
  context: Context,
  informer: Informer<T>,
  { metadata, status }: T,
  conditions: Conditions,
): Promise<void> {
  const before = status?.conditions ?? [];
  const merge = (some: ConditionUpdate[]): typeof before =>
    mergeConditions(before, some, metadata.generation, context.now());
  const texts = (list: typeof before): unknown =>
    Object.fromEntries(list.map(({ type, reason, message }) => [type, [reason, message]]));
  const changed = conditions.list().filter((one) => !sameJson(texts(merge([one])), texts(before)));
  if (changed.length === 0) return;
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { conditions: merge(changed) } };
  const written = await ifFound(context.host.patch(informer.resource, metadata, patch, { subresource: 'status' }));
  if (!written) return;
  informer.remember(written);
  for (const { status, reason, message } of changed)
    if (status === 'False') await context.record(written, { type: 'Warning', reason, message });
}

/** Corrects the NestedCluster's conditions about rights. */
export async function updateRightsConditions(
  context: Context,
  { id, cluster, infrastructure, grant }: RightsScope,
): Promise<void> {
  const settings = findCondition(infrastructure, SettingsAllowed);
  // Without the condition, the provider has never given this NestedCluster anything.
  if (!infrastructure || !settings) return;
  const refused = beyondAllowance(cluster.namespace, grant);
  const conditions = new Conditions();
  conditions.set(PodsAllowed, readSyncerReport(context, id, 'pods'));
  if (refused || settings.reason === Fault.BeyondAllowance) conditions.set(SettingsAllowed, refused);
  await correctConditions(context, context.caches.nestedClusters, infrastructure, conditions);
}
