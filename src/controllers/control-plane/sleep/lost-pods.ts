import { ConditionType } from '../../../api/conditions.js';
import { ORIGIN_UID_ANNOTATION, TENANT_LABEL } from '../../../api/labels.js';
import { tenantId } from '../../../api/names.js';
import { findCondition } from '../../../kube/conditions.js';
import { isDeleting } from '../../../kube/objects.js';
import { labelSelector } from '../../../kube/paths.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { ofCluster } from '../../caches.js';
import type { BaseScope } from '../scope.js';
import type { RunningPod } from './workloads.js';

/** Time for the syncer to write a pod's end to the tenant. */
const SYNC_MILLISECONDS = 15_000;

/** When it was deleted or its last container exited, in milliseconds. Infinity for one that runs. */
export function endOf(pod: Pod): number {
  const { deletionTimestamp = '', deletionGracePeriodSeconds = 0 } = pod.metadata;
  if (isDeleting(pod)) return Date.parse(deletionTimestamp) - 1000 * deletionGracePeriodSeconds;
  if (!isFinished(pod)) return Number.POSITIVE_INFINITY;
  const times = [
    ...(pod.status?.containerStatuses ?? []).map(({ state }) => state?.terminated?.finishedAt),
    ...(pod.status?.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime),
  ];
  return Math.max(0, ...times.map((time) => Date.parse(time ?? '') || 0));
}

/**
 * The pods that the tenant shows as running though it has had time to learn of their end, as when its admission
 * refuses the update. A wake for one of them would end every sleep at once.
 */
export async function lostPods(scope: BaseScope, running: readonly RunningPod[]): Promise<RunningPod[]> {
  const { context, object, desired } = scope;
  const { namespace, cluster } = desired;
  const availableSince = Date.parse(findCondition(object, ConditionType.Available)?.lastTransitionTime ?? '');
  const syncedUntil = context.now().getTime() - SYNC_MILLISECONDS;
  if (running.length === 0 || availableSince > syncedUntil) return [];
  const [infrastructure] = ofCluster(context.caches.nestedClusters, { namespace, name: cluster });
  const pages = context.host.pages(PODS, {
    namespace: infrastructure?.status?.workloadNamespace,
    labelSelector: labelSelector({ [TENANT_LABEL]: tenantId(namespace, cluster) }),
  });
  const recent = new Set<string | undefined>();
  for await (const { items } of pages)
    for (const pod of items)
      if (endOf(pod) > syncedUntil) recent.add(pod.metadata.annotations?.[ORIGIN_UID_ANNOTATION]);
  return running.filter(({ uid }) => !recent.has(uid));
}
