import { type Cluster, MANAGED_BY_ANNOTATION, type Machine } from '../../api/cluster-api.js';
import { ConditionType, type Obstacle, Progress } from '../../api/conditions.js';
import { apiServerName, tenantId } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster, type NodeMode } from '../../api/nested-cluster.js';
import { STOPPED_FOR_MOVE } from '../../api/nested-control-plane.js';
import { NESTED_MACHINES, type NestedMachine } from '../../api/nested-machine.js';
import { conditionHolds } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import { isDeleting, type KubeObject, type ObjectName } from '../../kube/objects.js';
import { controlPlaneOf, labelledCluster, ofCluster, referredTo } from '../caches.js';
import type { Context } from '../context.js';
import { Phases } from '../phases.js';
import { FAULT_RETRY_MILLISECONDS, type Lifecycle, type Report } from '../lifecycle.js';
import { Blocked, finding } from '../obstacle.js';
import { initializedControlPlane } from '../tenant.js';
import { removeEarlierNodes } from './earlier-nodes.js';
import { completeEndpoint } from './endpoint.js';
import { ensureGatewayName, handOver, suspend, takeBack } from './handover.js';
import { failureDomainsOf, nodeModeOf } from './node-mode.js';
import { tenantSettings } from './tenant-settings.js';
import { clearWorkloads, ensureWorkloadNamespace } from './workload-namespace.js';

const { Ready, APIServerReady } = ConditionType;
// For what we do not watch: the workload namespace, the host's zones, and certificates that come due.
const RESYNC_MILLISECONDS = 60_000;

export function clusterLifecycle(context: Context): Lifecycle<NestedCluster> {
  return {
    informer: context.caches.nestedClusters,
    summary: Ready,
    ignores: (object) => object.metadata.annotations?.[MANAGED_BY_ANNOTATION] !== undefined && !isDeleting(object),
    reconcile: (object, cluster) => reconcile(context, object, cluster),
    finalize: (object, cluster) => finalize(context, object, cluster),
  };
}

export function watchForClusters({ caches }: Context, controller: Controller): void {
  const affected = (cluster: ObjectName | undefined): ObjectName[] =>
    ofCluster(caches.nestedClusters, cluster).map(({ metadata }) => metadata);
  const byLabel = (object: KubeObject): ObjectName[] => affected(labelledCluster(object));
  controller
    .watch(caches.clusters, (cluster) => [
      ...referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS),
      ...affected(cluster.metadata),
    ])
    .watch(caches.controlPlanes, byLabel)
    .watch(caches.machineDeployments, byLabel)
    .watch(caches.machines, byLabel)
    .watch(caches.nestedMachines, byLabel)
    .watch(caches.services, byLabel)
    .watch(caches.secrets, byLabel);
}

function isInfrastructureOf(cluster: Cluster, object: NestedCluster): boolean {
  return referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS)[0]?.name === object.metadata.name;
}

async function reconcile(context: Context, object: NestedCluster, cluster: Cluster): Promise<Report<NestedCluster>> {
  const { caches } = context;
  const { namespace = '', name } = cluster.metadata;
  if (!isInfrastructureOf(cluster, object)) {
    throw new Blocked(
      Progress.WaitingForCluster,
      `The spec.infrastructureRef of Cluster ${name} does not name this NestedCluster`,
    );
  }
  const id = tenantId(namespace, name);
  const controlPlane = controlPlaneOf(caches, cluster);
  if (object.status?.initialization?.provisioned && (!controlPlane || isDeleting(controlPlane))) {
    // The syncer has nobody left to talk to. What is on the host stays until this object goes.
    await takeBack(context, id);
    throw new Blocked(Progress.WaitingForControlPlane, 'The control plane has been deleted');
  }
  const { stoppedFor, lastRestore } = controlPlane?.status ?? {};
  if (stoppedFor) {
    await (stoppedFor === STOPPED_FOR_MOVE ? takeBack : suspend)(context, id);
    throw new Blocked(Progress.WaitingForControlPlane, 'The control plane is stopped for a restore or a move');
  }
  const status: NonNullable<NestedCluster['status']> = {
    nodeMode: nodeModeOf(
      object,
      ofCluster(caches.machines, cluster.metadata),
      ofCluster(caches.machineDeployments, cluster.metadata),
    ),
    failureDomains: failureDomainsOf(object, caches.nodes.list()),
  };
  const phases = new Phases();
  await phases.run(Ready, async () => {
    const workloadNamespace = object.status?.workloadNamespace ?? object.spec?.workloadNamespace ?? id;
    await ensureWorkloadNamespace(context, workloadNamespace, id, namespace);
    status.workloadNamespace = workloadNamespace;
    await ensureGatewayName(context, id);
    const adopts = controlPlane?.spec.etcd?.storage?.adoptExistingClaim && !object.status?.initialization?.provisioned;
    if (adopts || lastRestore !== object.status?.lastRestore) {
      if (!conditionHolds(controlPlane, APIServerReady))
        throw new Blocked(Progress.WaitingForControlPlane, 'The API server is starting');
      await removeEarlierNodes(context, cluster);
      status.lastRestore = lastRestore;
    }
    await handOverTenant(context, object, cluster, id, workloadNamespace, status.nodeMode ?? 'Used');
    await completeEndpoint(context, object, cluster);
    // Last, since core dials the tenant as soon as we say this, and waits 30 s after a dial that fails.
    status.initialization = { provisioned: true };
  });
  const obstacle = phases.obstacle(Ready);
  const result = retryAfter(obstacle ? FAULT_RETRY_MILLISECONDS : RESYNC_MILLISECONDS);
  return { findings: [finding(Ready, obstacle)], status, result, failure: phases.failure };
}

async function handOverTenant(
  context: Context,
  infrastructure: NestedCluster,
  cluster: Cluster,
  id: string,
  workloadNamespace: string,
  nodeMode: NodeMode,
): Promise<void> {
  const { caches, settings } = context;
  const controlPlane = initializedControlPlane(context, cluster);
  const service = { namespace: cluster.metadata.namespace, name: apiServerName(cluster.metadata.name) };
  const apiAddress = caches.services.get(service)?.spec?.clusterIP;
  if (!apiAddress) throw new Blocked(Progress.WaitingForControlPlane, `Service ${service.name} does not exist`);
  const machines = ofCluster(caches.machines, cluster.metadata).flatMap((machine): [Machine, NestedMachine][] => {
    const [nested] = referredTo(machine, machine.spec.infrastructureRef, NESTED_MACHINES).map((one) =>
      caches.nestedMachines.get(one),
    );
    return nested ? [[machine, nested]] : [];
  });
  const { providerNamespace } = settings;
  const facts = {
    cluster,
    infrastructure,
    controlPlane,
    machines,
    nodeMode,
    workloadNamespace,
    apiAddress,
    providerNamespace,
  };
  await handOver(context, cluster, id, tenantSettings(facts), controlPlane.spec.certificates?.lifetimeSeconds);
}

async function finalize(
  context: Context,
  object: NestedCluster,
  cluster: Cluster | undefined,
): Promise<Obstacle | undefined> {
  const labelled = labelledCluster(object);
  // A stray one that only carries a live Cluster's label must not take that Cluster's volumes with it.
  if (!labelled || (cluster && !isInfrastructureOf(cluster, object))) return undefined;
  const id = tenantId(labelled.namespace ?? '', labelled.name);
  await takeBack(context, id);
  return clearWorkloads(context, id);
}
