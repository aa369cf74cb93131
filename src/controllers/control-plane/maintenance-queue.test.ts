import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { onAbort } from '../../kube/clock.js';
import { type MaintenanceOptions, MaintenanceQueue, type MaintenanceTask } from './maintenance-queue.js';

const plane = (name: string) => ({ metadata: { name, uid: name } });

function newQueue(options: Partial<MaintenanceOptions> = {}) {
  const enqueued: string[] = [];
  return {
    enqueued,
    queue: new MaintenanceQueue({ enqueue: ({ name }) => enqueued.push(name), retryMilliseconds: 0, ...options }),
  };
}

/** It runs until the test ends it, or until its signal. */
function heldTask(kind: MaintenanceTask['kind'] = 'RewriteSecrets', id = 'a') {
  const signals: AbortSignal[] = [];
  let settle: (error?: Error) => void;
  const run = (signal: AbortSignal) =>
    new Promise<void>((resolve, reject) => {
      signals.push(signal);
      settle = (error) => (error ? reject(error) : resolve());
      onAbort(signal, () => resolve());
    });
  const end = async (error?: Error) => {
    settle(error);
    await setImmediate();
  };
  return { kind, id, run, signals, end };
}

test('a task is started once, and its success is reported once', async () => {
  const { queue, enqueued } = newQueue();
  const task = heldTask();
  expect([queue.ensure(plane('one'), task), queue.ensure(plane('one'), task)]).toEqual([false, false]);
  expect(queue.running('one')).toBe(task);
  await task.end();
  expect(enqueued).toEqual(['one']);
  expect(queue.ensure(plane('one'), task)).toBe(true);
  expect(task.signals).toHaveLength(1);
  expect(queue.ensure(plane('one'), task)).toBe(false);
  expect(task.signals).toHaveLength(2);
});

test.each([
  ['another ID', 'one', heldTask('RewriteSecrets', 'b')],
  ['another kind', 'one', heldTask('ReclaimSpace')],
  ['another control plane', 'two', heldTask()],
])('a success does not count for %s', async (_what, name, other) => {
  const { queue } = newQueue();
  const task = heldTask();
  queue.ensure(plane('one'), task);
  await task.end();
  expect(queue.ensure(plane(name), other)).toBe(false);
  expect(other.signals).toHaveLength(1);
});

test('a control plane runs one task at a time', () => {
  const { queue } = newQueue();
  const second = heldTask('ReclaimSpace');
  queue.ensure(plane('one'), heldTask());
  expect(queue.ensure(plane('one'), second)).toBe(false);
  expect(second.signals).toEqual([]);
});

test('past the limit, a control plane is reconciled when there is room, before the one that had it', async () => {
  const { queue, enqueued } = newQueue({ limit: 1 });
  const [first, second] = [heldTask(), heldTask()];
  queue.ensure(plane('one'), first);
  queue.ensure(plane('two'), second);
  await first.end();
  expect(enqueued).toEqual(['two', 'one']);
  expect(second.signals).toEqual([]);
});

test('a failure is reported until a later try succeeds', async () => {
  const { queue } = newQueue();
  const task = heldTask();
  queue.ensure(plane('one'), task);
  await task.end(new Error('refused'));
  expect(() => queue.ensure(plane('one'), task)).toThrow('refused');
  expect(task.signals).toHaveLength(2);
  expect(() => queue.ensure(plane('one'), task)).toThrow('refused');
  await task.end();
  expect(queue.ensure(plane('one'), task)).toBe(true);
});

test('a failed task is not tried again at once', async () => {
  const { queue } = newQueue({ retryMilliseconds: 60_000 });
  const task = heldTask();
  queue.ensure(plane('one'), task);
  await task.end(new Error('refused'));
  expect(() => queue.ensure(plane('one'), task)).toThrow('refused');
  expect(task.signals).toHaveLength(1);
});

test('a cancelled task has ended, and has no result', async () => {
  const { queue } = newQueue();
  const task = heldTask();
  queue.ensure(plane('one'), task);
  await queue.cancel('one', 'ReclaimSpace');
  expect(queue.running('one')).toBe(task);
  await queue.cancel('one');
  expect(queue.running('one')).toBeUndefined();
  expect(queue.ensure(plane('one'), task)).toBe(false);
});

test('cancelling forgets a success that was not yet reported', async () => {
  const { queue } = newQueue();
  const task = heldTask();
  queue.ensure(plane('one'), task);
  await task.end();
  await queue.cancel('one', task.kind);
  expect(queue.ensure(plane('one'), task)).toBe(false);
});

test('the signal stops every task, and no other starts', async () => {
  const { queue } = newQueue();
  const task = heldTask();
  for (const name of ['one', 'two']) queue.ensure(plane(name), task);
  await queue.run(AbortSignal.abort());
  queue.ensure(plane('three'), task);
  expect(task.signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});
