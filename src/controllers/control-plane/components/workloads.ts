import type { NotReady } from '../../../api/conditions.js';
import { COMPONENT_LABEL, componentLabels } from '../../../api/labels.js';
import { latestWarning } from '../../../kube/events.js';
import type { KubeObject } from '../../../kube/objects.js';
import { type Claim, DISRUPTION_BUDGETS, type Pod } from '../../../kube/resources.js';
import { isFinished, isPodReady, isRolledOut, type Workload } from '../../../kube/workloads.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { diagnose } from '../../diagnosis.js';
import { applyOver, belongsTo, ensureOwned, findOwned, type ObjectCache, removeOwned } from '../../owned.js';
import type { ClusterKey } from '../desired-state.js';
import type { BaseScope } from '../scope.js';
import { type ComponentDefinition, workloadName } from './definition.js';
import { type PlannedWorkload, planRollout } from './rollout.js';

/** One component as it runs now. */
export interface ComponentState {
  readonly component: ComponentDefinition;
  readonly workload: Workload | undefined;
  readonly pods: readonly Pod[];
  /** At least one pod is ready. */
  readonly serving: boolean;
  readonly rolledOut: boolean;
  readonly notReady: NotReady | undefined;
}

function cacheOf({ caches }: Context, { isStatefulSet }: ComponentDefinition): ObjectCache<Workload> {
  return (isStatefulSet ? caches.statefulSets : caches.deployments) as ObjectCache<Workload>;
}

/** The workload of that name in the cache, whoever owns it. */
export function cachedWorkload(
  context: Context,
  { namespace, cluster }: ClusterKey,
  component: ComponentDefinition,
): Workload | undefined {
  return cacheOf(context, component).get({ namespace, name: workloadName(cluster, component) });
}

export function podsOf({ caches }: Context, { namespace, cluster }: ClusterKey, { name }: ComponentDefinition): Pod[] {
  return ofCluster(caches.pods, { namespace, name: cluster }).filter(
    (pod) => pod.metadata.labels?.[COMPONENT_LABEL] === name && !isFinished(pod),
  );
}

export async function scaleWorkload(
  context: Context,
  component: ComponentDefinition,
  { metadata }: Workload,
  replicas: number | undefined,
): Promise<void> {
  const cache = cacheOf(context, component);
  cache.remember(await context.host.patch(cache.resource, metadata, { spec: { replicas } }));
}

/** Returns whether a newer template is being held back. */
export async function ensureWorkload(
  { context, desired }: BaseScope,
  component: ComponentDefinition,
  planned: PlannedWorkload<Workload>,
): Promise<boolean> {
  const cache = cacheOf(context, component);
  const live = await findOwned(context, desired, cache, planned.object.metadata.name);
  const { workload, isHeldBack } = planRollout(planned, live, desired.spec.rollout?.after, context.now());
  const replicas = workload.spec?.replicas;
  if (!isHeldBack) await applyOver(context, desired, cache, live, workload);
  else if (live && live.spec?.replicas !== replicas) await scaleWorkload(context, component, live, replicas);
  return isHeldBack;
}

/** Has a drain take a component's pods one at a time. A lone pod has no budget, which could only block the drain. */
export async function ensureBudget(scope: BaseScope, component: ComponentDefinition, pods: number): Promise<void> {
  const { context, desired } = scope;
  const { budgets } = context.caches;
  const name = workloadName(desired.cluster, component);
  if (pods < 2)
    return removeOwned(context, desired, DISRUPTION_BUDGETS, budgets.get({ namespace: desired.namespace, name }));
  const labels = componentLabels(desired.cluster, component.name);
  const spec = { maxUnavailable: 1, selector: { matchLabels: labels }, unhealthyPodEvictionPolicy: 'AlwaysAllow' };
  await ensureOwned(context, desired, budgets, { metadata: { name, labels }, spec });
}

/** Returns whether its pods are gone. */
export async function stopWorkload({ context, desired }: BaseScope, component: ComponentDefinition): Promise<boolean> {
  const live = await findOwned(context, desired, cacheOf(context, component), workloadName(desired.cluster, component));
  if (live && live.spec?.replicas !== 0) {
    await scaleWorkload(context, component, live, 0);
    return false;
  }
  const isSeen = !live || (live.status?.observedGeneration === live.metadata.generation && !live.status?.replicas);
  return isSeen && podsOf(context, desired, component).length === 0;
}

export async function observe(
  { context, desired }: BaseScope,
  component: ComponentDefinition,
  claim?: Claim,
): Promise<ComponentState> {
  const found = cachedWorkload(context, desired, component);
  const workload = found && belongsTo(desired, found) ? found : undefined;
  const pods = workload ? podsOf(context, desired, component) : [];
  const warning = (about: KubeObject): Promise<string | undefined> => latestWarning(context.host, about);
  return {
    component,
    workload,
    pods,
    serving: pods.some(isPodReady),
    rolledOut: workload !== undefined && isRolledOut(workload),
    notReady: workload && (await diagnose({ workload, pods, claim, now: context.now(), warning })),
  };
}
