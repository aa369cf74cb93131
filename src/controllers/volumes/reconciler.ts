import type { Cluster } from '../../api/cluster-api.js';
import { ETCD_OF_LABEL, TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { isDeleting, keyOf, type KubeObject, namesOf, type ObjectName, parseKey } from '../../kube/objects.js';
import { type Claim, CLAIMS, type PersistentVolume } from '../../kube/resources.js';
import { GIVE_TO_ANNOTATION, isToBeReclaimed, volumeState } from '../../protocol/volumes.js';
import { controlPlaneOf, handedOverCluster, labelledCluster } from '../caches.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { adoptOrRetain, rebind, warn } from './adoption.js';
import { isBoundTo, isDecided, isFromEarlierCluster, planUnclaimed } from './plan.js';
import { isRecorded, patchVolume, recordOf, withState, workloadNamespaces } from './record.js';

/**
 * Keeps the host volumes of tenants' workloads at `Retain`, and gives one that has lost its claim a new one.
 * It needs no tenant's API and ignores a pause. A missing Cluster frees nothing, since a move looks the same.
 */
export async function reconcileVolume(context: Context, { name }: ObjectName): Promise<Result> {
  const { caches } = context;
  const volume = caches.volumes.get({ name });
  // The control plane's reconciler manages these.
  if (volume?.metadata.labels?.[ETCD_OF_LABEL]) return DONE;
  const claims = caches.workloadClaims.lookUp('volume', name);
  const unwanted = claims.filter(isToBeReclaimed);
  for (const claim of unwanted) await deleteClaim(context, claim, volume);
  if (!volume || unwanted.length > 0) return DONE;

  const claim = claims.find((one) => isBoundTo(volume, one));
  if (claim && (await protect(context, volume, claim))) return DONE;
  const recipient = volume.metadata.annotations?.[GIVE_TO_ANNOTATION];
  if (recipient !== undefined)
    return give(context, volume, recipient, (cluster) => rebind(context, volume, cluster, 'given'));
  if (claim || !volumeState(volume)) return DONE;
  const cluster = clusterFor(context, volume);
  if (!cluster) {
    if (isLeftBehind(context, volume)) await patchVolume(context, volume, withState(volume, 'Retained'));
    return DONE;
  }
  const plan = planUnclaimed(volume, cluster, controlPlaneOf(caches, cluster));
  if (plan === 'retain') await patchVolume(context, volume, withState(volume, 'Retained'));
  return plan === 'own' || plan === 'adopted' ? rebind(context, volume, cluster, plan) : DONE;
}

export function watchForVolumes({ caches }: Context, controller: Controller): void {
  const volumeOf = ({ spec }: Claim): ObjectName[] => (spec?.volumeName ? [{ name: spec.volumeName }] : []);
  const volumesOf = (cluster: ObjectName | undefined): ObjectName[] => {
    if (!cluster) return [];
    const id = tenantId(cluster.namespace ?? '', cluster.name);
    return [
      ...namesOf([...caches.volumes.lookUp('tenant', id), ...caches.volumes.lookUp('recipient', keyOf(cluster))]),
      ...caches.workloadClaims.lookUp('tenant', id).flatMap(volumeOf),
    ];
  };
  controller
    .watch(caches.volumes)
    .watch(caches.workloadClaims, volumeOf)
    .watch(caches.clusters, ({ metadata }) => volumesOf(metadata))
    .watch(caches.controlPlanes, (controlPlane) => volumesOf(labelledCluster(controlPlane)));
}

export function clusterFor(context: Context, object: KubeObject): Cluster | undefined {
  const name = handedOverCluster(context.caches, object);
  const cluster = name && context.caches.clusters.get(name);
  return cluster && passesFilter(context, cluster) ? cluster : undefined;
}

/** As after a move. A manager that sees one namespace cannot know, and a changed policy is the administrator's. */
function isLeftBehind({ caches, settings }: Context, volume: PersistentVolume): boolean {
  const isUnused = volume.status?.phase === 'Released' && volume.spec?.persistentVolumeReclaimPolicy === 'Retain';
  return isUnused && volumeState(volume) === 'InUse' && !settings.namespace && !handedOverCluster(caches, volume);
}

/** Whether it is in the workload namespace of the tenant whose label it has. */
export async function isTenants(context: Context, { metadata }: KubeObject): Promise<boolean> {
  const namespaces = await workloadNamespaces(context, metadata.labels?.[TENANT_LABEL] ?? '');
  return namespaces.some((one) => one.metadata.name === metadata.namespace);
}

/** Returns whether there was anything to do. */
async function protect(context: Context, volume: PersistentVolume, claim: Claim): Promise<boolean> {
  const cluster = clusterFor(context, claim);
  if (!cluster || isDeleting(cluster) || isDecided(volume, claim, cluster)) return false;
  const record = recordOf(volume, claim, cluster.metadata, 'InUse');
  if (isRecorded(volume, record) || !(await isTenants(context, claim))) return false;
  const controlPlane = controlPlaneOf(context.caches, cluster);
  if (isFromEarlierCluster(volume, claim, cluster, controlPlane))
    await adoptOrRetain(context, volume, claim, cluster, controlPlane);
  else await patchVolume(context, volume, record);
  return true;
}

async function deleteClaim(context: Context, claim: Claim, volume: PersistentVolume | undefined): Promise<void> {
  const isProtected = volume && isBoundTo(volume, claim) && volumeState(volume) === 'InUse';
  if ((!isProtected && isDeleting(claim)) || !(await isTenants(context, claim))) return;
  // In this order, or the claim would come back.
  if (isProtected) await patchVolume(context, volume, withState(volume, 'Reclaimed'));
  // The host's binder would otherwise leave the volume reserved for a claim that is gone.
  if (!isProtected && volume && volumeState(volume) === 'InUse' && !volume.spec?.claimRef?.uid) return;
  await context.host.delete(CLAIMS, claim);
}

export async function give(
  context: Context,
  volume: PersistentVolume,
  recipient: string,
  bind: (cluster: Cluster) => Promise<Result>,
): Promise<Result> {
  const cluster = context.caches.clusters.get(parseKey(recipient));
  // It may be another manager's.
  if (cluster ? !passesFilter(context, cluster) : context.settings.namespace) return DONE;
  if (isDeleting(volume)) return DONE;
  if (cluster && !isDeleting(cluster)) return bind(cluster);
  const message = `There is no Cluster "${recipient}" to give this ${volume.kind} to: create that Cluster, or set the annotation ${GIVE_TO_ANNOTATION} to the namespace/name of a Cluster`;
  return warn(context, volume, message);
}
