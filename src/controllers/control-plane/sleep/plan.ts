import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { hasStoppedWorkloads, sleepsAgain, type SleepStatus } from '../../../api/sleep.js';
import { digest } from '../../../kube/digest.js';

export interface Activity {
  readonly now: Date;
  /** Nobody has used the API since this time, in milliseconds. */
  readonly quietSince: number;
  /** When a user was last seen, in milliseconds. */
  readonly lastUse?: number;
  /** The user who is waiting for it, if one is. */
  readonly userRequest: string | undefined;
  /** What a workload needs it for, if one does. */
  readonly workloadRequest?: string;
  /** A request with no credentials that is waiting for it, if one is. */
  readonly anonymousRequest?: string;
  /** A request to one of its Ingresses or routes that is waiting for it, if one is. */
  readonly webRequest?: string;
  /** When such a request was last seen, in milliseconds. */
  readonly lastWebUse?: number;
  /** Such requests are to wake it, and would fail if its pods were stopped now. */
  readonly awaitsWebActivators?: boolean;
  /** A backup or a restore that has to stop pods and start them again, if one has to. */
  readonly copyRequest?: string;
}

export interface SleepPlan {
  /** What it should be. Undefined for a control plane that has never had spec.sleep. */
  readonly status: SleepStatus | undefined;
  /** Why the state changes, if it does. */
  readonly cause?: string;
  /** When to plan again, in milliseconds. */
  readonly dueAt: readonly number[];
}

type Request = { readonly to: 'sleep' | 'wake'; readonly at: string } | undefined;

/** After a wake for a workload. It grows while one ends each sleep at once, as an operator does. */
const AWAKE_SECONDS = { first: 60, factor: 4, most: 86_400 };
const BRIEF_SLEEP_MILLISECONDS = 60_000;
/** Less than the shortest idle time, so such use was not known when the sleep began. */
const LATE_USE_MILLISECONDS = 30_000;
/** After a wake by web traffic, if the spec has no idle time. */
const WEB_AWAKE_SECONDS = 900;
/** A fault in the web activators must not keep the pods running. */
const WEB_ACTIVATORS_MILLISECONDS = 60_000;
const FOR_A_USER = { reason: 'Requested', awakeSeconds: undefined } as const;
const FOR_WEB_TRAFFIC = { reason: 'WebTraffic', awakeSeconds: undefined } as const;

/** For how long it stays awake if nobody uses it. Undefined if that is for ever. */
export function idleSecondsOf({ spec }: NestedControlPlane, { reason, awakeSeconds }: SleepStatus): number | undefined {
  if (reason === 'Workloads') return awakeSeconds;
  return spec.sleep?.afterIdleSeconds ?? (reason === 'WebTraffic' ? WEB_AWAKE_SECONDS : undefined);
}

export const inputsOf = ({ spec }: NestedControlPlane): string =>
  digest({ ...spec, sleep: undefined, backups: undefined });

/** The latest request that has come due and is still open. Those from before the object, as after a move, are not. */
function openRequest({ metadata, spec, status }: NestedControlPlane, now: Date): Request {
  const answered = status?.sleep?.answered;
  const earliest = answered ? Date.parse(answered) + 1 : Date.parse(metadata.creationTimestamp ?? '');
  const requests = [
    { to: 'wake', at: spec.sleep?.wakeAfter ?? '' },
    { to: 'sleep', at: spec.sleep?.after ?? '' },
  ] as const;
  return requests
    .filter(({ at }) => Date.parse(at) >= earliest && Date.parse(at) <= now.getTime())
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))[0];
}

function userCause(
  object: NestedControlPlane,
  current: SleepStatus,
  request: Request,
  activity: Activity,
): string | undefined {
  if (request?.to === 'wake') return 'spec.sleep.wakeAfter';
  if (current.inputs !== inputsOf(object)) return 'a change of the spec';
  const wasInUse =
    current.reason === 'Idle' && (activity.lastUse ?? 0) > Date.parse(current.since) - LATE_USE_MILLISECONDS;
  return activity.userRequest ?? (wasInUse ? 'a request that came as it fell asleep' : undefined);
}

