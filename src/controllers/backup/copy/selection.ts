import { type BackupVolumes, MOST_VOLUMES, type VolumeCopy } from '../../../api/backup-volumes.js';
import { BACKUP_ANNOTATION, ORIGIN_ANNOTATION, ORIGIN_UID_ANNOTATION } from '../../../api/labels.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { Claim, PersistentVolume } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import * as protocol from '../../../protocol/volumes.js';

// Which volumes a backup takes. It goes by the host's claims, so that a sleeping tenant need not wake.

function whyLeftOut(claim: Claim, { exclude, includeAnnotated }: BackupVolumes): string | undefined {
  const mark = claim.metadata.annotations?.[protocol.NO_BACKUP_ANNOTATION];
  if (mark === 'ephemeral') return 'It is an ephemeral volume, which goes with its pod';
  if (mark && !includeAnnotated) return `Its claim has the annotation ${BACKUP_ANNOTATION}=false`;
  // A claim whose labels are not known is taken.
  const labels = jsonAnnotation(claim, protocol.CLAIM_LABELS_ANNOTATION) as Record<string, string> | undefined;
  return exclude && labels && matches(exclude, labels) ? 'Its claim matches spec.volumes.exclude' : undefined;
}

const originOf = ({ metadata }: KubeObject): string => metadata.annotations?.[ORIGIN_ANNOTATION] ?? metadata.name;

function entryOf(claim: Claim, settings: BackupVolumes): VolumeCopy {
  const { metadata, spec = {}, status } = claim;
  const named = { claim: originOf(claim), volume: spec.volumeName ?? '' };
  const message = whyLeftOut(claim, settings);
  if (message) return { ...named, phase: 'Skipped', message };
  return {
    ...named,
    phase: 'Pending',
    claimUID: metadata.annotations?.[ORIGIN_UID_ANNOTATION],
    released: protocol.isReleased(claim) || undefined,
    reclaimPolicy: protocol.recordedPolicy(claim),
    size: spec.resources?.requests?.storage,
    capacity: status?.capacity?.storage,
    accessModes: spec.accessModes,
    volumeMode: spec.volumeMode,
    storageClassName: metadata.annotations?.[protocol.TENANT_CLASS_ANNOTATION] ?? (spec.storageClassName || undefined),
    hostClassName: spec.storageClassName || undefined,
  };
}

/** @param volumes The host's volumes with the tenant's label. One in use may be waiting for its claim to be made again. */
export function selectVolumes(
  claims: readonly Claim[],
  volumes: readonly PersistentVolume[],
  settings: BackupVolumes = {},
): VolumeCopy[] {
  if (settings.enabled === false) return [];
  const claimed = new Set(claims.map(({ spec }) => spec?.volumeName));
  const unclaimed = volumes
    .filter((one) => protocol.volumeState(one) === 'InUse' && !claimed.has(one.metadata.name))
    .map((one): VolumeCopy => {
      const message = 'Its claim on the host was deleted, and has not been made again yet';
      return { claim: originOf(one), volume: one.metadata.name, phase: 'Failed', message };
    });
  const bound = claims.filter((one) => one.spec?.volumeName && !protocol.isToBeReclaimed(one));
  const all = [...bound.map((claim) => entryOf(claim, settings)), ...unclaimed].sort(
    (a, b) => Number(a.phase === 'Skipped') - Number(b.phase === 'Skipped') || (a.claim < b.claim ? -1 : 1),
  );
  const [first, ...others] = all.slice(MOST_VOLUMES).filter(({ phase }) => phase !== 'Skipped');
  const message = `A backup takes at most ${MOST_VOLUMES} volumes, so it lacks this one and ${others.length} more: divide the claims among several backups with spec.volumes.exclude`;
  return [...all.slice(0, MOST_VOLUMES), ...(first ? [{ ...first, phase: 'Failed' as const, message }] : [])];
}
