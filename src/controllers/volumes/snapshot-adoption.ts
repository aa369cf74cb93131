import type { Cluster } from '../../api/cluster-api.js';
import { hashedName, tenantId } from '../../api/names.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { hasCode, isConflict } from '../../kube/errors.js';
import { isDeleting, keyOf, type Metadata } from '../../kube/objects.js';
import * as api from '../../kube/snapshots.js';
import { asVolume, GIVE_TO_ANNOTATION, volumeState } from '../../protocol/volumes.js';
import type { Context } from '../context.js';
import { isSameNamespace, warn } from './adoption.js';
import { startsFromEarlierData } from './plan.js';
import * as volumeRecord from './record.js';
import { patchContent } from './snapshot-record.js';

/** The snapshot that has a content, or is about to. From the API, since a cache has only those with a tenant's label. */
export async function holderOf({ host }: Context, content: api.SnapshotContent): Promise<api.Snapshot | undefined> {
  const holder = await host.get(api.SNAPSHOTS, content.spec.volumeSnapshotRef);
  return holder && api.isHeldBy(content, holder) ? holder : undefined;
}

/** Without this, a driver's sidecar would let it be deleted and leave the data. Its own lookup can be late, or fail. */
export async function withHandleInStatus(
  { host }: Context,
  content: api.SnapshotContent,
): Promise<api.SnapshotContent> {
  const { metadata, spec, status } = content;
  const { snapshotHandle } = spec.source;
  if (!snapshotHandle || status?.snapshotHandle) return content;
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { snapshotHandle } };
  return host.patch(api.SNAPSHOT_CONTENTS, metadata, patch, { subresource: 'status' });
}

/** Deletes a content that has no snapshot. The policy says whether its data goes too. */
export async function deleteContent(
  { host }: Context,
  { metadata }: api.SnapshotContent,
  deletionPolicy: 'Retain' | 'Delete',
): Promise<void> {
  const annotations = { [api.BEING_DELETED_ANNOTATION]: 'yes' };
  const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations }, spec: { deletionPolicy } };
  const marked = await host.patch(api.SNAPSHOT_CONTENTS, metadata, patch);
  await host.delete(api.SNAPSHOT_CONTENTS, marked, { ifUnchanged: true });
}

/** A content for the same data, reserved for a new snapshot. The snapshot controller never binds a content twice. */
export function successorOf(content: api.SnapshotContent, snapshot: Metadata, cluster: Metadata): api.SnapshotContent {
  const { namespace = '', name } = snapshot;
  const record = volumeRecord.recordOf(asVolume(content), { metadata: snapshot }, cluster, 'InUse').metadata;
  const dropped = { [GIVE_TO_ANNOTATION]: null, [api.BEING_DELETED_ANNOTATION]: null };
  // The others name the Secret that the driver needs to delete it.
  const annotations = Object.entries({ ...content.metadata.annotations, ...record.annotations, ...dropped });
  return {
    metadata: {
      name: hashedName(name, [content.metadata.uid ?? '']),
      // The snapshot controller adds it only after the binding, and without it a deletion never reaches the driver.
      finalizers: [api.CONTENT_FINALIZER],
      labels: { ...content.metadata.labels, ...record.labels },
      annotations: Object.fromEntries(annotations.flatMap(([key, value]) => (value === null ? [] : [[key, value]]))),
    },
    spec: {
      ...content.spec,
      deletionPolicy: 'Retain',
      source: { snapshotHandle: api.snapshotHandleOf(content) },
      volumeSnapshotRef: { namespace, name },
    },
  };
}

/** Gives a content that has no snapshot one in a Cluster's workload namespace, under the name that is its handle there. */
export async function rebindContent(
  context: Context,
  content: api.SnapshotContent,
  cluster: Cluster,
  origin: volumeRecord.VolumeOrigin,
): Promise<Result> {
  const { host } = context;
  const [volume, reference, key] = [asVolume(content), content.spec.volumeSnapshotRef, keyOf(cluster.metadata)];
  if (await holderOf(context, content)) {
    if (origin !== 'given') return DONE;
    return warn(
      context,
      volume,
      `It cannot be given to Cluster ${key} while VolumeSnapshot ${keyOf(reference)} exists`,
    );
  }
  // We may have let it go a moment ago. The change that the cache has yet to show brings us back.
  const live = await host.get(api.SNAPSHOT_CONTENTS, content.metadata);
  if (live?.metadata.resourceVersion !== content.metadata.resourceVersion) return DONE;
  if (origin === 'adopted' && !(await isSameNamespace(context, volume, cluster))) {
    const message = `It is from an earlier namespace of the same name, so Cluster ${key} does not get it unless it is given: set the annotation ${GIVE_TO_ANNOTATION}`;
    await warn(context, volume, message);
    await patchContent(context, volume, volumeRecord.withState(volume, 'Retained'));
    return DONE;
  }
  if (!api.snapshotHandleOf(content)) {
    // It was never taken, so it has no data to come back to.
    await patchContent(context, volume, volumeRecord.withState(volume, 'Reclaimed'));
    return DONE;
  }

  const id = tenantId(cluster.metadata.namespace ?? '', cluster.metadata.name);
  const namespace = (await volumeRecord.workloadNamespaces(context, id)).find((one) => !isDeleting(one))?.metadata.name;
  if (!namespace) return retryAfter(2000);
  const { metadata } = volumeRecord.claimFor(volume, { namespace, name: reference.name }, id, origin);
  const isSuccessor = origin === 'own' && !reference.uid && reference.namespace === namespace;
  // A conflict here is with the driver's sidecar, and no refusal.
  if (isSuccessor) await withHandleInStatus(context, content);
  try {
    if (isSuccessor) {
      const source = { volumeSnapshotContentName: content.metadata.name };
      await host.create(api.SNAPSHOTS, { metadata, spec: { source } });
      return DONE;
    }
    await host
      .create(api.SNAPSHOT_CONTENTS, successorOf(content, metadata, cluster.metadata))
      .catch((error: unknown) => {
        if (!isConflict(error)) throw error;
      });
  } catch (error) {
    if (!hasCode(error, 400, 403, 409, 422)) throw error;
    return warn(context, volume, `The host refuses to bind it again: ${error.message}`);
  }
  await deleteContent(context, content, 'Retain');
  return DONE;
}

/** A new Cluster finds the host snapshot of an earlier one of its name, and keeps it only if it starts from earlier data. */
export async function adoptOrRetainContent(
  context: Context,
  content: api.SnapshotContent,
  snapshot: api.Snapshot,
  cluster: Cluster,
  controlPlane: NestedControlPlane | undefined,
): Promise<void> {
  const { host } = context;
  const [volume, { metadata }] = [asVolume(content), snapshot];
  // First, so that nothing which follows can lose it. The write brings us back.
  if (volumeState(volume) !== 'Retained')
    return patchContent(context, volume, volumeRecord.leftBehind(volume, { metadata }, cluster.metadata));
  if (!controlPlane) return;
  if (startsFromEarlierData(controlPlane) && (await isSameNamespace(context, volume, cluster))) {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations: volumeRecord.ADOPTED } };
    const adopted = { metadata: (await host.patch(api.SNAPSHOTS, metadata, patch)).metadata };
    return patchContent(context, volume, volumeRecord.recordOf(volume, adopted, cluster.metadata, 'InUse'));
  }
  if (!isDeleting(snapshot) && content.spec.deletionPolicy === 'Retain') await host.delete(api.SNAPSHOTS, snapshot);
}
