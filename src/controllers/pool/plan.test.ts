import { expect, test } from '@jest/globals';
import { type Member, planPool, type PoolInputs, retryAt } from './plan.js';

const NOW = 1_000_000_000;
const STATES = { R: 'Ready', S: 'Starting', U: 'Unavailable', N: 'NotAdmitted' } as const;

/** A word is a state's letter, then `o` for outdated, `z` for asleep and `!` for an hour in that state. */
function plan(words: string, more: Partial<PoolInputs>): string {
  const members = (words.match(/\S+/g) ?? []).map(
    (word, index): Member => ({
      cluster: { metadata: { name: String(index) } },
      state: STATES[word[0] as keyof typeof STATES],
      since: word.includes('!') ? NOW - 3_600_000 : NOW,
      isCurrent: !word.includes('o'),
      sleeps: word.includes('z'),
    }),
  );
  const defaults = {
    size: 2,
    asleep: 0,
    waitingClaims: 0,
    claimedAt: [],
    isDeletingMember: false,
    maxStarting: 2,
    heldAtStart: 0,
    startTimeoutSeconds: 600,
  };
  const { remove, create, sleep, wake } = planPool({ ...defaults, failure: undefined, now: NOW, members, ...more });
  return [
    ...remove.map(({ member, cause }) => `${cause} ${member.cluster.metadata.name}`),
    ...(create ? [`create ${create}`] : []),
    ...sleep.map(({ cluster }) => `sleep ${cluster.metadata.name}`),
    ...wake.map(({ cluster }) => `wake ${cluster.metadata.name}`),
  ].join(', ');
}

const failed = (secondsAgo: number) => ({ count: 2, time: new Date(NOW - 1000 * secondsAgo).toISOString() });

test.each<[string, Partial<PoolInputs>, string]>([
  ['R R', {}, ''],
  ['', { size: 9 }, 'create 2'],
  ['S', { size: 9 }, 'create 1'],
  ['', { size: 0, waitingClaims: 1 }, 'create 1'],
  ['R', { claimedAt: [NOW] }, ''],
  ['', { claimedAt: [NOW - 2000, NOW - 1999, Number.NaN] }, 'create 1'],
  ['R', { claimedAt: [NOW + 60_000] }, 'create 1'],
  ['', { size: 1, waitingClaims: 1, claimedAt: [NOW] }, 'create 2'],
  ['S R Rz R', { size: 1 }, 'Surplus 0, Surplus 2, Surplus 3'],
  ['R U', {}, ''],
  ['R U!', {}, 'Broken 1, create 1'],
  ['S! S', {}, 'Failed 0'],
  ['', { failure: failed(29) }, ''],
  ['', { failure: failed(30) }, 'create 1'],
  ['Ro Ro', {}, 'create 2'],
  ['Ro Ro R S', {}, 'Outdated 1'],
  ['Ro So', {}, 'Outdated 1, create 2'],
  ['R N!', { size: 5 }, ''],
  ['Ro Ro N', {}, 'Outdated 1'],
  ['Ro Ro N', { isDeletingMember: true }, ''],
  ['Ro N', { size: 1 }, ''],
  ['Ro Ro Ro Ro N', { size: 5 }, ''],
  ['', { heldAtStart: 1, failure: failed(30) }, 'create 1'],
  ['', { heldAtStart: 5 }, ''],
  ['R R R', { size: 3, asleep: 2 }, 'sleep 2, sleep 1'],
  ['Rz Rz', { size: 3, asleep: 2 }, 'create 1, wake 0'],
  ['U Rz R', { size: 3, asleep: 2 }, ''],
  ['R R', { asleep: 5 }, 'sleep 1, sleep 0'],
])('members %j with %j: %s', (members, inputs, expected) => {
  expect(plan(members, inputs)).toBe(expected);
});

test('the back-off ends at half an hour', () => {
  expect(retryAt({ count: 5000, time: new Date(NOW).toISOString() }) - NOW).toBe(1_800_000);
});
