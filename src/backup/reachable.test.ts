import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { onceReachable } from './reachable.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** How a request ends that fails with the code for that long, and after how many seconds. */
async function outcome(code: string, failingSeconds: number): Promise<[unknown, number]> {
  const start = performance.now();
  const seconds = () => Math.floor((performance.now() - start) / 1000);
  const request = () =>
    seconds() < failingSeconds ? Promise.reject(Object.assign(new Error(code), { code })) : Promise.resolve('answered');
  const ended = onceReachable(request).catch((error: Error) => error.message);
  await jest.runAllTimersAsync();
  return [await ended, seconds()];
}

test.each([
  ['ECONNREFUSED', 5, ['answered', 5]],
  ['ABORT_ERR', 5, ['answered', 5]],
  ['ECONNREFUSED', 60, ['ECONNREFUSED', 20]],
  ['AccessDenied', 5, ['AccessDenied', 0]],
])('%s for %i s ends as %j', async (code, seconds, expected) => {
  expect(await outcome(code, seconds)).toEqual(expected);
});

test('a name is tried again if any of its addresses was blocked', async () => {
  const errors = [{ code: 'EADDRNOTAVAIL' }, { code: 'ECONNREFUSED' }];
  const request = jest.fn(() => Promise.resolve('answered')).mockRejectedValueOnce(new AggregateError(errors));
  const ended = onceReachable(request);
  await jest.runAllTimersAsync();
  expect(await ended).toBe('answered');
});
