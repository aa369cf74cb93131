import { type Cluster, type Machine, MANAGED_BY_ANNOTATION } from '../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady, Progress } from '../../api/conditions.js';
import { API_PORT, apiServerName, serviceHost, tenantId } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster, type NodeMode } from '../../api/nested-cluster.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import type { NestedMachine } from '../../api/nested-machine.js';
import { awaitsBinding } from '../../api/nested-restore.js';
import { ASLEEP, isAwake } from '../../api/sleep.js';
import { findCondition, isConditionTrue } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import { isDeleting, type KubeObject, namesOf, type ObjectName } from '../../kube/objects.js';
import type { ConfigMap, Namespace } from '../../kube/resources.js';
import { assignedIds } from '../assigned-ids.js';
import { bindClaims } from '../backup/copy/binding.js';
import { controlPlaneOf, handedOverCluster, labelledCluster, ofCluster, referent, referredTo } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import {
  FAULT_RETRY_MILLISECONDS,
  type Lifecycle,
  type ReconcileOutcome,
  type ReconcileScope,
  RESYNC_MILLISECONDS,
} from '../lifecycle.js';
import type { MachineRuntime } from '../machine/runtime.js';
import { VIRTUAL_NODE_RUNTIME } from '../machine/virtual-node.js';
import { patchIfUnchanged } from '../owned.js';
import { type Grant, grantFor } from '../rights/grant.js';
import { isolateControlPlane } from '../rights/isolation.js';
import { rightsScope } from '../rights/scope.js';
import { initializedControlPlane } from '../tenant.js';
import { whyNotAdmitted } from '../totals/reconciler.js';
import { reclaimVolumes } from '../volumes/reclaim.js';
import { clearWorkloads } from './clearing.js';
import { recheckProbe } from './connection-probe.js';
import { amendHandover, ensureGatewayName, ensureHandover, removeHandover, suspendHandover } from './handover.js';
import { ensureHostAccess, type HostAccess } from './host-access.js';
import { isolationCheck, type IsolationCheck } from './isolation-check.js';
import { ensureKubeletPorts } from './kubelet-ports.js';
import { failureDomainsOf, nodeModeOf, removeEarlierNodes } from './nodes.js';
import { ensureQuota } from './quota.js';
import { prepareServices } from './service-addresses.js';
import { readSyncerReport, whyNotSynced } from './sync-status.js';
import { sleepSettings, tenantSettings } from './tenant-settings.js';
import { ensureWorkloadNamespace } from './workload-namespace.js';

const { Ready, APIServerReady, NetworkIsolated, CustomResourcesReady, SyncReady } = ConditionType;
// For what a user is waiting on: a change to an imported object, a missing kind, or the first check of the isolation.
const EAGER_MILLISECONDS = 10_000;

export function clusterLifecycle(context: Context, runtime = VIRTUAL_NODE_RUNTIME): Lifecycle<NestedCluster> {
  const checkIsolation = isolationCheck(context);
  return {
    informer: context.caches.nestedClusters,
    summary: Ready,
    ignores: (object) => object.metadata.annotations?.[MANAGED_BY_ANNOTATION] !== undefined && !isDeleting(object),
    reconcile: (request) => reconcile(clusterScope(request), runtime, checkIsolation),
    finalize,
    usedBy: (object, cluster) => (isInfrastructureOf(cluster, object) ? cluster : undefined),
  };
}

export function watchForClusters({ caches, syncer }: Context, controller: Controller): void {
  const affected = (cluster: ObjectName | undefined): ObjectName[] =>
    namesOf(ofCluster(caches.nestedClusters, cluster));
  const byLabel = (object: KubeObject): ObjectName[] => affected(labelledCluster(object));
  const all = (): ObjectName[] => namesOf(caches.nestedClusters.list());
  const reportedOn = (report: ConfigMap): ObjectName[] =>
    report.data?.reason || report.data?.kubeletPorts ? affected(handedOverCluster(caches, report)) : [];
  syncer.on('change', () => {
    for (const name of all()) controller.enqueue(name);
  });
  controller
    .watch(caches.allowances, all)
    .watch(caches.reports, reportedOn)
    .watch(caches.policies, byLabel)
    // Its workload namespace may have been deleted.
    .watch(caches.volumes, (one) => (one.status?.phase === 'Released' ? affected(handedOverCluster(caches, one)) : []))
    .watch(caches.clusters, (cluster) => [
      ...referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS),
      ...affected(cluster.metadata),
    ])
    .watch(caches.controlPlanes, byLabel)
    .watch(caches.restores, byLabel)
    .watch(caches.machineDeployments, byLabel)
    .watch(caches.machines, byLabel)
    .watch(caches.nestedMachines, byLabel)
    .watch(caches.services, byLabel)
    .watch(caches.secrets, byLabel);
}

function isInfrastructureOf(cluster: Cluster, object: NestedCluster): boolean {
  return referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS)[0]?.name === object.metadata.name;
}

