import { expect, jest, test } from '@jest/globals';
import { memoize } from './memoize.js';

test('equal arguments are computed once, even if the result is undefined, and others are computed anew', () => {
  const compute = jest.fn((pair: { cert: string }, name: string) => (pair.cert === name ? undefined : 'differs'));
  const check = memoize(compute);
  expect([check({ cert: 'a' }, 'a'), check({ cert: 'a' }, 'a'), check({ cert: 'a' }, 'b')]).toEqual([
    undefined,
    undefined,
    'differs',
  ]);
  expect(compute).toHaveBeenCalledTimes(2);
});