function whileAsleep(
  object: NestedControlPlane,
  current: SleepStatus,
  request: Request,
  activity: Activity,
): SleepPlan {
  const { now, workloadRequest, anonymousRequest } = activity;
  const since = now.toISOString();
  const stopWorkloads = object.spec.sleep?.stopWorkloads;
  const answering = { ...current, answered: request?.at ?? current.answered };
  const hasStopped = hasStoppedWorkloads(current);
  const stopped = stopWorkloads || hasStopped ? { workloadsStoppedAt: since } : {};
  const waking = { ...answering, ...stopped, state: 'Waking' as const, since, inputs: undefined };
  const cause = userCause(object, current, request, activity);
  if (cause) return { status: { ...waking, ...FOR_A_USER }, cause, dueAt: [] };
  if (activity.webRequest) return { status: { ...waking, ...FOR_WEB_TRAFFIC }, cause: activity.webRequest, dueAt: [] };

  const wakeAt = Date.parse(current.nextWake?.time ?? '');
  const scheduled = wakeAt <= now.getTime() ? current.nextWake?.workload : undefined;
  const need = (stopWorkloads ? undefined : (scheduled ?? workloadRequest)) ?? anonymousRequest ?? activity.copyRequest;
  const isEarly =
    activity.awaitsWebActivators && now.getTime() - Date.parse(current.since) < WEB_ACTIVATORS_MILLISECONDS;
  if (!need)
    return { status: { ...answering, ...(!hasStopped && !isEarly && stopped) }, dueAt: wakeAt ? [wakeAt] : [] };
  const { first, factor, most } = AWAKE_SECONDS;
  const wasBrief = !scheduled && now.getTime() - Date.parse(current.since) < BRIEF_SLEEP_MILLISECONDS;
  const awakeSeconds = wasBrief && current.awakeSeconds ? Math.min(most, current.awakeSeconds * factor) : first;
  return { status: { ...waking, reason: 'Workloads', awakeSeconds }, cause: need, dueAt: [] };
}

function whileAwake(object: NestedControlPlane, current: SleepStatus, request: Request, activity: Activity): SleepPlan {
  const { now, quietSince, lastUse = 0, lastWebUse = 0, awaitsWebActivators } = activity;
  const { after, afterIdleSeconds, stopWorkloads } = object.spec.sleep ?? {};
  const since = now.toISOString();
  const answering = { ...current, answered: request?.at ?? current.answered };
  if (request?.to === 'wake') return { status: { ...answering, ...FOR_A_USER, since }, dueAt: [] };
  const isWanted = lastUse > Date.parse(current.since) || (!after && !afterIdleSeconds);
  const isVisited = lastWebUse > Date.parse(current.since);
  const kept = { ...answering, ...(sleepsAgain(current) && (isWanted ? FOR_A_USER : isVisited && FOR_WEB_TRAFFIC)) };
  const idleSeconds = idleSecondsOf(object, kept) ?? Number.POSITIVE_INFINITY;
  const idleAt = Math.max(quietSince, Date.parse(current.since)) + 1000 * idleSeconds;
  if (!request && idleAt > now.getTime()) return { status: kept, dueAt: [idleAt] };
  return {
    status: {
      ...kept,
      ...(request ? FOR_A_USER : { reason: 'Idle' }),
      ...(stopWorkloads && !awaitsWebActivators && { workloadsStoppedAt: since }),
      state: 'Asleep',
      since,
      inputs: inputsOf(object),
    },
    cause: request ? 'spec.sleep.after' : `${idleSeconds} s without use`,
    dueAt: [],
  };
}

/** A request to sleep waits until those who are held have had their answer. */
function whileWaking(current: SleepStatus, request: Request, activity: Activity): SleepPlan {
  if (request?.to === 'wake') return { status: { ...current, ...FOR_A_USER, answered: request.at }, dueAt: [] };
  return { status: activity.userRequest ? { ...current, ...FOR_A_USER } : current, dueAt: [] };
}

export function planSleep(object: NestedControlPlane, activity: Activity): SleepPlan {
  const { sleep } = object.spec;
  const current = object.status?.sleep ?? (sleep && { state: 'Awake' as const, since: activity.now.toISOString() });
  if (!current) return { status: undefined, dueAt: [] };
  const before = { ...current, keptAwakeBy: undefined };
  const request = openRequest(object, activity.now);
  const plan =
    current.heldUntil || current.state === 'Waking'
      ? whileWaking(before, request, activity)
      : (current.state === 'Awake' ? whileAwake : whileAsleep)(object, before, request, activity);
  const requested = [sleep?.after, sleep?.wakeAfter].flatMap((time) => (time ? Date.parse(time) : []));
  return { ...plan, dueAt: [...requested, ...plan.dueAt] };
}
