import { OVERDUE_MILLISECONDS, STUCK_RETRY_MILLISECONDS } from '../../../protocol/activator.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { isDeleting, keyOf, type KubeObject } from '../../../kube/objects.js';
import type { CronJob, Job, Pod } from '../../../kube/resources.js';
import { isFinished, isPodReady } from '../../../kube/workloads.js';
import { nextRun } from './cron.js';

/** A Deployment, a StatefulSet or a DaemonSet. */
export interface Replicated extends KubeObject {
  readonly spec?: { readonly minReadySeconds?: number };
  readonly status?: Partial<Record<'readyReplicas' | 'availableReplicas' | 'numberReady' | 'numberAvailable', number>>;
}

/** What one workload needs of the control plane. */
export interface Demand {
  /** Its kind, namespace and name. */
  readonly workload: string;
  /** When the wake must begin, in milliseconds. Undefined if its pods' end is all that there is to wait for. */
  readonly wakeAt?: number;
  /** What it is doing, if it needs the control plane now. */
  readonly busy?: string;
}

/** When the workloads are read, in milliseconds. */
export interface ObservationTime {
  readonly now: number;
  /** When the controller manager was started. What it has not done before that is no sign of a refusal. */
  readonly controllersSince: number;
}

/** Short enough to leave time for a sleep between the Jobs of a CronJob that runs every minute. */
const NEXT_POD_MILLISECONDS = 15_000;
/** The Job controller's, which doubles with each pod that has failed. */
const BACKOFF_MILLISECONDS = { first: 10_000, most: 600_000 };
/** About what a wake takes. A run that starts late still counts. */
const LEAD_MILLISECONDS = 10_000;
/** The longest that a wake should take, for a run that may not start late. */
const SAFE_LEAD_MILLISECONDS = 120_000;
const AUTOSCALER_MILLISECONDS = 300_000;

const timeOf = (time: string | undefined): number => Date.parse(time ?? '');

/** Of its spec or its status. */
const lastChange = ({ metadata: { creationTimestamp, managedFields = [] } }: KubeObject): number =>
  Math.max(...[creationTimestamp, ...managedFields.map(({ time }) => time)].map((time) => timeOf(time) || 0));

/** Whether a controller has failed to do what was due at that time. */
const isOverdue = (due: number, { now, controllersSince }: ObservationTime, timeout = OVERDUE_MILLISECONDS): boolean =>
  now > Math.max(due + timeout, controllersSince + OVERDUE_MILLISECONDS);

export function cronJobDemand(cronJob: CronJob, observed: ObservationTime): Demand | undefined {
  const { metadata, spec, status } = cronJob;
  if (!spec || spec.suspend || isDeleting(cronJob)) return undefined;
  const { now, controllersSince } = observed;
  const workload = `CronJob ${keyOf(metadata)}`;
  const last = timeOf(status?.lastScheduleTime ?? metadata.creationTimestamp);
  try {
    // From a little earlier, so that a run which is due and has not been started is not passed over.
    const next = nextRun(spec, last, Math.max(last, now - OVERDUE_MILLISECONDS));
    if (next === undefined) return undefined;
    const deadline = 1000 * (spec.startingDeadlineSeconds ?? Number.POSITIVE_INFINITY);
    const wakeAt = next - Math.max(LEAD_MILLISECONDS, SAFE_LEAD_MILLISECONDS - deadline);
    // Only a run that was missed just now says that the next will be missed too.
    const unstarted = nextRun(
      spec,
      last,
      Math.max(last, lastChange(cronJob), controllersSince, now - STUCK_RETRY_MILLISECONDS),
    );
    const isStuck = unstarted !== undefined && isOverdue(unstarted, observed);
    return { workload, wakeAt: isStuck ? Math.max(wakeAt, now + STUCK_RETRY_MILLISECONDS) : wakeAt };
  } catch {
    return { workload, busy: 'has a schedule or time zone that the provider cannot read' };
  }
}

function nextPodTime(job: Job): number {
  const { first, most } = BACKOFF_MILLISECONDS;
  const failed = job.status?.failed ?? 0;
  return lastChange(job) + (failed > 0 ? Math.min(most, first * 2 ** (failed - 1)) : 0);
}

