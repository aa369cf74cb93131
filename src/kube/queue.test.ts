import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { WorkQueue } from './queue.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('keys come out in order, once each', async () => {
  const queue = new WorkQueue();
  for (const key of ['a', 'b', 'a']) queue.add(key);
  expect([await queue.take(), await queue.take(), queue.depth]).toEqual(['a', 'b', 0]);
});

test('no key is with two workers, and every change is followed by a start', async () => {
  const step = fc.tuple(fc.constantFrom('add', 'take', 'finish'), fc.constantFrom('a', 'b', 'c'));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
    const queue = new WorkQueue();
    const [active, owed] = [new Set<string>(), new Set<string>()];
    const take = async () => {
      const key = String(await queue.take());
      expect([active.has(key), owed.delete(key)]).toEqual([false, true]);
      active.add(key);
    };
    for (const [action, key] of steps) {
      if (action === 'add') {
        owed.add(key);
        queue.add(key);
      }
      if (action === 'take' && queue.depth > 0) await take();
      if (action === 'finish' && active.delete(key)) queue.finish(key);
    }
    for (const key of active) queue.finish(key);
    active.clear();
    while (queue.depth > 0) await take();
    expect([...owed]).toEqual([]);
  });
  await fc.assert(property, { seed: 1 });
});

test('a delay replaces the one before, and a very long one does not fire at once', () => {
  const queue = new WorkQueue();
  queue.addAfter('a', 10);
  queue.addAfter('a', 100);
  queue.addAfter('b', 2 ** 40);
  jest.advanceTimersByTime(99);
  expect(queue.depth).toBe(0);
  jest.advanceTimersByTime(1);
  expect(queue.depth).toBe(1);
});

test('work on a key cancels its delay', async () => {
  const queue = new WorkQueue();
  queue.addAfter('a', 100);
  queue.add('a');
  await queue.take();
  expect(jest.getTimerCount()).toBe(0);
});

test('closing frees the workers and leaves no timer', async () => {
  const queue = new WorkQueue();
  const idle = queue.take();
  queue.addAfter('a', 100);
  queue.close();
  queue.add('b');
  queue.addAfter('c', 100);
  expect([await idle, await queue.take(), jest.getTimerCount()]).toEqual([undefined, undefined, 0]);
});
