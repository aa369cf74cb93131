import { expect, test } from '@jest/globals';
import { VERSION_ANNOTATION } from '../../api/labels.js';
import type { Deployment } from '../../kube/resources.js';
import { blueprint, readyPod } from './blueprint.fixture.js';
import { findingsOf, type Survey, statusOf } from './status.js';
import type { Observed } from './workloads.js';

const workload = (replicas: number): Deployment => ({
  metadata: { name: 'demo' },
  spec: { replicas: 1, selector: {}, template: {} },
  status: { replicas, updatedReplicas: 1 },
});
const podOf = (version: string) => readyPod({ [VERSION_ANNOTATION]: version });
const absent: Observed = { workload: undefined, pods: [], serving: false, rolledOut: false, obstacle: undefined };
const up: Observed = { ...absent, workload: workload(1), pods: [podOf('v1.34.3')], serving: true, rolledOut: true };
const unreachable = { reason: 'APIUnreachable', message: 'refused' } as const;
const pullFailed = { reason: 'ImagePullFailed', message: 'not found' } as const;

const survey = (changes: Partial<Survey>): Survey => ({
  etcd: up,
  apiServer: up,
  controllerManager: up,
  held: [],
  isApplied: true,
  etcdMembers: 1,
  unreachable: undefined,
  blocked: () => undefined,
  ...changes,
});

/** Each condition as `true`, or else its reason. */
const conditions = (changes: Partial<Survey> = {}, initialized = true) =>
  Object.fromEntries(
    findingsOf({ ...blueprint(), initialized }, survey(changes)).map(({ type, holds, reason }) => [
      type,
      holds || reason,
    ]),
  );

test('a settled control plane', () => {
  expect(conditions()).toMatchObject({ Available: true, RollingOut: 'NotRollingOut', UpToDate: true });
  expect(statusOf(blueprint(), survey({}))).toMatchObject({
    initialization: { controlPlaneInitialized: true },
    version: 'v1.34.3',
    availableReplicas: 1,
  });
});

test('each part names the one that it waits for, and a fault is told before a wait', () => {
  const blocked = (type: string) => (type === 'APIServerReady' ? pullFailed : undefined);
  const nothing = { etcd: absent, apiServer: absent, controllerManager: absent };
  expect(conditions(nothing, false)).toMatchObject({
    Available: 'WaitingForCertificates',
    APIServerReady: 'WaitingForEtcd',
    ControllerManagerReady: 'WaitingForAPIServer',
  });
  expect(conditions({ ...nothing, blocked }, false).Available).toBe('ImagePullFailed');
});

test('a stuck upgrade leaves the tenant available', () => {
  expect(conditions({ apiServer: { ...up, workload: workload(2), obstacle: pullFailed } })).toMatchObject({
    Available: true,
    APIServerReady: 'ImagePullFailed',
    RollingOut: true,
  });
});

test('so do a missing outside address and a held template', () => {
  const waiting = { reason: 'WaitingForAddress', message: '' } as const;
  const blocked = (type: string) => (type === 'EndpointReady' ? waiting : undefined);
  expect(conditions({ blocked, held: ['demo-etcd'] })).toMatchObject({
    Available: true,
    EndpointReady: 'WaitingForAddress',
    UpToDate: 'RolloutNotRequested',
  });
});

test('a scheduler counts only where there is one, and is an outage only when stuck', () => {
  expect(conditions().SchedulerReady).toBe(true);
  expect(conditions({ scheduler: absent })).toMatchObject({ Available: true, SchedulerReady: 'WaitingForAPIServer' });
  const stuck = { ...absent, workload: workload(1), obstacle: pullFailed };
  expect(conditions({ scheduler: stuck }).Available).toBe('ImagePullFailed');
});

test('a ready pod is not enough: the API must answer through its Service', () => {
  expect(conditions({ unreachable }).Available).toBe('APIUnreachable');
  const status = statusOf(blueprint(), survey({ unreachable }));
  expect(status).toMatchObject({
    initialization: { controlPlaneInitialized: false },
    readyReplicas: 1,
    availableReplicas: 0,
  });
  expect(status).not.toHaveProperty('version');
});

test('the version is the oldest that runs', () => {
  const pods = ['v1.34.10', 'v1.34.9', 'v1.34.10'].map(podOf);
  expect(statusOf(blueprint(), survey({ apiServer: { ...up, pods } }))).toMatchObject({
    version: 'v1.34.9',
    versions: [
      { version: 'v1.34.9', replicas: 1 },
      { version: 'v1.34.10', replicas: 2 },
    ],
  });
});

test('an outage takes back neither the initialization nor the last version', () => {
  const status = statusOf({ ...blueprint(), initialized: true }, survey({ apiServer: absent }));
  expect(status.initialization?.controlPlaneInitialized).toBe(true);
  expect(status).not.toHaveProperty('version');
});
