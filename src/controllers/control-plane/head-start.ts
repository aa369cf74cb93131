import { findCondition } from '../../kube/conditions.js';
import { isDeleting } from '../../kube/objects.js';
import type { Observed } from './workloads.js';

// An API server waits 20 s for etcd and then exits. This, and the time to the next look, must stay below that.
const PATIENCE_MILLISECONDS = 10_000;

/**
 * At a first start or a wake, whether an API server's pod may come up beside that of a lone etcd which is not ready.
 * That saves the seconds of its own start. `withdrawn` is for an etcd that turns out to need longer.
 */
export function headStartOf(
  { workload, pods: [pod], serving }: Observed,
  now: Date,
): 'given' | 'withdrawn' | undefined {
  const scheduled = pod && !isDeleting(pod) ? findCondition(pod, 'PodScheduled') : undefined;
  if (serving || workload?.spec?.replicas !== 1 || scheduled?.status !== 'True') return undefined;
  const [container] = pod?.status?.containerStatuses ?? [];
  const isRunning = !!container?.state?.running && container.restartCount === 0;
  const since = isRunning ? container.state?.running?.startedAt : scheduled.lastTransitionTime;
  return now.getTime() - Date.parse(since ?? '') < PATIENCE_MILLISECONDS ? 'given' : 'withdrawn';
}
