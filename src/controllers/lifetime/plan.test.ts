import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { LifetimeSpec, LifetimeStatus } from '../../api/lifetime.js';
import { type LifetimeInputs, planLifetime, timeLeft } from './plan.js';

const START = Date.parse('2030-01-01T00:00:00Z');
const at = (seconds: number) => new Date(START + 1000 * seconds);
const plan = (
  seconds: number,
  spec: LifetimeSpec | undefined,
  previous?: LifetimeStatus,
  more: Partial<LifetimeInputs> = {},
) => planLifetime({ spec, previous, longestSeconds: undefined, heldBy: undefined, now: at(seconds), ...more });
const endOf = ({ status }: ReturnType<typeof plan>) => (Date.parse(status?.expiresAt ?? '') - START) / 1000;

test.each([undefined, {}, { extensionSeconds: 60 }])('%j is no lifetime, even after there was one', (spec) => {
  expect(plan(0, spec)).toEqual({});
  expect(plan(9999, spec, plan(0, { seconds: 60 }).status)).toEqual({});
});

test.each([
  [59, '0m'],
  [7199, '119m'],
  [7200, '2h'],
  [172_799, '47h'],
  [864_000, '10d'],
  [-5, '0m'],
])('%d s show as %s', (seconds, text) => {
  expect(timeLeft(1000 * seconds).text).toBe(text);
});

test('following the plan gives a warning, then the end on time, and few writes', () => {
  fc.assert(
    fc.property(fc.integer({ min: 30, max: 40 * 86_400 }), fc.nat(86_400), (seconds, extensionSeconds) => {
      let [now, steps] = [0, 0];
      let last = plan(now, { seconds, extensionSeconds });
      for (; last.dueAt !== undefined; steps++) {
        expect(last.isOver).toBe(false);
        now = (last.dueAt - START) / 1000;
        last = plan(now, { seconds, extensionSeconds }, last.status);
      }
      expect([last.isOver, now]).toEqual([true, seconds + extensionSeconds]);
      expect(Date.parse(last.status?.warnedAt ?? '')).toBeLessThanOrEqual(at(now - 5).getTime());
      expect(steps).toBeLessThan(220);
    }),
    { seed: 15, numRuns: 50 },
  );
});

test('a lifetime that is found to have ended still warns first', () => {
  const late = plan(5000, { seconds: 3600 }, plan(0, { seconds: 86_400 }).status);
  expect(late).toMatchObject({
    isOver: false,
    dueAt: at(5060).getTime(),
    status: { warnedAt: at(5000).toISOString() },
  });
  expect(plan(5060, { seconds: 3600 }, late.status).isOver).toBe(true);
});

test('an extension takes the warning back, and a renewal causes none', () => {
  const warned = plan(290, { seconds: 300 }, plan(0, { seconds: 300 }).status);
  expect(warned.status?.warnedAt).toBeDefined();
  expect(plan(299, { seconds: 300, extensionSeconds: 200 }, warned.status).status?.warnedAt).toBeUndefined();
  expect(plan(90_100, { seconds: 300, extensionSeconds: 90_000 }, warned.status).status?.warnedAt).toBeUndefined();
});

test('an allowance bounds extensions and removal, and shortens nothing that it has let through', () => {
  const first = plan(0, { seconds: 600 }, undefined, { longestSeconds: 1000 }).status;
  expect(endOf(plan(1, { seconds: 600, extensionSeconds: 900 }, first, { longestSeconds: 1000 }))).toBe(1000);
  expect(endOf(plan(1, undefined, first, { longestSeconds: 1000 }))).toBe(1000);
  expect(endOf(plan(1, { seconds: 600 }, first, { longestSeconds: 30 }))).toBe(600);
});
