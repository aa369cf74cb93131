import { expect, test } from '@jest/globals';
import type { NotReady } from '../../api/conditions.js';
import { VERSION_ANNOTATION } from '../../api/labels.js';
import type { Deployment } from '../../kube/resources.js';
import { Conditions } from '../conditions.js';
import { desiredState, readyPod } from './desired-state.fixture.js';
import { API_SERVER } from './components/api-server.js';
import { CONTROLLER_MANAGER } from './components/controller-manager.js';
import type { SettingsField } from './components/definition.js';
import { ETCD } from './components/etcd.js';
import type { ControlPlaneState } from './components/reconcile.js';
import { SCHEDULER } from './components/scheduler.js';
import type { ComponentState } from './components/workloads.js';
import { setAvailability, setComponentConditions, setRolloutConditions, statusOf } from './status.js';

const workload = (replicas: number): Deployment => ({
  metadata: { name: 'demo' },
  spec: { replicas: 1, selector: {}, template: {} },
  status: { replicas, updatedReplicas: 1 },
});
const podOf = (version: string) => readyPod({ [VERSION_ANNOTATION]: version });
type Running = Omit<ComponentState, 'component'>;
const absent: Running = { workload: undefined, pods: [], serving: false, rolledOut: false, notReady: undefined };
const up: Running = { ...absent, workload: workload(1), pods: [podOf('v1.34.3')], serving: true, rolledOut: true };
const unreachable = { reason: 'APIUnreachable', message: 'refused' } as const;
const pullFailed = { reason: 'ImagePullFailed', message: 'not found' } as const;

interface Changes
  extends Partial<Record<SettingsField, Running>>,
    Partial<Pick<ControlPlaneState, 'heldBack' | 'unreachable'>> {
  /** What a phase has set to False. */
  readonly failed?: Record<string, NotReady>;
}

const state = ({
  etcd = up,
  apiServer = up,
  controllerManager = up,
  scheduler,
  heldBack = [],
  unreachable,
}: Changes): ControlPlaneState => ({
  etcd: { ...etcd, component: ETCD },
  apiServer: { ...apiServer, component: API_SERVER },
  clients: [
    { ...controllerManager, component: CONTROLLER_MANAGER },
    ...(scheduler ? [{ ...scheduler, component: SCHEDULER }] : []),
  ],
  heldBack,
  isApplied: true,
  etcdMembers: 1,
  unreachable,
});

/** Each condition as `true`, or else its reason. */
function conditions(changes: Changes = {}, initialized = true) {
  const all = new Conditions();
  for (const [type, why] of Object.entries(changes.failed ?? {})) all.set(type, why);
  setComponentConditions(all, state(changes));
  setRolloutConditions(all, { ...desiredState(), initialized }, state(changes));
  setAvailability(all, state(changes), undefined);
  return Object.fromEntries(all.list().map(({ type, status, reason }) => [type, status === 'True' || reason]));
}

test('a settled control plane', () => {
  expect(conditions()).toMatchObject({ Available: true, RollingOut: 'NotRollingOut', UpToDate: true });
  expect(statusOf(desiredState(), state({}))).toMatchObject({
    initialization: { controlPlaneInitialized: true },
    version: 'v1.34.3',
    availableReplicas: 1,
  });
});

test('each part names the one that it waits for, and a fault is reported before a wait', () => {
  const failed = { APIServerReady: pullFailed };
  const nothing = { etcd: absent, apiServer: absent, controllerManager: absent };
  expect(conditions(nothing, false)).toMatchObject({
    Available: 'WaitingForCertificates',
    APIServerReady: 'WaitingForEtcd',
    ControllerManagerReady: 'WaitingForAPIServer',
  });
  expect(conditions({ ...nothing, failed }, false).Available).toBe('ImagePullFailed');
});

test('a stuck upgrade leaves the tenant available', () => {
  expect(conditions({ apiServer: { ...up, workload: workload(2), notReady: pullFailed } })).toMatchObject({
    Available: true,
    APIServerReady: 'ImagePullFailed',
    RollingOut: true,
  });
});

test('so do a missing outside address and a held template', () => {
  const waiting = { reason: 'WaitingForAddress', message: '' } as const;
  const failed = { EndpointReady: waiting };
  expect(conditions({ failed, heldBack: [ETCD] })).toMatchObject({
    Available: true,
    EndpointReady: 'WaitingForAddress',
    UpToDate: 'RolloutNotRequested',
  });
});

test('a scheduler counts only where there is one, and is an outage only when stuck', () => {
  expect(conditions().SchedulerReady).toBe(true);
  expect(conditions({ scheduler: absent })).toMatchObject({ Available: true, SchedulerReady: 'WaitingForAPIServer' });
  const stuck = { ...absent, workload: workload(1), notReady: pullFailed };
  expect(conditions({ scheduler: stuck }).Available).toBe('ImagePullFailed');
});

test('a ready pod is not enough: the API must answer through its Service', () => {
  expect(conditions({ unreachable }).Available).toBe('APIUnreachable');
  const status = statusOf(desiredState(), state({ unreachable }));
  expect(status).toMatchObject({
    initialization: { controlPlaneInitialized: false },
    readyReplicas: 1,
    availableReplicas: 0,
  });
  expect(status).not.toHaveProperty('version');
});

test('the version is the oldest that runs', () => {
  const pods = ['v1.34.10', 'v1.34.9', 'v1.34.10'].map(podOf);
  expect(statusOf(desiredState(), state({ apiServer: { ...up, pods } }))).toMatchObject({
    version: 'v1.34.9',
    versions: [
      { version: 'v1.34.9', replicas: 1 },
      { version: 'v1.34.10', replicas: 2 },
    ],
  });
});

test('an outage takes back neither the initialization nor the last version', () => {
  const status = statusOf({ ...desiredState(), initialized: true }, state({ apiServer: absent }));
  expect(status.initialization?.controlPlaneInitialized).toBe(true);
  expect(status).not.toHaveProperty('version');
});
