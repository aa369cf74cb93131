import { expect, test } from '@jest/globals';
import { pod, settings } from '../../syncer.fixture.js';
import { mayHaveStarted, resumes } from './sleep.js';

const slept = settings({ workloadsStoppedAt: '2030-01-01T12:00:00.500Z' });
const before = { phase: 'Running', startTime: '2030-01-01T11:00:00Z' };
const owned = {
  ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'a', uid: 'a', controller: true }],
};

test('a bare pod that was running before the sleep starts again', () => {
  expect(resumes(pod({}, {}, before), slept)).toBe(true);
});

test.each([
  ['in a tenant that never stopped its workloads', pod({}, {}, before), settings()],
  ['that started after the wake', pod({}, {}, { ...before, startTime: '2030-01-01T12:00:01Z' }), slept],
  ['that runs to completion', pod({ restartPolicy: 'OnFailure' }, {}, before), slept],
  ['that has failed', pod({}, {}, { ...before, phase: 'Failed' }), slept],
  ['that its controller replaces', pod({}, owned, before), slept],
])('a pod %s does not', (_what, one, given) => {
  expect(resumes(one, given)).toBe(false);
});

test.each([
  ['that resumes, and shows no start for now', { creationTimestamp: before.startTime }, true],
  ['that was made after the wake', { creationTimestamp: '2030-01-01T12:00:01Z' }, false],
  ['that a controller made during the sleep', { ...owned, creationTimestamp: before.startTime }, false],
])('whether a pending pod %s may have started', (_what, metadata, may) => {
  expect(mayHaveStarted(pod({}, metadata, { phase: 'Pending' }), slept)).toBe(may);
});
