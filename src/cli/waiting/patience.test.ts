import { expect, test } from '@jest/globals';
import { failed, warning } from '../checks/check.js';
import { failureWatch } from './patience.js';

const failure = (reason: string) => [failed('Control plane', 'it failed', 'mend it', reason)];

test('a failure ends the wait only once it has lasted', () => {
  const hasLasted = failureWatch();
  expect([5, 19, 20].map((seconds) => hasLasted(failure('ImagePullFailed'), seconds))).toEqual([false, false, true]);
});

test('one that passes, or gives way to another, starts anew', () => {
  const hasLasted = failureWatch();
  const diagnoses = [failure('ImagePullFailed'), [], failure('ImagePullFailed'), failure('PodNotCreated')];
  expect(diagnoses.map((checks, index) => hasLasted(checks, index * 100))).toEqual([false, false, false, false]);
});

test('one that cannot pass ends it at once, and a warning never does', () => {
  expect(failureWatch()(failure('InvalidSetting'), 5)).toBe(true);
  const hasLasted = failureWatch();
  expect([0, 1000].map((seconds) => hasLasted([warning('Exposure', 'no address')], seconds))).toEqual([false, false]);
});
