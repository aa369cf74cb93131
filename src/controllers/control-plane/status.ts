import { ConditionType, Fault, isFault, type Obstacle, Progress } from '../../api/conditions.js';
import { componentLabels, VERSION_ANNOTATION } from '../../api/labels.js';
import type { NestedControlPlaneStatus } from '../../api/nested-control-plane.js';
import { compareVersions } from '../../api/version.js';
import type { Finding } from '../../kube/conditions.js';
import { labelSelector } from '../../kube/paths.js';
import { isPodReady } from '../../kube/pods.js';
import { finding } from '../obstacle.js';
import type { Blueprint } from './blueprint.js';
import type { Components } from './components.js';
import type { Observed } from './workloads.js';

export interface Survey extends Components {
  /** What kept a phase from doing its work, by condition. */
  readonly blocked: (condition: string) => Obstacle | undefined;
  /** Why the API did not answer through its Service, though a pod is ready. */
  readonly unreachable: Obstacle | undefined;
}

const {
  Available,
  CertificatesReady,
  EtcdReady,
  EtcdMembersReady,
  EtcdSpaceAvailable,
  APIServerReady,
  ControllerManagerReady,
  SchedulerReady,
  EndpointReady,
  AuthoritySettled,
  EncryptionSettled,
  Movable,
} = ConditionType;

export const answers = (survey: Survey): boolean => survey.apiServer.serving && !survey.unreachable;

/** A fault explains more than a wait does. */
function mostTelling(obstacles: readonly (Obstacle | undefined)[]): Obstacle | undefined {
  const present = obstacles.filter((obstacle) => obstacle !== undefined);
  return present.find(({ reason }) => isFault(reason)) ?? present[0];
}

export function findingsOf({ initialized }: Blueprint, survey: Survey): Finding[] {
  const { blocked, etcd, apiServer, controllerManager, scheduler, held } = survey;
  const state = (
    type: string,
    { workload, obstacle }: Observed,
    reason: Obstacle['reason'],
    what: string,
  ): Obstacle | undefined =>
    blocked(type) ??
    (workload && workload.spec?.replicas !== 0 ? obstacle : { reason, message: `Waiting for ${what}` });
  const parts = {
    [EtcdReady]: state(EtcdReady, etcd, Progress.WaitingForCertificates, 'certificates'),
    [APIServerReady]: state(APIServerReady, apiServer, Progress.WaitingForEtcd, 'etcd') ?? survey.unreachable,
    [ControllerManagerReady]: state(
      ControllerManagerReady,
      controllerManager,
      Progress.WaitingForAPIServer,
      'the API server',
    ),
    [SchedulerReady]: scheduler && state(SchedulerReady, scheduler, Progress.WaitingForAPIServer, 'the API server'),
  };
  const alarm = [blocked(EtcdReady), blocked(EtcdSpaceAvailable)].find(
    (one) => one?.reason === Fault.EtcdFull || one?.reason === Fault.EtcdCorrupt,
  );
  // Without a survey of etcd, whatever stopped it is also why these two are not known to hold.
  const ofEtcd = (type: string): Finding =>
    finding(type, blocked(type) ?? (survey.etcdMembers ? undefined : (blocked(CertificatesReady) ?? parts[EtcdReady])));
  const cause = mostTelling([alarm, blocked(CertificatesReady), ...Object.values(parts)]);
  // A scheduler that is only starting, for a tenant's first Machine, is no outage.
  const schedulerIsStuck = scheduler && !scheduler.serving && isFault(parts[SchedulerReady]?.reason ?? '');
  const available = etcd.serving && !alarm && answers(survey) && controllerManager.serving && !schedulerIsStuck;
  const rollingOut =
    initialized &&
    [etcd, apiServer, controllerManager, scheduler].some((part) => part?.workload && isChanging(part.workload));
  return [
    finding(Available, available ? undefined : (cause ?? { reason: Progress.Starting, message: 'Pods are starting' })),
    ...Object.entries(parts).map(([type, obstacle]) => finding(type, obstacle)),
    ofEtcd(EtcdMembersReady),
    ofEtcd(EtcdSpaceAvailable),
    finding(CertificatesReady, blocked(CertificatesReady)),
    finding(AuthoritySettled, blocked(AuthoritySettled)),
    finding(EncryptionSettled, blocked(EncryptionSettled)),
    finding(Movable, blocked(Movable)),
    finding(EndpointReady, blocked(EndpointReady)),
    rollingOut
      ? { type: ConditionType.RollingOut, holds: true, reason: 'RollingOut', message: cause?.message }
      : { type: ConditionType.RollingOut, holds: false, reason: 'NotRollingOut' },
    held.length > 0
      ? {
          type: ConditionType.UpToDate,
          holds: false,
          reason: 'RolloutNotRequested',
          message: `The provider has newer pods for ${held.join(', ')}: set spec.rollout.after to restart them`,
        }
      : finding(ConditionType.UpToDate, undefined),
  ];
}

function isChanging({ metadata, spec, status }: NonNullable<Observed['workload']>): boolean {
  if (status?.observedGeneration !== metadata.generation) return true;
  if (status && 'updateRevision' in status) return status.updateRevision !== status.currentRevision;
  return (status?.updatedReplicas ?? 0) < Math.max(status?.replicas ?? 0, spec?.replicas ?? 0);
}

export function statusOf({ cluster, initialized }: Blueprint, survey: Survey): NestedControlPlaneStatus {
  const { workload, pods } = survey.apiServer;
  const ready = pods.filter(isPodReady);
  const running = ready
    .flatMap(({ metadata }) => metadata.annotations?.[VERSION_ANNOTATION] ?? [])
    .sort(compareVersions);
  const versions = [...new Set(running)].map((version) => ({
    version,
    replicas: running.filter((other) => other === version).length,
  }));
  const isUp = initialized || answers(survey);
  return {
    externalManagedControlPlane: true,
    initialization: { controlPlaneInitialized: isUp },
    selector: labelSelector(componentLabels(cluster, 'apiserver')),
    replicas: workload?.status?.replicas ?? 0,
    upToDateReplicas: workload?.status?.updatedReplicas ?? 0,
    readyReplicas: ready.length,
    availableReplicas: answers(survey) ? ready.length : 0,
    ...(survey.etcdMembers && { etcdMembers: survey.etcdMembers }),
    // With none running the last known version stays, or core would take the control plane for a new one.
    ...(isUp && versions[0] && { version: versions[0].version, versions }),
  };
}
