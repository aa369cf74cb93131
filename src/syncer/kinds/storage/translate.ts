import { BACKUP_ANNOTATION, DOMAIN, MIRRORED_LABEL } from '../../../api/labels.js';
import { isListed } from '../../../isolation/patterns.js';
import { canonicalJson } from '../../../kube/digest.js';
import { controllerOf, type Metadata } from '../../../kube/objects.js';
import type { Claim, PersistentVolume, StorageClass } from '../../../kube/resources.js';
import { SNAPSHOT_GROUP } from '../../../kube/snapshots.js';
import { DEFAULT_CLASS } from '../../../kube/storage-classes.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { CLAIM_LABELS_ANNOTATION, NO_BACKUP_ANNOTATION, originalPolicy } from '../../../protocol/volumes.js';
import { allowOnly, unsupported } from '../../refusal.js';
import { mirrored } from '../classes/translate.js';

export const OWN_VOLUMES =
  "a PersistentVolume that is made in a nested cluster never reaches the host. Use a StorageClass, or ask the host's administrator for a volume";

export const isClassAllowed = ({ allowedClasses }: TenantSettings, name: string): boolean =>
  isListed(name, allowedClasses ?? ['*']);

/** The host's class that the NestedCluster maps a name to, if it does. */
export const mappedClassName = ({ storageClasses = {} }: TenantSettings, name: string): string | undefined =>
  Object.hasOwn(storageClasses, name) ? storageClasses[name] : undefined;

/** What a new volume is filled from, in its claim's namespace. */
export interface DataSource {
  readonly apiGroup?: string;
  readonly kind: 'PersistentVolumeClaim' | 'VolumeSnapshot';
  readonly name: string;
}

export function supportedSourceOf({ metadata, spec = {} }: Claim): DataSource | undefined {
  const source: { kind: string; name: string; apiGroup?: string; namespace?: string } | undefined =
    spec.dataSourceRef ?? spec.dataSource;
  if (!source) return undefined;
  const { apiGroup, kind, name, namespace } = source;
  if (!namespace || namespace === metadata.namespace) {
    if (kind === 'PersistentVolumeClaim' && !apiGroup) return { kind, name };
    if (kind === 'VolumeSnapshot' && apiGroup === SNAPSHOT_GROUP) return { apiGroup, kind, name };
  }
  throw unsupported('spec.dataSource', 'it must be a claim or a VolumeSnapshot of the same namespace');
}

/** @param hostSource The host's name for the claim's data source. */
export function translateClaimSpec(claim: Claim, hostSource: (source: DataSource) => string): Claim['spec'] {
  const source = supportedSourceOf(claim);
  return {
    ...allowOnly(
      'spec',
      claim.spec ?? {},
      ['accessModes', 'resources', 'storageClassName', 'volumeMode'],
      ['dataSource', 'dataSourceRef'],
    ),
    dataSource: source && { ...source, name: hostSource(source) },
  };
}

// Labels have no limit of their own, and an object's annotations must stay below 256 KiB.
const LONGEST_LABELS = 65_536;

/** What a backup needs to know of a claim, as annotations of its host claim. Null removes one. */
export function backupAnnotations(claim: Claim): Record<string, string | null> {
  const { labels = {}, annotations = {} } = claim.metadata;
  const isAnnotated = annotations[BACKUP_ANNOTATION]?.trim().toLowerCase() === 'false';
  // Such a claim goes with its pod, and a restore replaces every pod.
  const isEphemeral = controllerOf(claim)?.kind === 'Pod';
  const text = canonicalJson(labels);
  return {
    [CLAIM_LABELS_ANNOTATION]: text.length <= LONGEST_LABELS ? text : null,
    [NO_BACKUP_ANNOTATION]: isEphemeral ? 'ephemeral' : isAnnotated ? 'annotated' : null,
  };
}

// Those that a resizer or the kubelet sets. Any other belongs to whoever wrote it.
const HOST_CONDITIONS = new Set([
  'Resizing',
  'FileSystemResizePending',
  'ControllerResizeError',
  'NodeResizeError',
  'ModifyingVolume',
  'ModifyVolumeError',
]);

export function claimStatusFromHost({ status = {} }: Claim, claim: Claim): Claim['status'] {
  const { phase, accessModes, capacity, allocatedResources, allocatedResourceStatuses } = status;
  const merged = [
    ...(claim.status?.conditions ?? []).filter(({ type }) => !HOST_CONDITIONS.has(type)),
    ...(status.conditions ?? []).filter(({ type }) => HOST_CONDITIONS.has(type)),
  ];
  const conditions = merged.length > 0 ? merged : undefined;
  return { phase, accessModes, capacity, conditions, allocatedResources, allocatedResourceStatuses };
}

/** A host volume as the tenant sees it. Its source is left out, since that would reveal the host's disks and Secrets. */
export function mirrorVolume(host: PersistentVolume, claim?: Metadata, reclaimPolicy?: string): PersistentVolume {
  const {
    metadata: { name },
    spec = {},
  } = host;
  return {
    metadata: { name, labels: { [MIRRORED_LABEL]: 'true' } },
    spec: {
      capacity: spec.capacity,
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      nodeAffinity: spec.nodeAffinity,
      storageClassName: spec.storageClassName,
      persistentVolumeReclaimPolicy: reclaimPolicy ?? originalPolicy(host),
      claimRef: claim && {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        namespace: claim.namespace,
        name: claim.name,
        uid: claim.uid,
      },
      csi: { driver: spec.csi?.driver ?? DOMAIN, volumeHandle: name, fsType: spec.csi?.fsType },
    },
  };
}

/** Its parameters are left out for the same reason. */
export function mirrorClass(host: StorageClass, isDefault: boolean): StorageClass {
  const { provisioner, reclaimPolicy, volumeBindingMode, allowVolumeExpansion, allowedTopologies } = host;
  const settings = { provisioner, reclaimPolicy, volumeBindingMode, allowVolumeExpansion, allowedTopologies };
  return mirrored(host, settings, isDefault ? { [DEFAULT_CLASS]: 'true' } : {});
}
