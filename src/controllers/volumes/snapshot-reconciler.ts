import { TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { sleep } from '../../kube/clock.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { Informer, withInformers } from '../../kube/informer.js';
import { isDeleting, keyOf, type KubeObject, namesOf, type ObjectName } from '../../kube/objects.js';
import * as api from '../../kube/snapshots.js';
import {
  asVolume,
  GIVE_TO_ANNOTATION,
  isToBeReclaimed,
  recordedPolicy,
  VOLUME_STATE_LABEL,
  volumeState,
} from '../../protocol/volumes.js';
import { controlPlaneOf, handedOverCluster, labelledCluster } from '../caches.js';
import type { Context } from '../context.js';
import { isDecided, isFromEarlierCluster, planUnclaimed } from './plan.js';
import { clusterFor, give, isTenants } from './reconciler.js';
import { isRecorded, recordOf, withState } from './record.js';
import {
  adoptOrRetainContent,
  deleteContent,
  holderOf,
  rebindContent,
  withHandleInStatus,
} from './snapshot-adoption.js';
import { asClaim, patchContent } from './snapshot-record.js';

const DISCOVERY_MILLISECONDS = 15_000;

/** Only the objects of tenants. */
export interface SnapshotCaches {
  readonly snapshots: Informer<api.Snapshot>;
  readonly contents: Informer<api.SnapshotContent>;
}

const some = (value: string | undefined): string[] => (value ? [value] : []);
const tenant = ({ metadata }: KubeObject): string[] => some(metadata.labels?.[TENANT_LABEL]);
const recipient = ({ metadata }: KubeObject): string[] => some(metadata.annotations?.[GIVE_TO_ANNOTATION]);
const content = ({ spec, status }: api.Snapshot): string[] =>
  some(status?.boundVolumeSnapshotContentName ?? spec.source.volumeSnapshotContentName);

/** Runs `work` once the host serves snapshots, which it may never do. */
export async function withSnapshotCaches(
  { host, log }: Context,
  signal: AbortSignal,
  work: (caches: SnapshotCaches) => Promise<void>,
): Promise<void> {
  while (!signal.aborted && !(await api.servesSnapshots(host).catch(() => false)))
    await sleep(DISCOVERY_MILLISECONDS, signal);
  const snapshots = new Informer(host, api.SNAPSHOTS, {
    labelSelector: TENANT_LABEL,
    indexes: { tenant, content },
    log,
  });
  const ofContents = { labelSelector: VOLUME_STATE_LABEL, indexes: { tenant, recipient }, log };
  const contents = new Informer<api.SnapshotContent>(host, api.SNAPSHOT_CONTENTS, ofContents);
  await withInformers([snapshots, contents], signal, () => work({ snapshots, contents }));
}

export function watchForContents({ caches }: Context, own: SnapshotCaches, controller: Controller): void {
  const contentOf = (snapshot: api.Snapshot): ObjectName[] => content(snapshot).map((name) => ({ name }));
  const contentsOf = (cluster: ObjectName | undefined): ObjectName[] => {
    if (!cluster) return [];
    const id = tenantId(cluster.namespace ?? '', cluster.name);
    return [
      ...namesOf([...own.contents.lookUp('tenant', id), ...own.contents.lookUp('recipient', keyOf(cluster))]),
      ...own.snapshots.lookUp('tenant', id).flatMap(contentOf),
    ];
  };
  controller
    .watch(own.contents)
    .watch(own.snapshots, contentOf)
    .watch(caches.clusters, ({ metadata }) => contentsOf(metadata))
    .watch(caches.controlPlanes, (controlPlane) => contentsOf(labelledCluster(controlPlane)));
}

/** Does for the contents of tenants' snapshots what `reconcileVolume` does for their volumes. */
export async function reconcileContent(context: Context, own: SnapshotCaches, { name }: ObjectName): Promise<Result> {
  const snapshots = own.snapshots.lookUp('content', name);
  // It is in the cache only once we have labelled it.
  const found =
    own.contents.get({ name }) ??
    (snapshots.length > 0 ? await context.host.get(api.SNAPSHOT_CONTENTS, { name }) : undefined);
  const unwanted = snapshots.filter(isToBeReclaimed);
  for (const snapshot of unwanted) await deleteSnapshot(context, snapshot, found);
  if (!found || unwanted.length > 0) return DONE;

  const snapshot = snapshots.find((one) => api.isContentOf(found, one));
  if (snapshot && (await protect(context, found, snapshot))) return DONE;
  const volume = asVolume(found);
  const [to] = volumeState(volume) ? recipient(found) : [];
  if (to) return give(context, volume, to, (cluster) => rebindContent(context, found, cluster, 'given'));
  return snapshot || isDeleting(found) ? DONE : reconcileUnbound(context, found);
}

async function reconcileUnbound(context: Context, found: api.SnapshotContent): Promise<Result> {
  const volume = asVolume(found);
  const state = volumeState(volume);
  if (state === 'Reclaimed') {
    // The snapshot controller leaves it if it saw the snapshot deleted before it saw the policy change.
    if (found.spec.deletionPolicy === 'Delete' && !(await holderOf(context, found)))
      await deleteContent(context, await withHandleInStatus(context, found), 'Delete');
    return DONE;
  }
  const cluster = state && clusterFor(context, found);
  const plan = cluster ? planUnclaimed(volume, cluster, controlPlaneOf(context.caches, cluster)) : 'leave';
  // As after a move. A manager that sees one namespace cannot know.
  const isLeftBehind = state === 'InUse' && !context.settings.namespace && !handedOverCluster(context.caches, found);
  if (plan === 'retain' || isLeftBehind) await patchContent(context, volume, withState(volume, 'Retained'));
  return cluster && (plan === 'own' || plan === 'adopted') ? rebindContent(context, found, cluster, plan) : DONE;
}

/** Returns whether there was anything to do. */
async function protect(context: Context, found: api.SnapshotContent, snapshot: api.Snapshot): Promise<boolean> {
  const [volume, claim] = [asVolume(found), asClaim(snapshot)];
  const cluster = clusterFor(context, snapshot);
  if (!cluster || isDeleting(cluster) || isDecided(volume, claim, cluster)) return false;
  // One that is synced as a custom resource has no policy on record, and deleting it would never reclaim it.
  if (!volumeState(volume) && !recordedPolicy(snapshot)) return false;
  const record = recordOf(volume, claim, cluster.metadata, 'InUse');
  if (isRecorded(volume, record) || !(await isTenants(context, snapshot))) return false;
  const controlPlane = controlPlaneOf(context.caches, cluster);
  if (isFromEarlierCluster(volume, claim, cluster, controlPlane))
    await adoptOrRetainContent(context, found, snapshot, cluster, controlPlane);
  else await patchContent(context, volume, record);
  return true;
}

async function deleteSnapshot(
  context: Context,
  snapshot: api.Snapshot,
  found: api.SnapshotContent | undefined,
): Promise<void> {
  const volume = found && api.isHeldBy(found, snapshot) ? asVolume(found) : undefined;
  const isProtected = volume && volumeState(volume) === 'InUse';
  if ((!isProtected && isDeleting(snapshot)) || !(await isTenants(context, snapshot))) return;
  // In this order, or the snapshot would come back.
  if (isProtected) await patchContent(context, volume, withState(volume, 'Reclaimed'));
  await context.host.delete(api.SNAPSHOTS, snapshot);
}
