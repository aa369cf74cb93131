import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import type { SleepStatus } from '../../../api/sleep.js';
import { digest } from '../../../kube/digest.js';

export interface SleepFacts {
  readonly now: Date;
  /** Nobody has used the API since this time, in milliseconds. */
  readonly quietSince: number;
  /** Who is waiting for it, if anybody is. */
  readonly summons: string | undefined;
}

export interface SleepPlan {
  /** What it should be. Undefined for a control plane that has never been told about sleep. */
  readonly status: SleepStatus | undefined;
  /** Why the state changes, if it does. */
  readonly cause?: string;
  /** When to plan again, in milliseconds. */
  readonly dueAt: readonly number[];
}

export const inputsOf = ({ spec }: NestedControlPlane): string => digest({ ...spec, sleep: undefined });

/** The latest request that has come due and is still open. Those from before the object, as after a move, are not. */
function openRequest(
  { metadata, spec, status }: NestedControlPlane,
  now: Date,
): { to: 'sleep' | 'wake'; at: string } | undefined {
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

export function planSleep(object: NestedControlPlane, { now, quietSince, summons }: SleepFacts): SleepPlan {
  const { after, wakeAfter, afterIdleSeconds, stopWorkloads } = object.spec.sleep ?? {};
  const since = now.toISOString();
  const held = object.status?.sleep ?? (object.spec.sleep && { state: 'Awake' as const, since });
  if (!held) return { status: undefined, dueAt: [] };
  const dueAt = [after, wakeAfter].flatMap((time) => (time ? Date.parse(time) : []));
  const request = openRequest(object, now);
  const answering = { ...held, answered: request?.at ?? held.answered };

  // A request to sleep waits until those at the door have had their answer.
  if (held.state === 'Waking') return { status: request?.to === 'wake' ? answering : held, dueAt };

  if (held.state === 'Asleep') {
    const hasStopped = Date.parse(held.workloadsStoppedAt ?? '') >= Date.parse(held.since);
    const stopped = stopWorkloads || hasStopped ? { workloadsStoppedAt: since } : {};
    const cause =
      request?.to === 'wake'
        ? 'spec.sleep.wakeAfter'
        : held.inputs !== inputsOf(object)
          ? 'a change of the spec'
          : summons;
    return cause
      ? { status: { ...answering, ...stopped, state: 'Waking', since, inputs: undefined }, cause, dueAt }
      : { status: { ...answering, ...(!hasStopped && stopped) }, dueAt };
  }

  if (request?.to === 'wake') return { status: { ...answering, since }, dueAt };
  const idleAt = Math.max(quietSince, Date.parse(held.since)) + 1000 * (afterIdleSeconds ?? Number.POSITIVE_INFINITY);
  const cause = request
    ? 'spec.sleep.after'
    : idleAt <= now.getTime()
      ? `${afterIdleSeconds} s without use`
      : undefined;
  if (!cause) return { status: held, dueAt: [...dueAt, idleAt] };
  const stopped = stopWorkloads && { workloadsStoppedAt: since };
  return { status: { ...answering, ...stopped, state: 'Asleep', since, inputs: inputsOf(object) }, cause, dueAt };
}