export interface ClusterScope extends ReconcileScope<NestedCluster> {
  readonly id: string;
  readonly controlPlane: NestedControlPlane | undefined;
  readonly grant: Grant;
  readonly workloadNamespace: string;
  /** The phases add to it, and it is written even if one fails. */
  readonly status: NonNullable<NestedCluster['status']> & { nodeMode: NodeMode };
}

function clusterScope(request: ReconcileScope<NestedCluster>): ClusterScope {
  const { object, cluster } = request;
  const { caches } = request.context;
  const { namespace = '', name } = cluster.metadata;
  if (!isInfrastructureOf(cluster, object)) {
    const message = `The spec.infrastructureRef of Cluster ${name} does not name this NestedCluster`;
    throw new NotReadyError(Progress.WaitingForCluster, message);
  }
  const refusal = object.status?.initialization?.provisioned ? undefined : whyNotAdmitted(request.context, cluster);
  if (refusal) throw new NotReadyError(refusal.reason, refusal.message);
  const id = tenantId(namespace, name);
  const machines = ofCluster(caches.machines, cluster.metadata);
  return {
    ...request,
    id,
    controlPlane: controlPlaneOf(caches, cluster),
    grant: grantFor(namespace, object, caches.allowances.list()),
    workloadNamespace: object.status?.workloadNamespace ?? object.spec?.workloadNamespace ?? id,
    status: {
      nodeMode: nodeModeOf(object, machines, ofCluster(caches.machineDeployments, cluster.metadata)),
      failureDomains: failureDomainsOf(object, caches.nodes.list()),
    },
  };
}

async function reconcile(
  scope: ClusterScope,
  runtime: MachineRuntime,
  checkIsolation: IsolationCheck,
): Promise<ReconcileOutcome<NestedCluster>> {
  const { context, object, cluster, conditions, id, controlPlane, grant, workloadNamespace, status } = scope;
  if (await suspendWithoutControlPlane(scope)) return reconcileStopped(scope);

  const namespace = await conditions.phase(Ready, () => ensureWorkloadNamespace(scope));
  // The control plane runs whatever else is wrong, so it is isolated whatever else is wrong.
  const isolation = await conditions.phase(NetworkIsolated, async () => {
    await isolateControlPlane(context, rightsScope(context, cluster.metadata));
    return checkIsolation(cluster, grant.settings.network.isolated);
  });
  if (isolation) conditions.set(NetworkIsolated, isolation);
  const policiesIgnored = (isolation ?? findCondition(object, NetworkIsolated))?.reason === Fault.NotEnforced;

  await conditions.phase(Ready, async () => {
    if (!namespace) return;
    status.workloadNamespace = workloadNamespace;
    await ensureGatewayName(context, id);
    const hostAccess = await ensureHostAccess(scope, policiesIgnored);
    await cleanUpAfterRestore(scope);
    await handOverTenant(scope, runtime, hostAccess, namespace);
    await completeEndpoint(scope);
    // Last, since Cluster API connects to the tenant as soon as it sees this, and waits 30 s after a failed attempt.
    status.initialization = { provisioned: true };
  });
  const hasFailed = !!conditions.whyFalse(Ready);
  // Whatever else is wrong, a tenant that has woken must be synced again.
  if (hasFailed && controlPlane) await amendHandover(context, id, sleepSettings(controlPlane));

  setSyncConditions(scope);
  const isIsolationKnown = !!isolation || isConditionTrue(object, NetworkIsolated);
  const delay = hasFailed ? FAULT_RETRY_MILLISECONDS : resyncDelay(scope, isIsolationKnown);
  return { status, result: retryAfter(Math.min(delay, await recheckProbe(scope))) };
}

/** Returns whether the syncer has to leave the tenant alone, and tells it so. What is on the host stays until this object goes. */
async function suspendWithoutControlPlane(scope: ClusterScope): Promise<boolean> {
  const { context, object, cluster, id, controlPlane } = scope;
  const isDeleted =
    object.status?.initialization?.provisioned && isDeleting(cluster) && (!controlPlane || isDeleting(controlPlane));
  const isStopped =
    controlPlane?.status?.stoppedFor || ofCluster(context.caches.restores, cluster.metadata).some(awaitsBinding);
  if (!isDeleted && !isStopped) return false;
  await suspendHandover(context, id);
  if (isDeleted) throw new NotReadyError(Progress.WaitingForControlPlane, 'The control plane has been deleted');
  return true;
}

/** A restore fills its volumes in the workload namespace, before a new control plane has ever run. */
async function reconcileStopped(scope: ClusterScope): Promise<ReconcileOutcome<NestedCluster>> {
  const { context, object, conditions, grant, workloadNamespace } = scope;
  const prepared = await conditions.phase(Ready, async () => {
    await ensureWorkloadNamespace(scope);
    await ensureQuota(context, workloadNamespace, grant, object.spec?.quota);
    return { workloadNamespace };
  });
  const message = 'The control plane is stopped for a restore or a move';
  conditions.set(Ready, { reason: Progress.WaitingForControlPlane, message });
  return { status: prepared, result: retryAfter(FAULT_RETRY_MILLISECONDS) };
}

