import type { KubeObject } from '../kube/objects.js';
import type { PersistentVolume } from '../kube/resources.js';
import type { SnapshotContent } from '../kube/snapshots.js';
import { DOMAIN } from '../api/labels.js';

// What the manager and the syncer write on the host's claims and PersistentVolumes of a tenant's workloads.
// The syncer cannot write a PersistentVolume, so it annotates its claim, and the manager copies that to the volume.

export type ReclaimPolicy = 'Retain' | 'Delete';

/** On a claim and its volume: the reclaim policy that the tenant shows. */
export const RECLAIM_POLICY_ANNOTATION = `${DOMAIN}/reclaim-policy`;
/** On a claim and its volume: the tenant's last restore when that policy was read, by UID, or `given`. */
export const POLICY_SOURCE_ANNOTATION = `${DOMAIN}/reclaim-policy-source`;
/** On a claim and its volume: the tenant's claim was deleted, and the volume is retained. */
export const RELEASED_ANNOTATION = `${DOMAIN}/released`;
/** On a claim and its volume: it was given to this tenant, which has yet to be shown a PersistentVolume for it. */
export const GIVEN_ANNOTATION = `${DOMAIN}/given`;
/** On a claim and its volume: the StorageClass that the tenant asked for, if the host's has another name. */
export const TENANT_CLASS_ANNOTATION = `${DOMAIN}/storage-class`;
/** On a claim: delete it, and reclaim its volume. A claim that is deleted in any other way comes back. */
export const RECLAIM_ANNOTATION = `${DOMAIN}/reclaim`;
/** On a claim: the labels of the tenant's claim, as JSON. A backup selects by them while the tenant sleeps. */
export const CLAIM_LABELS_ANNOTATION = `${DOMAIN}/claim-labels`;
/** On a claim: why a backup leaves it out, `annotated` or `ephemeral`. */
export const NO_BACKUP_ANNOTATION = `${DOMAIN}/no-backup`;
/** On a claim, from the manager: no pod may start with it before this time. It lapses, in case the manager does not return. */
export const HELD_UNTIL_ANNOTATION = `${DOMAIN}/held-until`;
/** On a claim, from the manager: the pods that had started with it by this time were stopped, and may start again. */
export const PODS_STOPPED_ANNOTATION = `${DOMAIN}/pods-stopped-at`;

export const isHeld = ({ metadata }: KubeObject, now: Date): boolean =>
  Date.parse(metadata.annotations?.[HELD_UNTIL_ANNOTATION] ?? '') > now.getTime();

/** `Retained` has outlived its Cluster. `Reclaimed` is left to the policy of its class. */
export type VolumeState = 'InUse' | 'Retained' | 'Reclaimed';
export const VOLUME_STATE_LABEL = `${DOMAIN}/volume-state`;
/** On a volume: its Cluster, as `namespace/name`. */
export const VOLUME_CLUSTER_ANNOTATION = `${DOMAIN}/cluster`;
/** On a volume: its reclaim policy before the manager set `Retain`. */
export const ORIGINAL_POLICY_ANNOTATION = `${DOMAIN}/original-reclaim-policy`;
/** On a volume, from the host's administrator: the Cluster that is to have it, as `namespace/name`. */
export const GIVE_TO_ANNOTATION = `${DOMAIN}/give-to`;

const flag =
  (annotation: string) =>
  ({ metadata }: KubeObject): boolean =>
    metadata.annotations?.[annotation] === 'true';

export const isReleased = flag(RELEASED_ANNOTATION);
export const isGiven = flag(GIVEN_ANNOTATION);
export const isToBeReclaimed = flag(RECLAIM_ANNOTATION);

/** Only `Delete` deletes: no volume of a tenant can be recycled. */
export const asReclaimPolicy = (policy: string | undefined): ReclaimPolicy | undefined =>
  policy === undefined ? undefined : policy === 'Delete' ? 'Delete' : 'Retain';

export const recordedPolicy = ({ metadata }: KubeObject): ReclaimPolicy | undefined =>
  asReclaimPolicy(metadata.annotations?.[RECLAIM_POLICY_ANNOTATION]);

/** `Retain` was recorded before the tenant's present data came, so a `Delete` there may only be a backup's. */
export const staysRetained = (record: KubeObject, lastRestore = ''): boolean =>
  recordedPolicy(record) === 'Retain' &&
  (record.metadata.annotations?.[POLICY_SOURCE_ANNOTATION] ?? '') !== lastRestore;

export const volumeState = ({ metadata }: PersistentVolume): VolumeState | undefined =>
  metadata.labels?.[VOLUME_STATE_LABEL] as VolumeState | undefined;

export function originalPolicy(volume: PersistentVolume): string | undefined {
  const recorded = volume.metadata.annotations?.[ORIGINAL_POLICY_ANNOTATION];
  return (volumeState(volume) !== 'Reclaimed' && recorded) || volume.spec?.persistentVolumeReclaimPolicy;
}

/** A VolumeSnapshotContent is to its VolumeSnapshot what a volume is to its claim, so it gets the same record and decisions. */
export const asVolume = ({ apiVersion, kind, metadata, spec }: SnapshotContent): PersistentVolume => ({
  apiVersion,
  kind,
  metadata,
  spec: { persistentVolumeReclaimPolicy: spec.deletionPolicy, claimRef: spec.volumeSnapshotRef },
});
