import { expect, test } from '@jest/globals';
import { wakeTime } from './wake.js';

const asleepSince = Date.parse('2030-01-01T12:00:00Z');
const secondsUntilWake = (dueIn: number) => (wakeTime(asleepSince + 1000 * dueIn, asleepSince) - asleepSince) / 1000;

test('a token wakes the tenant shortly before it is due, and at once if it has just come due', () => {
  expect([secondsUntilWake(600), secondsUntilWake(-10)]).toEqual([580, -30]);
});

test('a token that the tenant did not renew while it was awake gets another try after five minutes', () => {
  expect(secondsUntilWake(-90)).toBe(300);
});
