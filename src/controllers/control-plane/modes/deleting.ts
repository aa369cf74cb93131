import type { Cluster } from '../../../api/cluster-api.js';
import { type NotReady, Progress } from '../../../api/conditions.js';
import { clusterLabels, COMPONENT_LABEL } from '../../../api/labels.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../../api/nested-control-plane.js';
import { controllerOf, isDeleting, type KubeObject, type Resource } from '../../../kube/objects.js';
import {
  CLAIMS,
  DEPLOYMENTS,
  DISRUPTION_BUDGETS,
  INGRESSES,
  PODS,
  SECRETS,
  SERVICES,
  STATEFUL_SETS,
} from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { labelledCluster, ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { belongsTo, type Owner, ownerFor } from '../../owned.js';
import { reclaimVolumes } from '../../volumes/reclaim.js';
import { ETCD } from '../components/etcd.js';
import { isPlaceholder } from '../etcd/claim.js';
import { dataOf, keepVolumes, releaseAllVolumes } from '../etcd/kept-volumes.js';
import { findTlsRoutes } from '../exposure/reconcile.js';
import type { MaintenanceQueue } from '../maintenance-queue.js';
import { listActivators } from '../sleep/activator.js';

const SHORT_GRACE = { gracePeriodSeconds: 1 };

/**
 * Deletes all that a control plane made and says what is left, so that its name is free once it has gone.
 * It needs neither the Cluster nor the tenant, and lists its parts from the API, since a cache could miss one.
 */
export async function reconcileDeleting(
  context: Context,
  maintenance: MaintenanceQueue,
  object: NestedControlPlane,
  live: Cluster | undefined,
): Promise<NotReady | undefined> {
  const { uid = '' } = object.metadata;
  await maintenance.cancel(uid);
  const cluster = labelledCluster(object);
  // A Cluster that lives on with another control plane keeps what this one made.
  if (!cluster || (live && !isDeleting(live))) return undefined;
  const owner = ownerFor(NESTED_CONTROL_PLANES, object, cluster.name);
  const isAlone = ofCluster(context.caches.controlPlanes, cluster).every((other) => other.metadata.uid === uid);
  const scope = { context, owner, isAlone };

  // First, while the tenant can still be asked which of its volumes it retains.
  await reclaimVolumes(context, cluster);
  const left = [
    ...(await deleteOwnedObjects(scope)),
    ...(await deleteData(scope, object.spec.etcd?.storage?.deletionPolicy === 'Retain')),
    ...(await shortenPodShutdown(scope)),
  ];

  if (left.length === 0) return undefined;
  const names = left.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  return { reason: Progress.WaitingForDeletion, message: `Waiting for the host to remove ${names.join(', ')}` };
}

interface DeletionScope {
  readonly context: Context;
  readonly owner: Owner;
  /** With a second control plane under the same label, only an owner reference says whose an object is. */
  readonly isAlone: boolean;
}

// Each phase returns the objects that are still there.

/**
 * A kubelet that has begun to stop a pod may not heed a shorter grace period. So each Deployment's pods are deleted
 * straight after it, ahead of the garbage collector.
 */
async function deleteDeployments(scope: DeletionScope, goes: (item: KubeObject) => boolean): Promise<KubeObject[]> {
  const { host } = scope.context;
  const deployments = (await listParts(scope, DEPLOYMENTS)).filter(goes);
  const living = deployments.filter((one) => !isDeleting(one));
  const pods = scope.isAlone && living.length > 0 ? await listParts(scope, PODS) : [];
  for (const deployment of living) {
    await host.delete(DEPLOYMENTS, deployment);
    const own = pods.filter(({ metadata }) => matches(deployment.spec?.selector, metadata.labels));
    await Promise.all(own.map((pod) => host.delete(PODS, pod, SHORT_GRACE)));
  }
  return deployments;
}

async function deleteOwnedObjects(scope: DeletionScope): Promise<KubeObject[]> {
  const { context, owner, isAlone } = scope;
  const routes = await findTlsRoutes(context);
  const kinds = [STATEFUL_SETS, DISRUPTION_BUDGETS, INGRESSES, routes, SERVICES, SECRETS];
  const isOurs = (item: KubeObject): boolean =>
    belongsTo(owner, item) && !dataOf(item) && (isAlone || !!controllerOf(item));
  const left: KubeObject[] = await deleteDeployments(scope, isOurs);
  for (const kind of kinds) if (kind) left.push(...(await deleteAll<KubeObject>(scope, kind, isOurs)));
  for (const activator of isAlone ? await listActivators(context, owner) : [])
    await context.host.delete(SECRETS, activator);
  return left;
}

/** etcd's claims, and the keys that open them. */
async function deleteData(scope: DeletionScope, retains: boolean): Promise<KubeObject[]> {
  const { context, owner, isAlone } = scope;
  const goes = (item: KubeObject): boolean => !retains && dataOf(item) === owner.reference.uid;
  await (retains ? keepVolumes : releaseAllVolumes)(context, owner);
  const claims = await deleteAll(scope, CLAIMS, (claim) => (isPlaceholder(claim) ? isAlone : goes(claim)));
  return [...claims, ...(await deleteAll(scope, SECRETS, goes))];
}

/** An API server whose etcd has gone would use up its whole grace period. */
async function shortenPodShutdown(scope: DeletionScope): Promise<KubeObject[]> {
  const pods = scope.isAlone ? await listParts(scope, PODS) : [];
  for (const pod of pods) {
    const { labels, deletionGracePeriodSeconds = 0 } = pod.metadata;
    if (labels?.[COMPONENT_LABEL] !== ETCD.name && deletionGracePeriodSeconds > 1)
      await scope.context.host.delete(PODS, pod, SHORT_GRACE);
  }
  return pods;
}

function listParts<T extends KubeObject>({ context, owner }: DeletionScope, resource: Resource<T>): Promise<T[]> {
  return context.host.list(resource, { namespace: owner.namespace, labelSelector: clusterLabels(owner.cluster) });
}

async function deleteAll<T extends KubeObject>(
  scope: DeletionScope,
  resource: Resource<T>,
  goes: (item: T) => boolean,
): Promise<T[]> {
  const items = (await listParts(scope, resource)).filter(goes);
  for (const item of items) if (!isDeleting(item)) await scope.context.host.delete(resource, item);
  return items;
}
