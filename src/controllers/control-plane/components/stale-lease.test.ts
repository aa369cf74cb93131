import { expect, test } from '@jest/globals';
import { COMPONENT_LABEL } from '../../../api/labels.js';
import type { Lease, Pod } from '../../../kube/resources.js';
import { createAuthority } from '../../../pki/certificate.js';
import type { BaseScope } from '../scope.js';
import { CONTROLLER_MANAGER } from './controller-manager.js';
import { clearStaleLease, holderHasEnded } from './stale-lease.js';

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

test.each([
  ['a pod that runs', 'own', running(10), 0],
  ['a process that has ended', 'own', ended(30), 1],
  ['an unknown pod', 'other', running(10), 1],
  ['nobody', undefined, running(10), 1],
])('a Lease that the monitor saw held by %s', async (_name, holder, state, wanted) => {
  const { name, program } = CONTROLLER_MANAGER;
  const lease = { metadata: { name: program }, spec: { holderIdentity: holder && `${holder}_1`, acquireTime: at(20) } };
  const pod = {
    metadata: { name: 'own', labels: { [COMPONENT_LABEL]: name } },
    status: { containerStatuses: [{ name: program, state }] },
  };
  const reads: string[] = [];
  const context = {
    caches: { pods: { lookUp: () => [pod] } },
    leases: new Map([['uid', [lease]]]),
    connect: () => ({ get: async () => void reads.push(program), close: () => undefined }),
    now: () => new Date(),
  };
  const scope = { context, desired: { cluster: 'demo', reference: { uid: 'uid' } } } as unknown as BaseScope;
  await clearStaleLease(scope, createAuthority('ca', { now: new Date(), lifetimeSeconds: 600 }), CONTROLLER_MANAGER);
  expect(reads).toHaveLength(wanted);
});
