import type { NestedControlPlane } from '../../../../api/nested-control-plane.js';
import { hasStoppedWorkloads, webTrafficOf } from '../../../../api/sleep.js';
import { WEB_HOLD_MILLISECONDS } from '../../../../protocol/web-activator.js';
import { idleSecondsOf } from '../plan.js';

/** Why a web activator is an endpoint of its Service: to `hold` requests for a pod, or to `observe` whether any come. */
export type Purpose = 'hold' | 'observe';

export interface WebPlan {
  /** What becomes of a connection to a web activator. */
  readonly connections: 'wake' | 'wait' | 'forward' | 'refuse';
  /** Which activators are to be added. */
  readonly opens?: Purpose;
  /** Until this time, those that hold requests stay in place while their Service has no ready pod. */
  readonly holdsUntil: number;
  /** When to plan again, in milliseconds. */
  readonly dueAt?: number;
}

export interface WebFacts {
  readonly now: number;
  /** It is being deleted, moved or restored. */
  readonly isSuspended: boolean;
  /** By its hand-over, the syncer may still be stopping pods. */
  readonly isSyncerAsleep: boolean;
  /** When a request to its API or to a web activator was last seen. */
  readonly lastUse: number;
}

/** The part of the idle time after a request in which no other is looked for, and so none passes through the syncer. */
const UNOBSERVED_SHARE = 0.25;
const FOREVER = Number.POSITIVE_INFINITY;

export function planWebTraffic(object: NestedControlPlane | undefined, facts: WebFacts): WebPlan {
  const status = object?.status?.sleep;
  if (!object || !status || facts.isSuspended) return { connections: 'refuse', holdsUntil: 0 };
  const { sleep } = object.spec;
  const { wakes, countsAsUse } = webTrafficOf(sleep);
  if (status.state === 'Asleep') {
    if (!sleep?.stopWorkloads && !hasStoppedWorkloads(status)) return { connections: 'forward', holdsUntil: 0 };
    return wakes
      ? { connections: 'wake', opens: 'hold', holdsUntil: FOREVER }
      : { connections: 'refuse', holdsUntil: 0 };
  }
  if (status.state === 'Waking' || facts.isSyncerAsleep) return { connections: 'wait', holdsUntil: FOREVER };

  const since = Date.parse(status.since);
  const awake = { connections: 'forward', holdsUntil: since + WEB_HOLD_MILLISECONDS } as const;
  const idleSeconds = idleSecondsOf(object, status);
  if (!sleep?.stopWorkloads || !countsAsUse || idleSeconds === undefined) return awake;
  const dueAt = Math.max(since, facts.lastUse) + 1000 * idleSeconds * UNOBSERVED_SHARE;
  return dueAt > facts.now ? { ...awake, dueAt } : { ...awake, opens: 'observe' };
}

/** What one backend's activator is to be in its Service for. Undefined if it is not to be there. */
export function purposeOf(
  { opens, holdsUntil }: WebPlan,
  backend: { readonly current: Purpose | undefined; readonly isServed: boolean },
  now: number,
): Purpose | undefined {
  if (opens === 'hold') return 'hold';
  if (backend.current === 'hold' && !backend.isServed && now < holdsUntil) return 'hold';
  // A Service with no ready pod fails at once, as it would on any cluster.
  return backend.isServed ? opens : undefined;
}
