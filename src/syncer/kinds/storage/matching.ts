import { isDeleting, prevailingDefault } from '../../../kube/objects.js';
import { claimBytes, parseQuantity } from '../../../kube/quantity.js';
import type { Claim, PersistentVolume, StorageClass } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { isDefaultClass } from '../../../kube/storage-classes.js';

// How a claim finds its volume or its class. The tenant's own PersistentVolume controller is off.

const CLASS_ANNOTATION = 'volume.beta.kubernetes.io/storage-class';

/** The old annotation comes before the field. Undefined asks for the default class, and an empty name for none. */
export const classNameOf = ({ metadata, spec }: Claim | PersistentVolume): string | undefined =>
  metadata.annotations?.[CLASS_ANNOTATION] ?? spec?.storageClassName;

export const defaultClassOf = (classes: readonly StorageClass[]): StorageClass | undefined =>
  prevailingDefault(classes.filter(isDefaultClass));

const dataSourceOf = ({ spec }: Claim): object | undefined => spec?.dataSourceRef ?? spec?.dataSource;

function isReservedFor({ spec }: PersistentVolume, { metadata }: Claim): boolean {
  const { namespace, name, uid } = spec?.claimRef ?? {};
  return namespace === metadata.namespace && name === metadata.name && (!uid || uid === metadata.uid);
}

const bytesOf = ({ spec }: PersistentVolume): number => parseQuantity(spec?.capacity?.storage ?? 0);

/** Why a volume cannot serve a claim. One that is reserved for the claim may be of any class. */
function mismatchOf(volume: PersistentVolume, claim: Claim): string | undefined {
  const [has, wants] = [volume.spec ?? {}, claim.spec ?? {}];
  const lacking = wants.accessModes?.find((mode) => !has.accessModes?.includes(mode));
  const differs = (field: string, present = '', wanted = ''): string | undefined =>
    present === wanted ? undefined : `its ${field} is "${present}", and the claim asks for "${wanted}"`;
  if (isDeleting(volume)) return 'it is being deleted';
  if (bytesOf(volume) < claimBytes(claim))
    return `it holds ${has.capacity?.storage}, and the claim asks for ${wants.resources?.requests?.storage}`;
  if (lacking) return `it lacks the access mode ${lacking}`;
  return (
    differs('volumeMode', has.volumeMode ?? 'Filesystem', wants.volumeMode ?? 'Filesystem') ??
    differs('volumeAttributesClassName', has.volumeAttributesClassName, wants.volumeAttributesClassName) ??
    (isReservedFor(volume, claim) ? undefined : differs('storageClassName', classNameOf(volume), classNameOf(claim)))
  );
}

/** Why a claim cannot have the volume that an earlier claim of its name left. */
export function mismatchOfLeftover(volume: PersistentVolume, claim: Claim): string | undefined {
  if (dataSourceOf(claim)) return 'the claim asks for the data of its source';
  if (!matches(claim.spec?.selector, volume.metadata.labels)) return "the claim's selector does not match it";
  const storageClassName = classNameOf(claim) ?? classNameOf(volume);
  return mismatchOf(volume, { ...claim, spec: { ...claim.spec, storageClassName } });
}

export type VolumeMatch =
  /** `isAsked`: the claim names the volume, or the volume the claim. */
  | { readonly outcome: 'found'; readonly volume: PersistentVolume; readonly isAsked: boolean }
  | { readonly outcome: 'mismatch'; readonly volume: PersistentVolume; readonly why: string }
  | { readonly outcome: 'reserved'; readonly volume: PersistentVolume }
  | { readonly outcome: 'missing'; readonly name: string }
  | { readonly outcome: 'none' };

/**
 * The volume that a claim names, or one that is reserved for it, or the smallest free one that fits.
 * @param isOnHost Whether the host has the volume. Those come first.
 */
export function matchVolume(
  claim: Claim,
  volumes: readonly PersistentVolume[],
  isOnHost: (volume: PersistentVolume) => boolean,
): VolumeMatch {
  const asked = (volume: PersistentVolume): VolumeMatch => {
    const why = mismatchOf(volume, claim);
    return why ? { outcome: 'mismatch', volume, why } : { outcome: 'found', volume, isAsked: true };
  };
  const name = claim.spec?.volumeName;
  if (name) {
    const volume = volumes.find(({ metadata }) => metadata.name === name);
    if (!volume) return { outcome: 'missing', name };
    return volume.spec?.claimRef && !isReservedFor(volume, claim) ? { outcome: 'reserved', volume } : asked(volume);
  }
  const bestOf = (these: readonly PersistentVolume[]): PersistentVolume | undefined =>
    these
      .filter((volume) => !mismatchOf(volume, claim))
      .sort(
        (a, b) =>
          Number(isOnHost(b)) - Number(isOnHost(a)) ||
          (a.spec?.accessModes?.length ?? 0) - (b.spec?.accessModes?.length ?? 0) ||
          bytesOf(a) - bytesOf(b) ||
          (a.metadata.name < b.metadata.name ? -1 : 1),
      )[0];

  // Kubernetes passes over a reserved volume that does not fit, and so gives an empty one to a user who wanted data.
  const reserved = volumes.filter((volume) => isReservedFor(volume, claim) && !isDeleting(volume));
  const own = bestOf(reserved) ?? reserved[0];
  if (own) return asked(own);
  // It asks for the data of its source, and not for another volume's.
  if (dataSourceOf(claim)) return { outcome: 'none' };
  const free = volumes.filter(
    ({ metadata, spec }) => !spec?.claimRef && matches(claim.spec?.selector, metadata.labels),
  );
  const volume = bestOf(free);
  return volume ? { outcome: 'found', volume, isAsked: false } : { outcome: 'none' };
}
