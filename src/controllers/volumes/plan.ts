import type { Cluster } from '../../api/cluster-api.js';
import { ORIGIN_UID_ANNOTATION } from '../../api/labels.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import * as protocol from '../../protocol/volumes.js';
import { isDeleting, keyOf, type KubeObject } from '../../kube/objects.js';
import type { Claim, PersistentVolume } from '../../kube/resources.js';
import { CLUSTER_UID_ANNOTATION, HOST_CLAIM_ANNOTATION } from './record.js';

const isOf = ({ metadata }: PersistentVolume, cluster: Cluster): boolean =>
  metadata.annotations?.[CLUSTER_UID_ANNOTATION] === cluster.metadata.uid;

export const isBoundTo = ({ metadata, spec }: PersistentVolume, claim: Claim): boolean =>
  claim.spec?.volumeName === metadata.name && spec?.claimRef?.uid === claim.metadata.uid;

/** A deletion has decided on this volume. A cache that does not show that deletion yet must not undo it. */
export function isDecided(volume: PersistentVolume, claim: Claim, cluster: Cluster): boolean {
  const [recorded, present] = [volume, claim].map(({ metadata }) => metadata.annotations?.[ORIGIN_UID_ANNOTATION]);
  return (protocol.volumeState(volume) ?? 'InUse') !== 'InUse' && isOf(volume, cluster) && recorded === present;
}

const isOlder = (one: KubeObject, other: KubeObject): boolean =>
  (one.metadata.creationTimestamp ?? '') < (other.metadata.creationTimestamp ?? '');

/** Whether an earlier Cluster of the name left the volume, as a move does. Its host claim may still be there. */
export function isFromEarlierCluster(
  volume: PersistentVolume,
  claim: Claim | undefined,
  cluster: Cluster,
  controlPlane: NestedControlPlane | undefined,
): boolean {
  if (isOf(volume, cluster)) return false;
  if (!claim) return true;
  // The tenant is the same if only its Cluster object was made again.
  if (controlPlane && isOlder(controlPlane, claim)) return false;
  if (protocol.volumeState(volume)) return true;
  // Version 0.1.0 recorded nothing, and a tenant that runs may be using what it found.
  return isOlder(claim, cluster) && !controlPlane?.status?.initialization?.controlPlaneInitialized;
}

export function startsFromEarlierData(controlPlane: NestedControlPlane): boolean {
  const { spec, status } = controlPlane;
  return (
    !isDeleting(controlPlane) && !!(spec.etcd?.storage?.adoptExistingClaim || spec.restoreFrom || status?.lastRestore)
  );
}

/** What becomes of a volume with no claim, given the Cluster that has the name of its own. */
export function planUnclaimed(
  volume: PersistentVolume,
  cluster: Cluster,
  controlPlane: NestedControlPlane | undefined,
): 'own' | 'adopted' | 'retain' | 'leave' {
  const state = protocol.volumeState(volume);
  const { namespace, name = '' } = volume.spec?.claimRef ?? {};
  // With another claimRef, or none, the host's administrator has taken it over.
  const isAsLeft = keyOf({ namespace, name }) === volume.metadata.annotations?.[HOST_CLAIM_ANNOTATION];
  if (!isAsLeft || isDeleting(volume) || isDeleting(cluster) || state === 'Reclaimed') return 'leave';
  if (isOf(volume, cluster)) return state === 'InUse' ? 'own' : 'leave';
  if (controlPlane && startsFromEarlierData(controlPlane)) return 'adopted';
  return state === 'InUse' ? 'retain' : 'leave';
}

/** What is known of a tenant's wishes when its Cluster is deleted. */
export interface DeletionFacts {
  readonly retainsAll: boolean;
  /** The reclaim policies that its API shows, by volume. Undefined if it could not be read. */
  readonly policies: ReadonlyMap<string, string | undefined> | undefined;
  /** Whether a change of policy would have reached the host. */
  readonly isSynced: boolean;
  readonly lastRestore?: string;
}

/** In doubt a volume is retained. */
export function stateAfterDeletion(
  volume: PersistentVolume,
  claim: Claim | undefined,
  { retainsAll, policies, isSynced, lastRestore }: DeletionFacts,
): protocol.VolumeState {
  if (claim && protocol.isToBeReclaimed(claim)) return 'Reclaimed';
  const record = claim ?? volume;
  if (retainsAll || (!policies && !isSynced) || protocol.staysRetained(record, lastRestore)) return 'Retained';
  const policy =
    protocol.asReclaimPolicy(policies?.get(volume.metadata.name)) ??
    protocol.recordedPolicy(record) ??
    (policies && !protocol.isReleased(record) ? 'Delete' : 'Retain');
  return policy === 'Delete' && protocol.originalPolicy(volume) !== 'Retain' ? 'Reclaimed' : 'Retained';
}
