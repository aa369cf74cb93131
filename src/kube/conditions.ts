import { timestamp } from './clock.js';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** A condition as a reconciler sets it. */
export type ConditionUpdate = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

// Cluster API quotes our messages in its own, which have a limit.
const LONGEST_MESSAGE = 2000;

export function findCondition<T extends { type: string }>(
  object: { status?: { conditions?: T[] } } | undefined,
  type: string,
): T | undefined {
  return object?.status?.conditions?.find((condition) => condition.type === type);
}

export function isConditionTrue(
  object: { status?: { conditions?: { type: string; status: string }[] } } | undefined,
  type: string,
): boolean {
  return findCondition(object, type)?.status === 'True';
}

/** The conditions after the updates, sorted by type. A transition time moves only when the status does. */
export function mergeConditions(
  previous: readonly Condition[],
  updates: readonly ConditionUpdate[],
  observedGeneration: number | undefined,
  now: Date,
): Condition[] {
  const merged = new Map(previous.map((condition) => [condition.type, condition]));
  for (const { type, status, reason, message } of updates) {
    const before = previous.find((condition) => condition.type === type);
    merged.set(type, {
      type,
      status,
      reason,
      // The server would replace half a character, and the stored message would then never equal ours.
      message: message.slice(0, LONGEST_MESSAGE).replace(/\p{Surrogate}$/u, ''),
      lastTransitionTime: before?.status === status ? before.lastTransitionTime : timestamp(now),
      observedGeneration,
    });
  }
  return [...merged.values()].sort((a, b) => (a.type < b.type ? -1 : 1));
}
