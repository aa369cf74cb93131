import { isDeleting, keyOf } from '../../../kube/objects.js';
import { type Claim, type PersistentVolume, PODS } from '../../../kube/resources.js';
import { GIVEN_ANNOTATION, isGiven, isReleased, RELEASED_ANNOTATION } from '../../../protocol/volumes.js';
import { counterpart } from '../../engine.js';
import { hostMetadata, originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import {
  annotate,
  deleteHostClaim,
  hostClaimOfVolume,
  shownVolume,
  tenantClaimOf,
  volumesAwaitingClaims,
} from './host-claim.js';
import { matchVolume, mismatchOfLeftover, type VolumeMatch } from './matching.js';
import { backupAnnotations, OWN_VOLUMES } from './translate.js';

export const awaitingClaim = (volume: string): Refusal =>
  new Refusal(
    'Waiting',
    `The host's claim for volume ${volume} was deleted. The data is kept, and the provider makes that claim again`,
  );

export function isOnHost(tenant: Tenant, name: string): boolean {
  return (
    !!hostClaimOfVolume(tenant, name) || volumesAwaitingClaims(tenant).some(({ metadata }) => metadata.name === name)
  );
}

/** Makes a host claim that of the tenant's claim. */
export function takeOver(tenant: Tenant, host: Claim, { metadata }: Claim): Promise<Claim> {
  const { labels, annotations } = hostMetadata(tenant.hostScope, metadata);
  const arrived = { [RELEASED_ANNOTATION]: null, [GIVEN_ANNOTATION]: null };
  return annotate(tenant, host, { ...annotations, ...arrived, ...backupAnnotations({ metadata }) }, labels);
}

/** The volumes that the tenant was given and has no PersistentVolume for yet, as it will be shown them. */
function arrivingVolumes(tenant: Tenant, listed: readonly PersistentVolume[]): PersistentVolume[] {
  const names = new Set(listed.map(({ metadata }) => metadata.name));
  return tenant.shared.volumes.lookUp('tenant', tenant.hostScope.id).flatMap((volume) => {
    const { name } = volume.metadata;
    const record = hostClaimOfVolume(tenant, name) ?? volume;
    const isArriving = !names.has(name) && isGiven(record) && isOnHost(tenant, name);
    return isArriving ? shownVolume(tenant, volume, originOf(record)[0]) : [];
  });
}

/** Among the listed volumes of the tenant, and those of its host claims that it has no PersistentVolume for. */
export function findVolume(tenant: Tenant, claim: Claim, listed: readonly PersistentVolume[]): VolumeMatch {
  const shown = [...listed, ...arrivingVolumes(tenant, listed)];
  const name = claim.spec?.volumeName;
  const isTaken = ({ metadata, spec }: PersistentVolume): boolean => {
    // The claimRef follows a moment after the host claim.
    const host = spec?.claimRef?.uid ? undefined : hostClaimOfVolume(tenant, metadata.name);
    return !!host && !!tenantClaimOf(tenant, host);
  };
  const hidden = name && !shown.some(({ metadata }) => metadata.name === name) && isOnHost(tenant, name);
  const onHost = hidden ? tenant.shared.volumes.get({ name }) : undefined;
  const volumes = onHost ? [shownVolume(tenant, onHost)] : name ? shown : shown.filter((volume) => !isTaken(volume));
  return matchVolume(claim, volumes, ({ metadata }) => isOnHost(tenant, metadata.name));
}

/** The host claim of the volume that was found, or the reason why the claim cannot have it. */
export function hostClaimFor(tenant: Tenant, match: Exclude<VolumeMatch, { outcome: 'none' }>): Claim {
  if (match.outcome === 'missing')
    throw new Refusal('NotSupported', `spec.volumeName is refused: there is no PersistentVolume ${match.name}`);
  const { name } = match.volume.metadata;
  const reserved = new Refusal('Waiting', `Volume ${name} is reserved for another claim: clear its spec.claimRef`);
  if (match.outcome === 'reserved') throw reserved;
  if (match.outcome === 'mismatch')
    throw new Refusal('VolumeMismatch', `PersistentVolume ${name} does not fit this claim: ${match.why}`);
  if (!isOnHost(tenant, name)) {
    const message = `PersistentVolume ${name} is the match for this claim, and the host does not have it: ${OWN_VOLUMES}. Delete it if the claim should get a new, empty volume`;
    throw new Refusal('NotSupported', message);
  }
  const host = hostClaimOfVolume(tenant, name);
  if (!host || isDeleting(host)) throw awaitingClaim(name);
  if (tenantClaimOf(tenant, host)) throw reserved;
  return host;
}

/** The host claim of an earlier claim of this name that vanished without being deleted, as in a restore. */
export function predecessorOf(tenant: Tenant, claim: Claim): Claim | undefined {
  const key = keyOf(claim.metadata);
  const isLeftFor = (one: Claim | PersistentVolume, volume = ''): boolean => {
    const shown = tenant.caches.volumes.get({ name: volume });
    const { namespace, name = '' } = shown?.spec?.claimRef ?? {};
    const isRedirected = !!shown && keyOf({ namespace, name }) !== key;
    return originOf(one).some((origin) => keyOf(origin) === key) && !isReleased(one) && !isRedirected;
  };
  const awaited = volumesAwaitingClaims(tenant).find((one) => isLeftFor(one, one.metadata.name));
  if (awaited) throw awaitingClaim(awaited.metadata.name);
  const host = tenant.hostCaches.claims.lookUp('origin', key).find((one) => {
    const volume = one.spec?.volumeName;
    return (
      !!volume && hostClaimOfVolume(tenant, volume) === one && isLeftFor(one, volume) && !tenantClaimOf(tenant, one)
    );
  });
  const name = host?.spec?.volumeName;
  if (!host || !name) return undefined;
  if (isDeleting(host)) throw awaitingClaim(name);
  const onHost = tenant.shared.volumes.get({ name });
  // Its loss shows once the claim has taken it over.
  if (!onHost) return host;
  const { metadata, spec } = tenant.caches.volumes.get({ name }) ?? shownVolume(tenant, onHost);
  const why = mismatchOfLeftover({ metadata, spec: { ...spec, claimRef: undefined } }, claim);
  if (!why) return host;
  const message = `Volume ${name} holds the data of an earlier claim of this name, and does not fit: ${why}. Create the claim again so that it fits, or under another name for a new volume`;
  throw new Refusal('VolumeMismatch', message);
}

/** An earlier claim of this name that never got a volume has no data to pass on, and may have asked for another kind. */
export async function deleteUnboundPredecessors(tenant: Tenant, { metadata }: Claim): Promise<void> {
  for (const host of tenant.hostCaches.claims.lookUp('origin', keyOf(metadata)))
    if (!host.spec?.volumeName && !isDeleting(host) && !tenantClaimOf(tenant, host))
      await deleteHostClaim(tenant, host);
}

/** A claim whose host claim has no volume yet can still find an existing one, and then needs no new one. */
export async function preferExisting(tenant: Tenant, claim: Claim, pending: Claim): Promise<void> {
  const match = findVolume(tenant, claim, tenant.caches.volumes.list());
  if (match.outcome === 'none') return;
  // With a pod, the host is making its volume already.
  if (match.outcome === 'found' && !match.isAsked && tenant.caches.pods.has('claims', keyOf(claim.metadata))) return;
  await deleteHostClaim(tenant, pending);
}

/** Deletes the unscheduled host pods that were made for another host claim than the present one. They are made again. */
export async function replaceWaitingPods(tenant: Tenant, claim: Claim, host: Claim): Promise<void> {
  for (const { metadata } of tenant.caches.pods.lookUp('claims', keyOf(claim.metadata))) {
    const pod = counterpart(tenant, tenant.hostCaches.pods, metadata);
    if (!pod || pod.spec?.nodeName || isDeleting(pod)) continue;
    if (!pod.spec?.volumes?.some((one) => one.persistentVolumeClaim?.claimName === host.metadata.name))
      await tenant.hostApi.delete(PODS, pod, { ifUnchanged: true });
  }
}
