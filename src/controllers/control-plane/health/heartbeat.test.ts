import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import type { Client } from '../../../kube/client.js';
import { sleep } from '../../../kube/clock.js';
import { Heartbeat } from './heartbeat.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** Each new connection answers after the next of these times, or the last. */
function heartbeatOf(...milliseconds: number[]) {
  const connections: { isOpen: boolean }[] = [];
  const heartbeat = new Heartbeat(
    () => {
      const delay = milliseconds[connections.length] ?? milliseconds.at(-1) ?? 0;
      const connection = { isOpen: true, text: () => sleep(delay), close: () => (connection.isOpen = false) };
      connections.push(connection);
      return connection as unknown as Client;
    },
    (client) => client.text('/'),
  );
  const check = async () => {
    const verdict = heartbeat.check(new AbortController().signal);
    await jest.advanceTimersByTimeAsync(8000);
    return (await verdict).silence;
  };
  return { check, open: () => connections.map(({ isOpen }) => isOpen) };
}

const NEVER = 1e9;

test('a healthy API is asked on one connection', async () => {
  const { check, open } = heartbeatOf(5);
  expect([await check(), await check(), open()]).toEqual([undefined, undefined, [true]]);
});

test('a slow API is no outage', async () => {
  expect(await heartbeatOf(4500).check()).toBeUndefined();
});

test('a dead API server among several is no outage, and the connection to a live one is kept', async () => {
  const { check, open } = heartbeatOf(NEVER, NEVER, 5);
  expect([await check(), open()]).toEqual([undefined, [false, false, true]]);
});

test('eight seconds of silence are an outage, which leaves no connection open', async () => {
  const { check, open } = heartbeatOf(NEVER);
  expect(await check()).toBe('no answer for 8 s');
  expect(open()).not.toContain(true);
});
