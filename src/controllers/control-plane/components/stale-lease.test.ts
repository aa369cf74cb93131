import { expect, test } from '@jest/globals';
import type { Lease, Pod } from '../../../kube/resources.js';
import { holderHasEnded } from './stale-lease.js';

const at = (second: number) => `2030-01-01T00:00:${second}Z`;
const ended = (second: number) => ({ terminated: { exitCode: 1, finishedAt: at(second) } });
const running = (second: number) => ({ running: { startedAt: at(second) } });

test.each([
  ['still runs', { state: running(10) }, false],
  ['was reported as started only after it had the Lease', { state: running(21) }, false],
  ['has exited', { state: ended(30) }, true],
  ['waits to be started again', { state: { waiting: {} }, lastState: ended(30), restartCount: 1 }, true],
  ['was started again, with no record of its end', { state: running(30), restartCount: 1 }, true],
  ['took the Lease after a restart', { state: running(20), lastState: ended(19), restartCount: 1 }, false],
])('a holder that %s', (_name, status, expected) => {
  const lease = { metadata: { name: 'a' }, spec: { acquireTime: '2030-01-01T00:00:20.500000Z' } } as Lease;
  const containerStatuses = [
    { name: 'sidecar', state: ended(40) },
    { name: 'main', restartCount: 0, ...status },
  ];
  const pod = { metadata: { name: 'a' }, status: { containerStatuses } } as Pod;
  expect(holderHasEnded(lease, pod, 'main')).toBe(expected);
});
