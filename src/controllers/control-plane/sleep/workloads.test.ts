import { expect, test } from '@jest/globals';
import { endOf } from './workloads.js';

const noon = '2030-01-01T12:00:00Z';
const metadata = { name: 'web' };

test('a pod that runs has no end', () => {
  expect(endOf({ metadata, status: { phase: 'Running' } })).toBe(Number.POSITIVE_INFINITY);
});

test('a deleted pod ends when its grace period begins', () => {
  const deleted = { ...metadata, deletionTimestamp: noon, deletionGracePeriodSeconds: 30 };
  expect(endOf({ metadata: deleted })).toBe(Date.parse(noon) - 30_000);
});

test('a pod that was never ready ends with its last container', () => {
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: '2030-01-01T11:00:00Z' }];
  const state = { terminated: { exitCode: 1, finishedAt: noon } };
  const containerStatuses = [{ name: 'main', image: '', imageID: '', ready: false, restartCount: 0, state }];
  expect(endOf({ metadata, status: { phase: 'Failed', conditions, containerStatuses } })).toBe(Date.parse(noon));
});