export function jobDemand(job: Job, observed: ObservationTime): Demand | undefined {
  const { metadata, spec, status } = job;
  const isIdle = spec?.suspend || spec?.parallelism === 0 || isDeleting(job);
  const isForeign = spec?.managedBy !== undefined && spec.managedBy !== 'kubernetes.io/job-controller';
  if (isIdle || isForeign || isConditionTrue(job, 'Complete') || isConditionTrue(job, 'Failed')) return undefined;
  const workload = `Job ${keyOf(metadata)}`;
  const wanted = Math.min(spec?.parallelism ?? 1, (spec?.completions ?? 1) - (status?.succeeded ?? 0));
  // As between two tries, when no pod's end would wake the tenant.
  const lacksPod = (status?.active ?? 0) < Math.max(1, wanted);
  if (lacksPod && !isOverdue(nextPodTime(job), observed, NEXT_POD_MILLISECONDS))
    return { workload, busy: 'is waiting for its next pod' };
  const retry = observed.now + STUCK_RETRY_MILLISECONDS;
  const deadline = timeOf(status?.startTime) + 1000 * (spec?.activeDeadlineSeconds ?? Number.NaN);
  if (Number.isNaN(deadline)) return { workload, wakeAt: lacksPod ? retry : undefined };
  const wakeAt = isOverdue(deadline, observed) ? retry : deadline - LEAD_MILLISECONDS;
  return { workload, wakeAt: lacksPod ? Math.min(wakeAt, retry) : wakeAt };
}

/** A pod that has become ready wakes the tenant. Nothing on the host shows when it has been so for `minReadySeconds`. */
export function rolloutDemand(object: Replicated, observed: ObservationTime): Demand | undefined {
  const { kind, metadata, spec, status = {} } = object;
  const ready = status.readyReplicas ?? status.numberReady ?? 0;
  const available = status.availableReplicas ?? status.numberAvailable ?? 0;
  if (!spec?.minReadySeconds || ready <= available || isDeleting(object)) return undefined;
  // Its status changed when the last pod became ready.
  const availableAt = lastChange(object) + 1000 * spec.minReadySeconds;
  const wakeAt = isOverdue(availableAt, observed) ? observed.now + STUCK_RETRY_MILLISECONDS : availableAt;
  return { workload: `${kind} ${keyOf(metadata)}`, wakeAt };
}

export function podDemand(pod: Pod, now: number): Demand | undefined {
  const { creationTimestamp, deletionTimestamp } = pod.metadata;
  const isRecent = now - timeOf(deletionTimestamp ?? creationTimestamp) < OVERDUE_MILLISECONDS;
  if (isFinished(pod) || isPodReady(pod) || !isRecent) return undefined;
  return { workload: `Pod ${keyOf(pod.metadata)}`, busy: isDeleting(pod) ? 'is stopping' : 'is starting' };
}

/** For a pod whose end the tenant has not taken. */
export const lostPodDemand = (key: string, now: number): Demand => ({
  workload: `Pod ${key}`,
  wakeAt: now + STUCK_RETRY_MILLISECONDS,
});

export const autoscalerDemand = ({ metadata }: KubeObject, now: number): Demand => ({
  workload: `HorizontalPodAutoscaler ${keyOf(metadata)}`,
  wakeAt: now + AUTOSCALER_MILLISECONDS,
});

export function firstWake(demands: readonly Demand[]): { time: string; workload: string } | undefined {
  const [first] = demands
    .flatMap(({ workload, wakeAt }) => (wakeAt === undefined ? [] : { workload, wakeAt }))
    .sort((a, b) => a.wakeAt - b.wakeAt);
  return first && { time: new Date(first.wakeAt).toISOString(), workload: first.workload };
}

/** Why the tenant must stay awake, if a sleep could not last so long. */
export function keptAwakeBy(demands: readonly Demand[], now: number, shortestMilliseconds: number): string | undefined {
  const due = demands.find(({ wakeAt }) => wakeAt !== undefined && wakeAt < now + shortestMilliseconds);
  const busy = demands.find((demand) => demand.busy);
  return due ? `${due.workload} is due soon` : busy && `${busy.workload} ${busy.busy}`;
}
