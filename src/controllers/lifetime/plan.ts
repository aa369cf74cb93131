import type { LifetimeSpec, LifetimeStatus } from '../../api/lifetime.js';
import { timestamp } from '../../kube/clock.js';

export interface LifetimeInputs {
  readonly spec: LifetimeSpec | undefined;
  readonly previous: LifetimeStatus | undefined;
  /** The most that the allowances give, if they bind this object. */
  readonly longestSeconds: number | undefined;
  /** Why the Cluster cannot be deleted, if it cannot. */
  readonly heldBy: string | undefined;
  readonly now: Date;
}

export interface LifetimePlan {
  /** Undefined if there is no lifetime. */
  readonly status?: LifetimeStatus;
  readonly isOver?: boolean;
  /** When to plan again, in milliseconds. */
  readonly dueAt?: number;
}

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const NEVER = Number.POSITIVE_INFINITY;

/** In the largest unit of which there are at least two, so that a long lifetime causes few writes. */
export function timeLeft(milliseconds: number): { text: string; changesIn: number } {
  const left = Math.max(milliseconds, 0);
  const [unit, size] = Object.entries({ d: DAY, h: HOUR }).find(([, length]) => left >= 2 * length) ?? ['m', MINUTE];
  return { text: `${Math.floor(left / size)}${unit}`, changesIn: left < MINUTE ? NEVER : (left % size) + 1 };
}

/**
 * A lifetime runs from when it was first seen, and not from the object's creation, so that giving one to an old
 * Cluster does not delete it at once. An allowance never shortens a lifetime that it has once let through.
 */
export function planLifetime({ spec, previous, longestSeconds, heldBy, now }: LifetimeInputs): LifetimePlan {
  const since = previous ? Date.parse(previous.since) : 1000 * Math.ceil(now.getTime() / 1000);
  const asked = since + 1000 * ((spec?.seconds ?? NEVER) + (spec?.extensionSeconds ?? 0));
  const latest = Math.max(since + 1000 * (longestSeconds ?? NEVER), previous ? Date.parse(previous.expiresAt) : 0);
  const end = Math.min(asked, latest);
  if (end === NEVER) return {};

  // `capn claim` renews when a third has passed, and so causes no warning.
  const notice = Math.min(HOUR, Math.min(1000 * (spec?.seconds ?? NEVER), end - since) / 5);
  const isNear = now.getTime() >= end - notice;
  const hasMoved = !previous || Date.parse(previous.expiresAt) !== end;
  const warnedAt = isNear ? ((hasMoved ? undefined : previous.warnedAt) ?? now.toISOString()) : undefined;
  // After an outage of the manager, or an edit that shortens the lifetime, the warning still comes first.
  const deleteAt = Math.max(end, warnedAt ? Date.parse(warnedAt) + Math.min(notice / 2, MINUTE) : 0);
  const isDue = now.getTime() >= deleteAt;
  const left = timeLeft(end - now.getTime());
  const cut = asked > end ? `The allowances give a lifetime of at most ${longestSeconds} s` : undefined;
  return {
    status: {
      since: timestamp(new Date(since)),
      expiresAt: timestamp(new Date(end)),
      timeLeft: isDue && heldBy ? 'Expired' : left.text,
      warnedAt,
      message: isNear && heldBy ? `Nothing is deleted while ${heldBy}` : cut,
    },
    isOver: isDue && !heldBy,
    dueAt: isDue ? undefined : Math.min(now.getTime() + left.changesIn, isNear ? deleteAt : end - notice),
  };
}
