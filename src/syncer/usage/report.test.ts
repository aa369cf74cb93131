import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import type { Pod } from '../../kube/resources.js';
import { reportUsage } from './report.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const pass = (seconds: number) => jest.advanceTimersByTimeAsync(1000 * seconds);

function reporting() {
  const listed: Pod[] = [];
  const pods = { list: () => listed, version: 0n, isCurrent: true };
  const claims = { list: () => [], version: 0n, isCurrent: true };
  const state = { sent: [] as number[], isInCharge: true, succeeds: true };
  const send = async ({ pods: count }: { pods: number }) => {
    if (state.succeeds) state.sent.push(count);
    return state.succeeds;
  };
  const options = { send, now: () => new Date(), isInCharge: () => state.isInCharge };
  void reportUsage({ pods, claims }, options, new AbortController().signal);
  const add = (metadata: Partial<Pod['metadata']> = {}) => {
    listed.push({ metadata: { name: 'a', ...metadata } });
    pods.version++;
  };
  return { state, pods, add };
}

test('a change that leaves the usage as it was is not reported', async () => {
  const { state, pods } = reporting();
  for (let minute = 0; minute < 5; minute++, pods.version++) await pass(60);
  expect(state.sent).toEqual([0]);
});

test('a busy tenant is reported three times a minute, and its last state is not lost', async () => {
  const { state, add } = reporting();
  for (let second = 0; second < 600; second++, add()) await pass(1);
  expect(state.sent.length).toBeLessThanOrEqual(4 + 30);
  await pass(22);
  expect(state.sent.at(-1)).toBe(600);
});

test('a report that failed is sent again', async () => {
  const { state, add } = reporting();
  await pass(1);
  state.succeeds = false;
  add();
  await pass(60);
  state.succeeds = true;
  await pass(22);
  expect(state.sent).toEqual([0, 1]);
});

test('nothing is reported from a cache that is out of date, or for another replica', async () => {
  const { state, pods, add } = reporting();
  pods.isCurrent = false;
  add();
  await pass(10);
  pods.isCurrent = true;
  state.isInCharge = false;
  await pass(10);
  expect(state.sent).toEqual([0]);
  state.isInCharge = true;
  await pass(2);
  expect(state.sent).toEqual([0, 1]);
});

test('a pod that never finishes stopping drops out with no further change', async () => {
  const { state, add } = reporting();
  add({ deletionTimestamp: new Date(Date.now() + 30_000).toISOString(), deletionGracePeriodSeconds: 30 });
  await pass(64);
  expect(state.sent).toEqual([0, 1, 0]);
});
