import { expect, test } from '@jest/globals';
import { isRunUnderWay, isUnfinished, wouldStart } from './restore-cron-jobs.js';

test.each([
  ['CronJob', undefined, true],
  ['CronJob', 'Complete', false],
  ['CronJob', 'Failed', false],
  ['Workflow', undefined, false],
])('a Job of a %s with the condition %s is a run under way: %s', (kind, type, expected) => {
  const ownerReferences = [{ apiVersion: 'batch/v1', kind, name: 'report', uid: 'a', controller: true }];
  const conditions = type ? [{ type, status: 'True' }] : [];
  expect(isRunUnderWay({ metadata: { name: 'run', ownerReferences }, status: { conditions } })).toBe(expected);
});

test('a Job with no owner is unfinished until it has failed or completed', () => {
  const job = (type: string) => ({ metadata: { name: 'run' }, status: { conditions: [{ type, status: 'True' }] } });
  expect(['Suspended', 'Complete', 'Failed'].map(job).map(isUnfinished)).toEqual([true, false, false]);
});

test.each([
  ['suspended', { phase: 'Pending' }, true],
  ['suspended', { phase: 'Running', startTime: '2030-01-01T00:00:00Z' }, false],
  ['suspended', { phase: 'Failed' }, false],
  ['other', { phase: 'Pending' }, false],
])('a pod of the Job %s with the status %j is deleted: %s', (uid, status, expected) => {
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: 'run', uid, controller: true }];
  expect(wouldStart({ metadata: { name: 'run-a', ownerReferences }, status }, new Set(['suspended']))).toBe(expected);
});
