import { BLOCK_MOVE_ANNOTATION, type Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { TENANT_LABEL } from '../../api/labels.js';
import {
  NESTED_CONTROL_PLANES,
  type NestedControlPlane,
  type NestedControlPlaneStatus,
} from '../../api/nested-control-plane.js';
import { isForClaims } from '../../api/nested-restore.js';
import { isAwake } from '../../api/sleep.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import type { Informer } from '../../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName } from '../../kube/objects.js';
import { NAMESPACES } from '../../kube/resources.js';
import { withAssignedIds } from '../assigned-ids.js';
import {
  controlPlaneOf,
  handedOverCluster,
  infrastructureOf,
  labelledCluster,
  ofCluster,
  referredTo,
} from '../caches.js';
import { Conditions, NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { type Lifecycle, passesFilter, RESYNC_MILLISECONDS } from '../lifecycle.js';
import { whyNotAdmitted } from '../totals/reconciler.js';
import { etcdOf } from './allowance/evaluate.js';
import { rivalsFor } from './allowance/hostnames.js';
import { routedHostname } from './allowance/needs.js';
import { reviewSettings, withdrawExposure } from './allowance/review.js';
import { reconcileBackups } from './backups.js';
import { type DesiredState, desiredStateOf } from './desired-state.js';
import { releaseFormerVolumes } from './etcd/former-volumes.js';
import { reconcileExposure } from './exposure/reconcile.js';
import { endEarlyRouting } from './health/early-readiness.js';
import type { MaintenanceQueue } from './maintenance-queue.js';
import { reconcileAsleep } from './modes/asleep.js';
import { reconcileDeleting } from './modes/deleting.js';
import { findMove, reconcileMoving } from './modes/moving.js';
import { reconcilePaused } from './modes/paused.js';
import { findRestore, reconcileRestoring } from './modes/restoring.js';
import { reconcileRunning } from './modes/running.js';
import { blockMove, MOVE_BLOCK } from './move/prepare.js';
import { authoritiesEnd } from './pki/authorities.js';
import { reconcileCredentials } from './pki/credentials.js';
import { reconcileSafeguards } from './safeguards/reconcile.js';
import { replacePredecessor } from './safeguards/replacement.js';
import type { BaseScope, ControlPlaneOutcome, Scope } from './scope.js';
import { reconcileSleep } from './sleep/reconcile.js';

const { Available, EndpointReady, EtcdMembersReady, SafeguardsReady, SettingsAllowed } = ConditionType;

/**
 * A control plane is in one mode at a time: starting up or running, asleep, restoring, moving, paused, or deleting.
 * Each has a file in `modes`, whose first function lists its phases in order.
 */
export function controlPlaneLifecycle(context: Context, maintenance: MaintenanceQueue): Lifecycle<NestedControlPlane> {
  return {
    informer: context.caches.controlPlanes,
    summary: Available,
    annotations: { [BLOCK_MOVE_ANNOTATION]: MOVE_BLOCK },
    reconcile: (request) => reconcile({ ...request, maintenance }),
    whilePaused: (request) => {
      const desired = desiredStateOf(request.object, request.cluster, undefined, context.settings);
      return reconcilePaused({ ...request, maintenance, desired });
    },
    finalize: (_, object, cluster) => reconcileDeleting(context, maintenance, object, cluster),
    revoke: async (_, object, conditions) => {
      await withdrawExposure(context, object, conditions);
      await endEarlyRouting(context, object);
    },
    usedBy: (object, cluster) => (isNamedBy(context, object, cluster) ? cluster : undefined),
  };
}

/** The phases that the modes share, unless the control plane is paused or deleting. */
async function reconcile(request: Omit<BaseScope, 'desired'>): Promise<ControlPlaneOutcome> {
  const { context, object, cluster, conditions } = request;
  if (!isNamedBy(context, object, cluster)) {
    const message = `The spec.controlPlaneRef of Cluster ${cluster.metadata.name} does not name this NestedControlPlane: name it there, or delete this NestedControlPlane`;
    throw new NotReadyError(Progress.WaitingForCluster, message);
  }
  const refusal = etcdOf(context, cluster) ? undefined : whyNotAdmitted(context, cluster);
  if (refusal) {
    for (const type of [SettingsAllowed, Available]) conditions.set(type, refusal);
    return { result: retryAfter(RESYNC_MILLISECONDS.awake) };
  }
  const { spec, notAllowed, notExposed } = await reviewSettings(context, object, cluster);
  if (!spec) {
    for (const type of [SettingsAllowed, Available]) conditions.set(type, notAllowed);
    return { result: retryAfter(RESYNC_MILLISECONDS.awake) };
  }
  const infrastructure = infrastructureOf(context.caches, cluster);
  const withIds = await withAssignedIds(context, cluster.metadata.namespace ?? '', object, spec);
  const desired = desiredStateOf({ ...object, spec: withIds }, cluster, infrastructure, context.settings);
  const base = { ...request, desired };
  if (!desired.initialized) {
    await refuseWorkloadNamespace(context, desired);
    const inherited = await replacePredecessor(base);
    if (inherited) return { status: inherited };
  }

  // Apart from the other conditions, since an error here must not keep a stopped control plane from starting.
  const safeguards = new Conditions();
  await safeguards.phase(SafeguardsReady, () => reconcileSafeguards(base));
  const began = context.now();
  conditions.set(EndpointReady, notExposed);
  const endpoint = await reconcileExposure(base);
  const credentials = await reconcileCredentials(base, endpoint);
  const scope = { ...base, began, service: endpoint.service, credentials };
  const shared = { ...sharedStatus(scope), externalEndpoint: endpoint.external };
  const { status, result, error } = await reconcileMode(scope);
  if (isEtcdWhole(scope)) await safeguards.phase(SafeguardsReady, () => releaseFormerVolumes(context, desired));

  await reconcileBackups(base);

  conditions.set(SettingsAllowed, notAllowed);
  conditions.set(SafeguardsReady, safeguards.whyFalse(SafeguardsReady));
  return { status: { ...status, ...shared }, result, error: error ?? safeguards.error };
}

/** Picks the mode, and reconciles in it. A restore outranks a move, and both a sleep. */
async function reconcileMode(scope: Scope): Promise<ControlPlaneOutcome> {
  const { object, conditions } = scope;
  const restore = await findRestore(scope);
  const move = restore ? undefined : await findMove(scope);
  if (move) return reconcileMoving(scope, move);
  // A request that only failed to be read must not start an API server under a move.
  if (conditions.error && object.status?.stoppedFor) throw conditions.error;
  await blockMove(scope);
  if (restore) return reconcileRestoring(scope, restore);
  const sleep = await reconcileSleep(scope);
  return sleep.status?.state === 'Asleep' ? reconcileAsleep(scope, sleep) : reconcileRunning(scope, sleep);
}

const isNamedBy = ({ caches }: Context, { metadata }: NestedControlPlane, cluster: Cluster): boolean =>
  controlPlaneOf(caches, cluster)?.metadata.uid === metadata.uid;

async function refuseWorkloadNamespace({ host }: Context, { namespace }: DesiredState): Promise<void> {
  if (!(await host.get(NAMESPACES, { name: namespace }))?.metadata.labels?.[TENANT_LABEL]) return;
  const message = `Namespace ${namespace} holds a tenant's workloads, so the syncer could read this Cluster's keys: create the Cluster in another namespace`;
  throw new NotReadyError(Fault.WorkloadNamespaceRefused, message);
}

/** During maintenance, etcd's members were not asked in this reconcile. */
const isEtcdWhole = ({ desired, conditions, maintenance }: Scope): boolean =>
  conditions.isTrue(EtcdMembersReady) && !maintenance.running(desired.reference.uid)?.quorum;

function sharedStatus({ context, cluster, credentials }: Scope): NestedControlPlaneStatus {
  const restored = ofCluster(context.caches.restores, cluster.metadata).find(
    (one) => !isForClaims(one) && (one.status?.phase === 'Swapping' || one.status?.phase === 'Starting'),
  );
  return {
    ...(credentials && {
      certificatesExpireAt: new Date(credentials.expireAt).toISOString(),
      authoritiesExpireAt: authoritiesEnd(credentials.authorities).toISOString(),
    }),
    ...(restored && { lastRestore: restored.metadata.uid }),
  };
}

export function watchForControlPlanes({ caches }: Context, controller: Controller): void {
  const controlPlanes = (cluster: ObjectName | undefined): ObjectName[] =>
    namesOf(ofCluster(caches.controlPlanes, cluster));
  controller.watch(caches.clusters, (cluster) => [
    ...referredTo(cluster, cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES),
    ...controlPlanes(cluster.metadata),
  ]);
  controller
    .watchGroups(caches.allowances, () => namesOf(caches.controlPlanes.list()))
    .watch(caches.controlPlanes, ({ metadata, spec }) =>
      namesOf(rivalsFor(caches, metadata.namespace, routedHostname(spec.exposure))),
    );
  const watchParts = <T extends KubeObject>(informer: Informer<T>): void => {
    controller.watch(informer, (part) => controlPlanes(labelledCluster(part)));
  };
  watchParts(caches.nestedClusters);
  watchParts(caches.backups);
  watchParts(caches.schedules);
  watchParts(caches.restores);
  watchParts(caches.secrets);
  watchParts(caches.services);
  watchParts(caches.ingresses);
  watchParts(caches.claims);
  watchParts(caches.statefulSets);
  watchParts(caches.deployments);
  watchParts(caches.budgets);
  watchParts(caches.pods);
  watchParts(caches.activatorSlices);
  const handedOver = (object: KubeObject): ObjectName[] => controlPlanes(handedOverCluster(caches, object));
  const sleepers = (): ObjectName[] => namesOf(caches.controlPlanes.list().filter((one) => !isAwake(one)));
  controller
    .watch(caches.etcdVolumes, ({ spec }) =>
      namesOf(caches.controlPlanes.list()).filter(({ namespace }) => namespace === spec?.claimRef?.namespace),
    )
    .watch(caches.activators, handedOver)
    .watch(caches.reports, (report) => (report.data?.cause ? handedOver(report) : []))
    .watchGroups(caches.gateways, sleepers);
}

/** A control plane that is gone, or is now another manager's, is not reconciled again, and so cannot cancel its own task. */
export function cancelOrphanedTasks(context: Context, maintenance: MaintenanceQueue): () => void {
  const { controlPlanes } = context.caches;
  return controlPlanes.onChange((changed, previous = changed) => {
    const { uid = '' } = previous.metadata;
    const object = controlPlanes.get(previous.metadata);
    if (object?.metadata.uid !== uid || !passesFilter(context, object)) void maintenance.cancel(uid);
  });
}
