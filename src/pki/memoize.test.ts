import { expect, jest, test } from '@jest/globals';
import { memoize, memoizeFor } from './memoize.js';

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

test('the certificates of 2,000 tenants are each checked once', () => {
  let checks = 0;
  const check = memoize((_certificate: number) => checks++);
  for (let index = 0; index < 2 * 26_000; index++) check(index % 26_000);
  expect(checks).toBe(26_000);
});

test('a result that is kept for an owner serves only that owner, with the same arguments', () => {
  let count = 0;
  const next = memoizeFor((_text: string) => ++count);
  const [one, other] = [{}, {}];
  expect([next(one, 'a'), next(one, 'a'), next(other, 'a'), next(one, 'b'), next(one, 'b')]).toEqual([1, 1, 2, 3, 3]);
  expect([next(undefined, 'a'), next(undefined, 'a')]).toEqual([4, 5]);
});
