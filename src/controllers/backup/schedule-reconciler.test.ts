import { expect, test } from '@jest/globals';
import { timesOf } from './schedule-reconciler.js';

const day = (text: string) => new Date(`2030-01-${text}Z`);

test.each([
  ['01T04:00', '02T02:59:59.500', undefined, '02T03:00'],
  ['01T04:00', '02T03:00', '02T03:00', '03T03:00'],
  ['02T03:00', '02T03:00:01', undefined, '03T03:00'],
  ['01T04:00', '09T12:00', '09T03:00', '10T03:00'],
])('since %s, at %s, the one of %s is due', (since, now, due, next) => {
  expect(timesOf('0 3 * * *', day(since), day(now))).toEqual({ due: due && day(due), next: day(next) });
});

test.each(['daily', '* * * * * *', '61 * * * *', '2030-01-01T00:00:00', '@often'])('%j is no schedule', (text) => {
  expect(() => timesOf(text, day('01T00:00'), day('02T00:00'))).toThrow(/./);
});
