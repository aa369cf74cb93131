import type { V1RoleBinding } from '@kubernetes/client-node';
import { ConditionType } from '../../../api/conditions.js';
import { ORIGIN_UID_ANNOTATION, TENANT_LABEL } from '../../../api/labels.js';
import { tenantId } from '../../../api/names.js';
import type { Client } from '../../../kube/client.js';
import { findCondition } from '../../../kube/conditions.js';
import { isDeleting, keyOf, type Resource, type Stored } from '../../../kube/objects.js';
import * as core from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { ofCluster } from '../../caches.js';
import type { BaseScope } from '../scope.js';
import * as demands from './demand.js';

const REPLICATED: readonly Resource<demands.Replicated>[] = [
  core.DEPLOYMENTS,
  core.STATEFUL_SETS,
  core.resource('apps/v1', 'DaemonSet'),
];
const AUTOSCALERS = core.resource('autoscaling/v2', 'HorizontalPodAutoscaler');

export interface RunningPod {
  readonly uid: string | undefined;
  readonly key: string;
}

export interface WorkloadDemands {
  /** Of all but pods. */
  readonly controllers: readonly demands.Demand[];
  readonly pods: readonly demands.Demand[];
  /** The pods that have started and not ended. */
  readonly running: readonly RunningPod[];
}

/** It only reads, so no webhook of the tenant's can hold it up. */
export async function readWorkloadDemands(tenant: Client, observed: demands.ObservationTime): Promise<WorkloadDemands> {
  const { now } = observed;
  // First, so that what is read of a controller is no older than what is read of its pods.
  const pods = await tenant.collect(core.PODS, (pod) => ({
    demand: demands.podDemand(pod, now),
    running:
      pod.status?.startTime && !isFinished(pod) && !isDeleting(pod)
        ? { uid: pod.metadata.uid, key: keyOf(pod.metadata) }
        : undefined,
  }));
  const controllers = [
    ...(await tenant.collect(core.CRON_JOBS, (cronJob) => demands.cronJobDemand(cronJob, observed))),
    ...(await tenant.collect(core.JOBS, (job) => demands.jobDemand(job, observed))),
    ...(await tenant.collect(AUTOSCALERS, (autoscaler) => demands.autoscalerDemand(autoscaler, now))),
  ];
  for (const kind of REPLICATED)
    controllers.push(...(await tenant.collect(kind, (one) => demands.rolloutDemand(one, observed))));
  return {
    controllers,
    pods: pods.flatMap(({ demand }) => demand ?? []),
    running: pods.flatMap(({ running }) => running ?? []),
  };
}

/** Whether RBAC gives a request with no credentials more than Kubernetes' default does. */
export async function allowsAnonymous(tenant: Client): Promise<boolean> {
  const grant = ({ subjects = [], roleRef }: Stored<V1RoleBinding>): true | undefined =>
    (roleRef.name !== 'system:public-info-viewer' &&
      subjects.some(({ name }) => name === 'system:anonymous' || name === 'system:unauthenticated')) ||
    undefined;
  const grants = await Promise.all(
    [core.CLUSTER_ROLE_BINDINGS, core.ROLE_BINDINGS].map((kind) => tenant.collect(kind, grant)),
  );
  return grants.flat().length > 0;
}

/** Time for the syncer to write a pod's end to the tenant. */
const SYNC_MILLISECONDS = 15_000;

/** When it was deleted or its last container exited, in milliseconds. Infinity for one that runs. */
export function endOf(pod: core.Pod): number {
  const { deletionTimestamp = '', deletionGracePeriodSeconds = 0 } = pod.metadata;
  if (isDeleting(pod)) return Date.parse(deletionTimestamp) - 1000 * deletionGracePeriodSeconds;
  if (!isFinished(pod)) return Number.POSITIVE_INFINITY;
  const times = [
    ...(pod.status?.containerStatuses ?? []).map(({ state }) => state?.terminated?.finishedAt),
    ...(pod.status?.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime),
  ];
  return Math.max(0, ...times.map((time) => Date.parse(time ?? '') || 0));
}

/**
 * The pods that the tenant shows as running though it has had time to learn of their end, as when its admission
 * refuses the update. A wake for one of them would end every sleep at once.
 */
export async function lostPods(scope: BaseScope, running: readonly RunningPod[]): Promise<RunningPod[]> {
  const { context, object, desired } = scope;
  const { namespace, cluster } = desired;
  const availableSince = Date.parse(findCondition(object, ConditionType.Available)?.lastTransitionTime ?? '');
  const syncedUntil = context.now().getTime() - SYNC_MILLISECONDS;
  if (running.length === 0 || availableSince > syncedUntil) return [];
  const [infrastructure] = ofCluster(context.caches.nestedClusters, { namespace, name: cluster });
  const pages = context.host.pages(core.PODS, {
    namespace: infrastructure?.status?.workloadNamespace,
    labelSelector: { [TENANT_LABEL]: tenantId(namespace, cluster) },
  });
  const recent = new Set<string | undefined>();
  for await (const { items } of pages)
    for (const pod of items)
      if (endOf(pod) > syncedUntil) recent.add(pod.metadata.annotations?.[ORIGIN_UID_ANNOTATION]);
  return running.filter(({ uid }) => !recent.has(uid));
}
