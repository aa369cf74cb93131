import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { sleep } from './clock.js';
import { Controller, type ControllerOptions, DONE, type Outcome, retryAfter } from './controller.js';
import { ApiError } from './errors.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function start(reconcile: ControllerOptions['reconcile'], names = ['a']) {
  const outcomes: Outcome[] = [];
  const logged: unknown[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const controller = new Controller({
    name: 'test',
    reconcile,
    log,
    workers: 2,
    observe: (outcome) => outcomes.push(outcome),
  });
  const stopper = new AbortController();
  for (const name of names) controller.enqueue({ namespace: 'n', name });
  return { controller, outcomes, logged, stopper, running: controller.run(stopper.signal) };
}

test('a retry comes after its delay, and a terminal result is logged and left', async () => {
  const reconcile = jest.fn<ControllerOptions['reconcile']>();
  reconcile.mockResolvedValueOnce(retryAfter(1000)).mockResolvedValue({ outcome: 'terminal', cause: 'bad spec' });
  const { outcomes, logged } = start(reconcile);
  await jest.advanceTimersByTimeAsync(999);
  expect(outcomes).toEqual(['retry']);
  await jest.advanceTimersByTimeAsync(3_600_000);
  expect(outcomes).toEqual(['retry', 'terminal']);
  expect(reconcile).toHaveBeenCalledWith({ namespace: 'n', name: 'a' }, 0);
  expect(logged).toMatchObject([{ key: 'n/a', cause: 'bad spec' }]);
});

test('failures back off to a ceiling, and a success starts them afresh', async () => {
  const times: number[] = [];
  const { controller } = start(async () => {
    if ([15, 17].includes(times.push(Date.now()))) return DONE;
    throw new Error('broken');
  });
  await jest.advanceTimersByTimeAsync(600_000);
  controller.enqueue({ namespace: 'n', name: 'a' });
  await jest.advanceTimersByTimeAsync(600_000);
  const pause = (index: number) => Number(times[index + 1]) - Number(times[index]);
  expect(pause(0)).toBeLessThanOrEqual(50);
  expect(pause(13)).toBeGreaterThan(22_000);
  expect(pause(13)).toBeLessThanOrEqual(30_000);
  expect(pause(15)).toBeLessThanOrEqual(50);
});

test('a conflict is tried again without an error in the log', async () => {
  const reconcile = jest.fn<ControllerOptions['reconcile']>();
  reconcile.mockRejectedValueOnce(new ApiError('update', { code: 409 })).mockResolvedValue(DONE);
  const { outcomes, logged } = start(reconcile);
  await jest.advanceTimersByTimeAsync(1000);
  expect([outcomes, logged]).toEqual([['conflict', 'done'], []]);
});

test('a stop waits for the running reconciles, starts no more and leaves no timer', async () => {
  const reconcile = jest.fn(() => sleep(1000).then(() => retryAfter(5000)));
  const { outcomes, stopper, running } = start(reconcile, ['a', 'b', 'c']);
  const atTheEnd = running.then(() => [...outcomes]);
  await jest.advanceTimersByTimeAsync(1);
  stopper.abort();
  await jest.advanceTimersByTimeAsync(1000);
  expect(await atTheEnd).toEqual(['retry', 'retry']);
  expect([reconcile.mock.calls.length, jest.getTimerCount()]).toEqual([2, 0]);
});

test('a group whose objects cannot be named is logged, and holds up no other', async () => {
  const { controller, outcomes, logged } = start(async () => DONE, []);
  const changes = ['bad', 'good'].map((name) => ({ metadata: { name } }));
  const informer = { onChange: (listener) => (changes.forEach(listener), () => undefined) };
  const affected = (name: string) => {
    if (name === 'bad') throw new Error('malformed');
    return [{ name }];
  };
  controller.watchGroups(informer, affected, ({ metadata }) => metadata.name);
  await jest.advanceTimersByTimeAsync(1000);
  expect(logged).toMatchObject([{ cause: 'malformed' }]);
  expect(outcomes).toHaveLength(1);
});
