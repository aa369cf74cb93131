import type { V1RoleBinding } from '@kubernetes/client-node';
import type { Client } from '../../../kube/client.js';
import { isDeleting, keyOf, type KubeObject, type Resource, type Stored } from '../../../kube/objects.js';
import {
  CLUSTER_ROLE_BINDINGS,
  CRON_JOBS,
  DEPLOYMENTS,
  JOBS,
  PODS,
  resource,
  ROLE_BINDINGS,
  STATEFUL_SETS,
} from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import {
  autoscalerDemand,
  cronJobDemand,
  type Demand,
  jobDemand,
  type ObservationTime,
  podDemand,
  type Replicated,
  rolloutDemand,
} from './demand.js';

const REPLICATED: readonly Resource<Replicated>[] = [
  DEPLOYMENTS,
  STATEFUL_SETS,
  resource('apps/v1', 'DaemonSet', 'daemonsets'),
];
const AUTOSCALERS = resource('autoscaling/v2', 'HorizontalPodAutoscaler', 'horizontalpodautoscalers');

export interface RunningPod {
  readonly uid: string | undefined;
  readonly key: string;
}

export interface WorkloadDemands {
  /** Of all but pods. */
  readonly controllers: readonly Demand[];
  readonly pods: readonly Demand[];
  /** The pods that have started and not ended. */
  readonly running: readonly RunningPod[];
}

/** A page at a time, so that the manager's memory does not grow with the tenant's objects. */
export async function collect<T extends KubeObject, Value>(
  tenant: Client,
  kind: Resource<T>,
  pick: (object: T) => Value | undefined,
): Promise<Value[]> {
  const values: Value[] = [];
  for await (const { items } of tenant.pages(kind)) values.push(...items.flatMap((item) => pick(item) ?? []));
  return values;
}

/** It only reads, so no webhook of the tenant's can hold it up. */
export async function readWorkloadDemands(tenant: Client, observed: ObservationTime): Promise<WorkloadDemands> {
  const { now } = observed;
  // First, so that what is read of a controller is no older than what is read of its pods.
  const pods = await collect(tenant, PODS, (pod) => ({
    demand: podDemand(pod, now),
    running:
      pod.status?.startTime && !isFinished(pod) && !isDeleting(pod)
        ? { uid: pod.metadata.uid, key: keyOf(pod.metadata) }
        : undefined,
  }));
  const controllers = [
    ...(await collect(tenant, CRON_JOBS, (cronJob) => cronJobDemand(cronJob, observed))),
    ...(await collect(tenant, JOBS, (job) => jobDemand(job, observed))),
    ...(await collect(tenant, AUTOSCALERS, (autoscaler) => autoscalerDemand(autoscaler, now))),
  ];
  for (const kind of REPLICATED)
    controllers.push(...(await collect(tenant, kind, (one) => rolloutDemand(one, observed))));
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
  const grants = await Promise.all([CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS].map((kind) => collect(tenant, kind, grant)));
  return grants.flat().length > 0;
}
