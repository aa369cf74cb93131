import { expect, test } from '@jest/globals';
import { failed, warning } from '../checks/check.js';
import { terminalOf } from '../output.js';
import { awaitPhases, failureWatch } from './phases.js';

const failure = (reason: string) => [failed('Control plane', 'it failed', 'fix it', reason)];

test('a failure ends the wait only once it has lasted', () => {
  const hasLasted = failureWatch();
  expect([5, 19, 20].map((seconds) => hasLasted(failure('ImagePullFailed'), seconds))).toEqual([false, false, true]);
});

test('one that clears, or is replaced by another, starts its grace period again', () => {
  const hasLasted = failureWatch();
  const diagnoses = [failure('ImagePullFailed'), [], failure('ImagePullFailed'), failure('PodNotCreated')];
  expect(diagnoses.map((checks, index) => hasLasted(checks, index * 100))).toEqual([false, false, false, false]);
});

test('one that cannot clear ends it at once, and a warning never does', () => {
  expect(failureWatch()(failure('InvalidSetting'), 5)).toBe(true);
  const hasLasted = failureWatch();
  expect([0, 1000].map((seconds) => hasLasted([warning('Exposure', 'no address')], seconds))).toEqual([false, false]);
});

test('the timeout starts again while work goes on, also in a pass that counts from zero', async () => {
  const waitThrough = (amounts: number[]) =>
    awaitPhases({
      observe: () => Promise.resolve([{ name: 'Backup', done: amounts.length === 0, progress: amounts.shift() }]),
      diagnose: () => Promise.resolve([]),
      terminal: { ...terminalOf(process.stdout), write: () => undefined },
      timeoutSeconds: 0.2,
      afterFailure: '',
    });
  await expect(waitThrough([9, 1, 2, 3])).resolves.toBeUndefined();
  await expect(waitThrough([9, 9, 9, 9])).rejects.toThrow(/still at "Backup"/);
});
