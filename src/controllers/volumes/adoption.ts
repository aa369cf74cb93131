import type { Cluster } from '../../api/cluster-api.js';
import { hashedName, tenantId } from '../../api/names.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { hasCode } from '../../kube/errors.js';
import { isDeleting, keyOf } from '../../kube/objects.js';
import { type Claim, CLAIMS, NAMESPACES, type PersistentVolume } from '../../kube/resources.js';
import { GIVE_TO_ANNOTATION, volumeState } from '../../protocol/volumes.js';
import type { Context } from '../context.js';
import { patchIfUnchanged } from '../owned.js';
import { startsFromEarlierData } from './plan.js';
import * as volumeRecord from './record.js';

// For a namespace to be made, or a claim that we do not cache to go.
const WAIT = retryAfter(2000);

export async function warn(context: Context, volume: PersistentVolume, message: string): Promise<Result> {
  await context.record(volume, { type: 'Warning', reason: 'FailedBinding', message });
  return retryAfter(30_000);
}

/** A namespace that was deleted and made again may be another team's. */
export async function isSameNamespace(
  { host }: Context,
  volume: PersistentVolume,
  { metadata }: Cluster,
): Promise<boolean> {
  const made = (await host.get(NAMESPACES, { name: metadata.namespace ?? '' }))?.metadata.creationTimestamp;
  return !!made && made <= (volume.metadata.annotations?.[volumeRecord.CLUSTER_CREATED_ANNOTATION] ?? '');
}

/** Gives a volume that has no claim one in a Cluster's workload namespace. */
export async function rebind(
  context: Context,
  volume: PersistentVolume,
  cluster: Cluster,
  origin: volumeRecord.VolumeOrigin,
): Promise<Result> {
  const { host, caches } = context;
  const { name: volumeName } = volume.metadata;
  const reference = volume.spec?.claimRef;
  const holder = reference?.name
    ? await host.get(CLAIMS, { namespace: reference.namespace, name: reference.name })
    : undefined;
  const isHeld = reference?.uid ? holder?.metadata.uid === reference.uid : holder?.spec?.volumeName === volumeName;
  if (holder && isHeld) {
    if (origin !== 'given') return DONE;
    const message = `This volume cannot be given to Cluster ${keyOf(cluster.metadata)} while PersistentVolumeClaim ${keyOf(holder.metadata)} exists`;
    return warn(context, volume, message);
  }

  if (origin === 'adopted' && !(await isSameNamespace(context, volume, cluster))) {
    const message = `This volume is from an earlier namespace of the same name, so Cluster ${keyOf(cluster.metadata)} does not get it unless it is given: set the annotation ${GIVE_TO_ANNOTATION}`;
    await warn(context, volume, message);
    return DONE;
  }

  const id = tenantId(cluster.metadata.namespace ?? '', cluster.metadata.name);
  const namespace = (await volumeRecord.workloadNamespaces(context, id)).find((one) => !isDeleting(one))?.metadata.name;
  if (!namespace) return WAIT;
  // The old name where it is free: a pod that waits on the host refers to it.
  const mayKeepName = reference?.namespace === namespace && (!holder || holder.spec?.volumeName === volumeName);
  const name = (mayKeepName && reference.name) || hashedName(volumeName, [volumeName, volume.metadata.uid ?? '']);
  const claim = volumeRecord.claimFor(volume, { namespace, name }, id, origin);
  const isReserved = origin === 'own' && !reference?.uid && mayKeepName;
  if (!isReserved)
    await volumeRecord.patchVolume(context, volume, volumeRecord.reservationFor(volume, claim, cluster.metadata));
  if (mayKeepName && holder) return DONE;
  try {
    caches.workloadClaims.remember(await host.create(CLAIMS, claim));
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    return warn(context, volume, `The host refuses a claim for this volume: ${error.message}`);
  }
  const message = `Created PersistentVolumeClaim ${keyOf(claim.metadata)} to bind this volume for Cluster ${keyOf(cluster.metadata)}`;
  await context.record(volume, { type: 'Normal', reason: 'ClaimCreated', message });
  return DONE;
}

/**
 * A new Cluster finds the host claim of an earlier one of its name. It adopts the volume if it starts from earlier data.
 * Otherwise the volume is retained, and the claim is deleted so that the new tenant cannot come by it.
 */
export async function adoptOrRetain(
  context: Context,
  volume: PersistentVolume,
  claim: Claim,
  cluster: Cluster,
  controlPlane: NestedControlPlane | undefined,
): Promise<void> {
  const { host, caches } = context;
  // First, so that nothing which follows can lose it. The write brings us back.
  if (volumeState(volume) !== 'Retained')
    return volumeRecord.patchVolume(context, volume, volumeRecord.leftBehind(volume, claim, cluster.metadata));
  if (!controlPlane) return;
  if (startsFromEarlierData(controlPlane) && (await isSameNamespace(context, volume, cluster))) {
    // In place, since a pod may still be using the claim.
    const metadata = { annotations: volumeRecord.ADOPTED };
    const adopted = await patchIfUnchanged(context, caches.workloadClaims, claim, { metadata });
    return volumeRecord.patchVolume(context, volume, volumeRecord.recordOf(volume, adopted, cluster.metadata, 'InUse'));
  }
  if (isDeleting(claim)) return;
  await host.delete(CLAIMS, claim);
  const message = `This volume is from an earlier Cluster ${keyOf(cluster.metadata)}, and is kept from the new one. To give it to a Cluster, set the annotation ${GIVE_TO_ANNOTATION}`;
  await context.record(volume, { type: 'Normal', reason: 'VolumeRetained', message });
}
