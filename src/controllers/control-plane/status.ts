import { ConditionType, Fault, isFault, Notice, type NotReady, Progress } from '../../api/conditions.js';
import { componentLabels, VERSION_ANNOTATION } from '../../api/labels.js';
import type { NestedControlPlaneStatus } from '../../api/nested-control-plane.js';
import { compareVersions } from '../../api/version.js';
import { labelSelector } from '../../kube/paths.js';
import { isPodReady, type Workload } from '../../kube/workloads.js';
import type { Conditions } from '../conditions.js';
import type { DesiredState } from './desired-state.js';
import { isOptional } from './components/api-client.js';
import { API_SERVER } from './components/api-server.js';
import { workloadName } from './components/definition.js';
import { apiAnswers, type ControlPlaneState } from './components/reconcile.js';
import { API_CLIENTS, COMPONENTS } from './components/table.js';
import type { ComponentState } from './components/workloads.js';
import { type Outage, rootCause, setOutageConditions, WAITING_FOR_API_SERVER } from './health/outage.js';

const { Available, CertificatesReady, EtcdReady, EtcdMembersReady, EtcdSpaceAvailable, RollingOut, UpToDate } =
  ConditionType;

const WAITING_FOR_CERTIFICATES = { reason: Progress.WaitingForCertificates, message: 'Waiting for certificates' };
const WAITING_FOR_ETCD = { reason: Progress.WaitingForEtcd, message: 'Waiting for etcd' };
const STARTING = { reason: Progress.Starting, message: 'Pods are starting' };

/** Sets each component's condition from its pods, unless a phase has already set it to False. */
export function setComponentConditions(conditions: Conditions, state: ControlPlaneState): void {
  const set = ({ component, workload, notReady }: ComponentState, whileStopped: NotReady): void =>
    conditions.set(component.condition, workload && workload.spec?.replicas !== 0 ? notReady : whileStopped);
  set(state.etcd, WAITING_FOR_CERTIFICATES);
  set(state.apiServer, WAITING_FOR_ETCD);
  conditions.set(API_SERVER.condition, state.unreachable);
  for (const client of state.clients) set(client, WAITING_FOR_API_SERVER);
  // The condition of a component that this tenant does not need is True.
  for (const { condition } of API_CLIENTS) conditions.set(condition);
  // If etcd could not be asked, whatever prevented that is also why these two are not known to be True.
  const unknown = state.etcdMembers
    ? undefined
    : (conditions.whyFalse(CertificatesReady) ?? conditions.whyFalse(EtcdReady));
  for (const type of [EtcdMembersReady, EtcdSpaceAvailable]) conditions.set(type, unknown);
}

const etcdAlarm = (conditions: Conditions): NotReady | undefined =>
  [EtcdReady, EtcdSpaceAvailable]
    .map((type) => conditions.whyFalse(type))
    .find((one) => one?.reason === Fault.EtcdFull || one?.reason === Fault.EtcdCorrupt);

/** The first problem in the order of start. A fault explains more than a wait does. */
function mainProblem(conditions: Conditions): NotReady | undefined {
  const types = [CertificatesReady, ...COMPONENTS.map(({ condition }) => condition)];
  const problems = [etcdAlarm(conditions), ...types.map((type) => conditions.whyFalse(type))].filter(
    (one) => one !== undefined,
  );
  return problems.find(({ reason }) => isFault(reason)) ?? problems[0];
}

/**
 * Sets Available from the components' conditions, and then applies an outage, which the monitor may have found since
 * those were observed.
 * @param holding Why requests are still held after a sleep.
 */
export function setAvailability(
  conditions: Conditions,
  state: ControlPlaneState,
  outage: Outage | undefined,
  holding?: NotReady,
): void {
  // An optional component that is only starting, as the scheduler is for a tenant's first Machine, is no outage.
  const isDown = ({ component, serving }: ComponentState): boolean =>
    !serving && (!isOptional(component) || isFault(conditions.whyFalse(component.condition)?.reason ?? ''));
  const isAvailable = state.etcd.serving && !etcdAlarm(conditions) && apiAnswers(state) && !state.clients.some(isDown);
  const apparent = isAvailable ? holding : (mainProblem(conditions) ?? STARTING);
  conditions.set(Available, rootCause(apparent, outage, conditions.isTrue(EtcdReady)));
  const clients = state.clients.map(({ component }) => component);
  if (outage) setOutageConditions(conditions, outage, clients);
}

export function setRolloutConditions(
  conditions: Conditions,
  { cluster, initialized }: DesiredState,
  state: ControlPlaneState,
): void {
  const all = [state.etcd, state.apiServer, ...state.clients];
  if (initialized && all.some(({ workload }) => workload && isChanging(workload)))
    conditions.set(RollingOut, { status: 'True', message: mainProblem(conditions)?.message });
  else conditions.set(RollingOut, { reason: Notice.NotRollingOut, message: '' });

  const names = state.heldBack.map((component) => workloadName(cluster, component));
  const message = `The provider has newer pods for ${names.join(', ')}: set spec.rollout.after to restart them`;
  conditions.set(UpToDate, names.length > 0 ? { reason: Notice.RolloutNotRequested, message } : undefined);
}

function isChanging({ metadata, spec, status }: Workload): boolean {
  if (status?.observedGeneration !== metadata.generation) return true;
  if (status && 'updateRevision' in status) return status.updateRevision !== status.currentRevision;
  return (status?.updatedReplicas ?? 0) < Math.max(status?.replicas ?? 0, spec?.replicas ?? 0);
}

export function statusOf({ cluster, initialized }: DesiredState, state: ControlPlaneState): NestedControlPlaneStatus {
  const { workload, pods } = state.apiServer;
  const ready = pods.filter(isPodReady);
  const running = ready
    .flatMap(({ metadata }) => metadata.annotations?.[VERSION_ANNOTATION] ?? [])
    .sort(compareVersions);
  const versions = [...new Set(running)].map((version) => ({
    version,
    replicas: running.filter((other) => other === version).length,
  }));
  const isUp = initialized || apiAnswers(state);
  return {
    externalManagedControlPlane: true,
    initialization: { controlPlaneInitialized: isUp },
    selector: labelSelector(componentLabels(cluster, API_SERVER.name)),
    replicas: workload?.status?.replicas ?? 0,
    upToDateReplicas: workload?.status?.updatedReplicas ?? 0,
    readyReplicas: ready.length,
    availableReplicas: apiAnswers(state) ? ready.length : 0,
    ...(state.etcdMembers && { etcdMembers: state.etcdMembers }),
    // With none running the last known version stays, or Cluster API would take the control plane for a new one.
    ...(isUp && versions[0] && { version: versions[0].version, versions }),
  };
}