/** Once after each restore, and once for adopted etcd data. */
async function cleanUpAfterRestore({ context, object, cluster, controlPlane, status }: ClusterScope): Promise<void> {
  const lastRestore = controlPlane?.status?.lastRestore;
  const adopts = controlPlane?.spec.etcd?.storage?.adoptExistingClaim && !object.status?.initialization?.provisioned;
  if (!adopts && lastRestore === object.status?.lastRestore) return;
  if (!isConditionTrue(controlPlane, APIServerReady))
    throw new NotReadyError(Progress.WaitingForControlPlane, 'The API server is starting');
  // The restore does this too, unless it is deleted or overtaken before the API server answers.
  await bindClaims(context, cluster, []);
  await removeEarlierNodes(context, cluster);
  status.lastRestore = lastRestore;
}

async function handOverTenant(
  scope: ClusterScope,
  runtime: MachineRuntime,
  hostAccess: HostAccess,
  namespace: Namespace,
): Promise<void> {
  const { context, object, cluster, workloadNamespace, status } = scope;
  const { caches } = context;
  const controlPlane = initializedControlPlane(context, cluster);
  const service = { namespace: cluster.metadata.namespace, name: apiServerName(cluster.metadata.name) };
  const apiAddress = caches.services.get(service)?.spec?.clusterIP;
  if (!apiAddress) throw new NotReadyError(Progress.WaitingForControlPlane, `Service ${service.name} does not exist`);
  const machines = ofCluster(caches.machines, cluster.metadata).flatMap((machine): [Machine, NestedMachine][] => {
    const nested = referent(caches.nestedMachines, machine, machine.spec.infrastructureRef);
    return nested ? [[machine, nested]] : [];
  });
  const settings = tenantSettings({
    cluster,
    infrastructure: object,
    controlPlane,
    machines: runtime.syncedMachines(machines),
    nodeMode: status.nodeMode,
    workloadNamespace,
    workloadNamespaceUid: namespace.metadata.uid ?? '',
    dnsUser: assignedIds(namespace)?.user,
    hostAccess,
    apiAddress,
    providerNamespace: context.settings.providerNamespace,
    nodeSearchDomains: context.settings.nodeSearchDomains,
    providerImage: await context.findOwnImage(),
  });
  if (!object.status?.initialization?.provisioned) await prepareServices(context, cluster, settings);
  await ensureHandover(scope, { ...settings, ...(await ensureKubeletPorts(scope, machines.length)) });
}

/** Cluster API copies the endpoint once, so the default is the one address that never changes. */
async function completeEndpoint({ context, object, cluster }: ClusterScope): Promise<void> {
  const { metadata, spec } = object;
  if (spec?.controlPlaneEndpoint?.host && spec.controlPlaneEndpoint.port) return;
  // Cluster API overwrites a Cluster's endpoint that has only a host or only a port, so that half must come back through ours.
  const onCluster = cluster.spec?.controlPlaneEndpoint;
  const own = { ...(onCluster?.host && onCluster.port ? {} : onCluster), ...spec?.controlPlaneEndpoint };
  const controlPlaneEndpoint = {
    host: own.host ?? serviceHost(apiServerName(cluster.metadata.name), metadata.namespace ?? ''),
    port: own.port ?? API_PORT,
  };
  await patchIfUnchanged(context, context.caches.nestedClusters, object, { spec: { controlPlaneEndpoint } });
}

function setSyncConditions(scope: ClusterScope): void {
  const { context, conditions, id, controlPlane } = scope;
  const unsynced = whyNotSynced(scope);
  // Sync failures are not part of Ready, for which a sleep and a health check wait: a tenant could then stop both.
  conditions.set(SyncReady, unsynced ?? readSyncerReport(context, id, 'failures'));
  // While the infrastructure is not ready, no MachineHealthCheck judges a Machine.
  conditions.set(Ready, unsynced ?? (isAwake(controlPlane) ? undefined : ASLEEP));
}

function resyncDelay({ conditions, controlPlane, grant }: ClusterScope, isIsolationKnown: boolean): number {
  const isEager = grant.imports.length > 0 || conditions.whyFalse(CustomResourcesReady) || !isIsolationKnown;
  const awake = isEager ? EAGER_MILLISECONDS : RESYNC_MILLISECONDS.awake;
  // Ten reconciles in a certificate's life, so that its renewal is not missed.
  const renewal = 100 * (controlPlane?.spec.certificates?.lifetimeSeconds ?? Number.POSITIVE_INFINITY);
  return Math.min(isAwake(controlPlane) ? awake : RESYNC_MILLISECONDS.asleep, renewal);
}

async function finalize(
  context: Context,
  object: NestedCluster,
  cluster: Cluster | undefined,
): Promise<NotReady | undefined> {
  const labelled = labelledCluster(object);
  // A stray one that only carries a live Cluster's label must not take that Cluster's volumes with it.
  if (!labelled || (cluster && !isInfrastructureOf(cluster, object))) return undefined;
  const id = tenantId(labelled.namespace ?? '', labelled.name);
  await reclaimVolumes(context, labelled);
  await removeHandover(context, id);
  return clearWorkloads(context, id, object.spec?.customResources ?? []);
}
