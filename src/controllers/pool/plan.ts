import type { Cluster } from '../../api/cluster-api.js';
import type { NotReady } from '../../api/conditions.js';
import type { PoolStatus } from '../../api/nested-cluster-pool.js';

export interface Member {
  readonly cluster: Cluster;
  /** `Updating` and `Unavailable` have been ready before. One that sleeps is `Ready`. */
  readonly state: 'NotAdmitted' | 'Starting' | 'Ready' | 'Updating' | 'Unavailable';
  /** When it began to start or became unavailable, in milliseconds. */
  readonly since: number;
  /** Whether it was made from the pool's present template. */
  readonly isCurrent: boolean;
  readonly sleeps: boolean;
  readonly why?: NotReady;
}

export interface PoolInputs {
  /** Oldest first. */
  readonly members: readonly Member[];
  readonly size: number;
  readonly asleep: number;
  readonly waitingClaims: number;
  /** When each of the claimed Clusters was handed out, in milliseconds. */
  readonly claimedAt: readonly number[];
  /** Whether a member is being deleted, which will free some of the allowances' totals. */
  readonly isDeletingMember: boolean;
  readonly maxStarting: number;
  /** How many members were paused or protected before they were ready. If that befalls each, the pool must not make ever more. */
  readonly heldAtStart: number;
  readonly startTimeoutSeconds: number;
  readonly failure: Pick<PoolStatus['failure'] & {}, 'count' | 'time'> | undefined;
  readonly now: number;
}

export interface PoolPlan {
  readonly remove: readonly { readonly member: Member; readonly cause: 'Failed' | 'Broken' | 'Outdated' | 'Surplus' }[];
  readonly create: number;
  readonly sleep: readonly Member[];
  readonly wake: readonly Member[];
  /** When to plan again, in milliseconds. */
  readonly dueAt: number;
}

/** A member may be unavailable for this long, as in a drain of its node, before it is replaced. */
const UNAVAILABLE_SECONDS = 300;
/** On a small host, a member that starts at once doubles the time that the claimed Cluster's first pod takes. */
const REFILL_DELAY_MILLISECONDS = 2000;
export const MOST_HELD_AT_START = 5;
const BACK_OFF_SECONDS = { first: 15, most: 1800 };
const KEPT_LONGEST: readonly Member['state'][] = ['Ready', 'Updating', 'Unavailable', 'Starting', 'NotAdmitted'];

export const retryAt = ({ count, time }: PoolInputs['failure'] & {}): number =>
  Date.parse(time) + 1000 * Math.min(BACK_OFF_SECONDS.most, BACK_OFF_SECONDS.first * 2 ** (count - 1));

const isReady = ({ state }: Member): boolean => state === 'Ready';

function deadlineOf({ state, since }: Member, startTimeoutSeconds: number): number {
  if (state === 'Starting') return since + 1000 * startTimeoutSeconds;
  if (state === 'Unavailable') return since + 1000 * Math.min(UNAVAILABLE_SECONDS, startTimeoutSeconds);
  return Number.POSITIVE_INFINITY;
}

/** An outdated member stays until one that is ready has taken its place, so the pool never goes empty for a change. */
function outdatedToKeep(
  inputs: PoolInputs,
  wanted: number,
  current: readonly Member[],
  outdated: readonly Member[],
): Member[] {
  const ready = current.filter(isReady).length;
  const usable = outdated.filter(({ state }) => state !== 'Starting' && state !== 'NotAdmitted');
  const kept = usable.toSorted(byWorth).slice(0, Math.max(0, wanted - ready));
  // If the totals leave no room for a further member, an old one has to go first. If that does not help, nor would a second.
  const needsRoom = current.some(({ state }) => state === 'NotAdmitted') && !inputs.isDeletingMember;
  return needsRoom && kept.length === outdated.length && ready + kept.length >= Math.max(wanted, 2)
    ? kept.slice(0, -1)
    : kept;
}

const byWorth = (a: Member, b: Member): number =>
  KEPT_LONGEST.indexOf(a.state) - KEPT_LONGEST.indexOf(b.state) || Number(a.sleeps) - Number(b.sleeps);

function toCreate(
  { maxStarting, heldAtStart, failure, now }: PoolInputs,
  missing: number,
  members: readonly Member[],
): number {
  if (members.some(({ state }) => state === 'NotAdmitted') || (failure && now < retryAt(failure))) return 0;
  if (heldAtStart >= MOST_HELD_AT_START) return 0;
  // After a failure, one member shows whether the template works.
  const room = (failure ? 1 : maxStarting) - members.filter(({ state }) => state === 'Starting').length;
  return Math.max(0, Math.min(missing, room));
}

/** When each member that has just been handed out is to be replaced. Nothing is put off while a claim waits. */
function delayedRefills({ claimedAt, waitingClaims, now }: PoolInputs): number[] {
  const isRecent = (time: number): boolean => time <= now && now < time + REFILL_DELAY_MILLISECONDS;
  return waitingClaims > 0 ? [] : claimedAt.filter(isRecent).map((time) => time + REFILL_DELAY_MILLISECONDS);
}

/** A waiting claim adds to the size, so that even a pool of size 0 serves it. */
export function planPool(inputs: PoolInputs): PoolPlan {
  const { members, size, asleep, waitingClaims, startTimeoutSeconds, failure, now } = inputs;
  const wanted = size + waitingClaims;
  const isLate = (member: Member): boolean => deadlineOf(member, startTimeoutSeconds) <= now;
  const living = members.filter((one) => !isLate(one));
  const current = living
    .filter(({ isCurrent }) => isCurrent)
    .sort(byWorth)
    .slice(0, wanted);
  const outdated = living.filter(({ isCurrent }) => !isCurrent);
  const kept = [...current, ...outdatedToKeep(inputs, wanted, current, outdated)];
  const causeOf = (member: Member): PoolPlan['remove'][number]['cause'] => {
    if (!member.isCurrent) return 'Outdated';
    if (!isLate(member)) return 'Surplus';
    return member.state === 'Starting' ? 'Failed' : 'Broken';
  };
  const remove = members.filter((one) => !kept.includes(one)).map((member) => ({ member, cause: causeOf(member) }));

  // One that is waking is unavailable for a moment, and counts as awake.
  const awake = kept.filter((one) => !one.sleeps && one.state !== 'Starting' && one.state !== 'NotAdmitted');
  const excess = awake.length - Math.max(0, size - asleep) - waitingClaims;
  const hasFailed = remove.some(({ cause }) => cause === 'Failed');
  const delayed = delayedRefills(inputs);
  return {
    remove,
    create: hasFailed ? 0 : toCreate(inputs, wanted - current.length - delayed.length, kept),
    sleep: awake.every(isReady) ? awake.toReversed().slice(0, Math.max(0, excess)) : [],
    wake: kept.filter((one) => one.sleeps && isReady(one)).slice(0, Math.max(0, -excess)),
    dueAt: Math.min(
      ...delayed,
      ...kept.map((one) => deadlineOf(one, startTimeoutSeconds)),
      ...(failure && retryAt(failure) > now ? [retryAt(failure)] : []),
    ),
  };
}
