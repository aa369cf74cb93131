import { expect, test } from '@jest/globals';
import type { Claim, Deployment, Pod } from '../kube/resources.js';
import { NOW, readyPod, secondsAgo } from './control-plane/desired-state.fixture.js';
import { diagnose, type WorkloadObservation } from './diagnosis.js';

const workload = (kind = 'Deployment', status: Deployment['status'] = {}): Deployment => ({
  kind,
  metadata: { name: 'demo' },
  spec: { replicas: 1, selector: {}, template: {} },
  status,
});
const pod = (status: Pod['status'] = {}, age = 60): Pod => ({
  metadata: { name: 'demo-0', creationTimestamp: secondsAgo(age) },
  spec: { containers: [{ name: 'main', image: 'kube-apiserver:v1.34.99' }] },
  status,
});
const container = (state: object, lastState = {}) =>
  pod(
    { containerStatuses: [{ name: 'main', ready: false, image: '', imageID: '', restartCount: 0, state, lastState }] },
    1,
  );
const crashed = (terminated: object) => container({ waiting: { reason: 'CrashLoopBackOff' } }, { terminated });
const unscheduled = (age = 60) =>
  pod({ conditions: [{ type: 'PodScheduled', status: 'False', message: 'no room' }] }, age);
const claim = (storageClassName?: string): Claim => ({ metadata: { name: 'data' }, spec: { storageClassName } });
const warning = (message?: string) => () => Promise.resolve(message);
const diagnosed = (observed: Partial<WorkloadObservation>) =>
  diagnose({ workload: workload(), pods: [], now: NOW, warning: warning(), ...observed });

test('nothing is in the way of a rolled-out workload, not even an old pod that is leaving', async () => {
  const settled = workload('Deployment', { replicas: 1, updatedReplicas: 1, readyReplicas: 1 });
  const leaving = { ...unscheduled(), metadata: { name: 'old', deletionTimestamp: secondsAgo(1) } };
  expect(await diagnosed({ workload: settled, pods: [readyPod(), leaving] })).toBeUndefined();
});

const refused = workload('Deployment', { conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'quota' }] });

test.each<[string, string, Partial<WorkloadObservation>]>([
  ['Starting', 'Deployment demo is rolling out', {}],
  ['Starting', 'Pod demo-0 is starting', { pods: [unscheduled(5)], claim: claim() }],
  ['PodNotCreated', 'Deployment demo cannot create its pod: quota', { workload: refused }],
  [
    'PodNotCreated',
    'StatefulSet demo cannot create its pod: quota',
    { workload: workload('StatefulSet'), warning: warning('quota') },
  ],
  ['Unschedulable', 'Pod demo-0 cannot be scheduled: no room', { pods: [unscheduled()], claim: claim('fast') }],
  [
    'ClaimNotBound',
    'data is not bound: the host has no default StorageClass',
    { pods: [unscheduled()], claim: claim() },
  ],
  [
    'ClaimNotBound',
    'data is not bound: no such class',
    { pods: [unscheduled()], claim: claim('fast'), warning: warning('no such class') },
  ],
  ['ClaimNotBound', 'waiting for the provisioner of class fast', { pods: [pod()], claim: claim('fast') }],
  [
    'ImagePullFailed',
    'Pod demo-0 cannot pull image kube-apiserver:v1.34.99: not found',
    { pods: [readyPod(), unscheduled(), container({ waiting: { reason: 'ErrImagePull', message: 'not found' } })] },
  ],
  [
    'ContainerFailing',
    'cannot start main: no key',
    { pods: [container({ waiting: { reason: 'CreateContainerConfigError', message: 'no key' } })] },
  ],
  [
    'ContainerFailing',
    'exited with code 1: Error: unknown flag',
    { pods: [crashed({ exitCode: 1, message: 'I0101 hello\nError: unknown flag\nUsage:\n' })] },
  ],
  ['ContainerFailing', 'code 137: it ran out of memory', { pods: [crashed({ exitCode: 137, reason: 'OOMKilled' })] }],
  ['ContainerFailing', 'Pod demo-0 is not ready: cannot mount', { pods: [pod()], warning: warning('cannot mount') }],
])('%s: %s', async (reason, message, observed) => {
  expect(await diagnosed(observed)).toEqual({ reason, message: expect.stringContaining(message) });
});
