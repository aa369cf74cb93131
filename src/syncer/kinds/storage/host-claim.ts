import { DOMAIN } from '../../../api/labels.js';
import * as protocol from '../../../protocol/volumes.js';
import type { Informer } from '../../../kube/informer.js';
import { isDeleting, type KubeObject, type Metadata } from '../../../kube/objects.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, type PersistentVolume } from '../../../kube/resources.js';
import { originOf, originUid } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { mirrorVolume } from './translate.js';

/**
 * On a tenant's claim. Its deletion is the only thing that deletes a host claim, and this makes sure that we see it.
 * A claim that is merely missing, from a cache or from a restored tenant, loses nothing.
 */
export const CLAIM_FINALIZER = `${DOMAIN}/host-claim`;

/** By UID and not by name: a retained volume keeps its host claim, and can be bound again under another name. */
export function hostClaimOf({ hostCaches }: Tenant, { metadata }: Claim): Claim | undefined {
  const claims = hostCaches.claims.lookUp('uid', metadata.uid ?? '').filter((one) => !protocol.isToBeReclaimed(one));
  const bound = claims.filter(({ spec }) => spec?.volumeName);
  return bound[0] ?? claims.find((one) => !isDeleting(one));
}

export function hostClaimOfVolume({ hostCaches }: Tenant, name: string): Claim | undefined {
  return hostCaches.claims.lookUp('volume', name).find((one) => !protocol.isToBeReclaimed(one));
}

export function tenantClaimOf({ caches }: Tenant, host: Claim): Claim | undefined {
  const [claim] = originOf(host).map((name) => caches.claims.get(name));
  return claim?.metadata.uid === originUid(host) ? claim : undefined;
}

/** The tenant's host volumes whose claims were deleted on the host. The manager makes those again. */
export function volumesAwaitingClaims({ hostScope, hostCaches, shared }: Tenant): PersistentVolume[] {
  return shared.volumes
    .lookUp('tenant', hostScope.id)
    .filter((one) => protocol.volumeState(one) === 'InUse' && !isDeleting(one))
    .filter(({ metadata }) => !hostCaches.claims.has('volume', metadata.name));
}

/** A host volume as the tenant sees it, in the class that its claim asked for. */
export function shownVolume(
  tenant: Tenant,
  volume: PersistentVolume,
  claim?: Metadata,
  reclaimPolicy?: string,
): PersistentVolume {
  const { annotations } = (hostClaimOfVolume(tenant, volume.metadata.name) ?? volume).metadata;
  const storageClassName = annotations?.[protocol.TENANT_CLASS_ANNOTATION] ?? volume.spec?.storageClassName;
  return mirrorVolume({ ...volume, spec: { ...volume.spec, storageClassName } }, claim, reclaimPolicy);
}

/** The policy of a volume that the tenant has no PersistentVolume for. */
export function initialPolicy({ caches, shared }: Tenant, host: Claim): protocol.ReclaimPolicy | undefined {
  const { volumeName: name = '', storageClassName = '' } = host.spec ?? {};
  const volume = shared.volumes.get({ name });
  const ofClass = caches.classes.get({ name: storageClassName })?.reclaimPolicy;
  return (
    protocol.recordedPolicy(host) ?? protocol.asReclaimPolicy(ofClass ?? (volume && protocol.originalPolicy(volume)))
  );
}

/** Asks the API, not a cache: a policy that was changed just before the claim was deleted may not have reached one. */
export async function isRetained(tenant: Tenant, host: Claim): Promise<boolean> {
  const name = host.spec?.volumeName;
  if (!name) return false;
  if (protocol.staysRetained(host, tenant.settings.lastRestore)) return true;
  const shown = (await tenant.api.get(PERSISTENT_VOLUMES, { name }))?.spec?.persistentVolumeReclaimPolicy;
  return (protocol.asReclaimPolicy(shown) ?? initialPolicy(tenant, host)) === 'Retain';
}

type Labels = Readonly<Record<string, string>>;
/** A value of null removes one. */
type Annotations = Readonly<Record<string, string | null>>;

/** It writes only over the version that was read. */
export async function annotateIn<T extends KubeObject>(
  { hostApi }: Tenant,
  cache: Informer<T>,
  host: T,
  annotations: Annotations,
  labels: Labels = {},
): Promise<T> {
  const { resourceVersion, annotations: present = {}, labels: presentLabels = {} } = host.metadata;
  const isDone =
    Object.entries(annotations).every(([key, value]) => (present[key] ?? null) === value) &&
    Object.entries(labels).every(([key, value]) => presentLabels[key] === value);
  if (isDone) return host;
  const patch = { metadata: { resourceVersion, annotations, labels } };
  return cache.remember(await hostApi.patch(cache.resource, host.metadata, patch));
}

export const annotate = (tenant: Tenant, host: Claim, annotations: Annotations, labels?: Labels): Promise<Claim> =>
  annotateIn(tenant, tenant.hostCaches.claims, host, annotations, labels);

/** A claim with a volume is the manager's to delete, once it has lifted that volume's protection. */
export async function deleteHostClaim(tenant: Tenant, host: Claim): Promise<void> {
  if (host.spec?.volumeName) await annotate(tenant, host, { [protocol.RECLAIM_ANNOTATION]: 'true' });
  else await tenant.hostApi.delete(CLAIMS, host, { ifUnchanged: true });
}
