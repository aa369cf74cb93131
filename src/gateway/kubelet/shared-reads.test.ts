import { setTimeout } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { sharedReads } from './shared-reads.js';

test('a value or a failure is loaded once until its time is over', async () => {
  const read = sharedReads<string>({ milliseconds: 200, bytes: 4096 });
  const [load, fail] = [jest.fn(() => Promise.resolve('a')), jest.fn(() => Promise.reject(new Error('down')))];
  expect([...(await Promise.all([read('a', load), read('a', load)])), await read('a', load)]).toEqual(['a', 'a', 'a']);
  for (const _ of [1, 2]) await expect(read('b', fail)).rejects.toThrow('down');
  expect([load.mock.calls.length, fail.mock.calls.length]).toEqual([1, 1]);
  await setTimeout(250);
  await read('a', load);
  expect(load).toHaveBeenCalledTimes(2);
});

test('what does not fit is still given to its caller, and is not kept', async () => {
  const read = sharedReads<string>({ milliseconds: 60_000, bytes: 2000 });
  const load = jest.fn(() => setTimeout(5, 'a'.repeat(3000)));
  for (const _ of [1, 2]) expect(await read('a', load)).toHaveLength(3000);
  expect(load).toHaveBeenCalledTimes(2);
  const keys = Array.from({ length: 3000 }, (_, index) => String(index));
  expect(await Promise.all(keys.map((key) => read(key, () => setTimeout(5, key))))).toEqual(keys);
});
