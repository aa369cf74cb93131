import { findCondition } from '../../../kube/conditions.js';
import { isDeleting } from '../../../kube/objects.js';
import type { Pod, Secret } from '../../../kube/resources.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { HOST_POD_LABEL, LAST_STATE_ANNOTATION } from '../../../protocol/run-once.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';

/** Its containers are not meant to start again once they have done their work. */
export const runsOnce = ({ spec }: Pod): boolean => (spec?.restartPolicy ?? 'Always') !== 'Always';

/** A kubelet can start a pod before it has reported anything. */
export const mayHaveRun = (pod: Pod, host: Pod): boolean =>
  hasStarted(host) || (runsOnce(pod) && !!host.spec?.nodeName);

/** The tenant's pod stays, with its result, although the host's is deleted. */
export const keepsResult = (pod: Pod, host: Pod): boolean => runsOnce(pod) && isFinished(host);

/** An eviction or a preemption began before its last container ended. */
function wasInterrupted(host: Pod): boolean {
  const disruption = findCondition(host, 'DisruptionTarget');
  if (!isDeleting(host) || disruption?.status !== 'True') return false;
  const began = Date.parse(disruption.lastTransitionTime ?? '');
  return (host.status?.containerStatuses ?? []).some(
    ({ state }) => Date.parse(state?.terminated?.finishedAt ?? '') >= began,
  );
}

/**
 * The phase for the tenant's pod. A Job counts a pod that it sees terminating as failed. If the tenant missed that,
 * a program that exits with 0 on SIGTERM must still not pass for one that has done its work.
 */
export function phaseFor(pod: Pod, host: Pod): string | undefined {
  if (isFinished(pod)) return pod.status?.phase;
  return keepsResult(pod, host) && !isDeleting(pod) && wasInterrupted(host) ? 'Failed' : host.status?.phase;
}

/** What became of a pod's earlier host pod. */
export type RunHistory =
  | { readonly run: 'never'; readonly last?: undefined }
  | { readonly run: 'seen'; readonly last: Pod }
  /** One was made at that time, and nobody saw it go. */
  | { readonly run: 'unknown'; readonly last?: undefined; readonly since: string | undefined };

/**
 * @param cached The host pod as our cache last had it. That can be old, if the watch was interrupted.
 * @param secret The pod's token Secret.
 */
export function historyOf(pod: Pod, cached: Pod | undefined, secret: Secret | undefined): RunHistory {
  const made = secret?.metadata.labels?.[HOST_POD_LABEL];
  const candidates = [secret && (jsonAnnotation(secret, LAST_STATE_ANNOTATION) as Pod | undefined), cached];
  const last = candidates.find((one) => one && (!made || one.metadata.uid === made));
  if (last) return mayHaveRun(pod, last) ? { run: 'seen', last } : { run: 'never' };
  return made ? { run: 'unknown', since: secret.metadata.creationTimestamp } : { run: 'never' };
}
