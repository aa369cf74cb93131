import { DOMAIN } from '../../api/labels.js';
import { type Claim, PERSISTENT_VOLUMES, STORAGE_CLASSES } from '../../kube/resources.js';
import { originOf, originUid } from '../naming.js';
import type { Tenant } from '../tenant.js';

/**
 * On a tenant's claim. Its deletion is the only thing that deletes a host claim, and this makes sure that we see it.
 * A claim that is merely missing, from a cache or from a restored tenant, loses nothing.
 */
export const CLAIM_FINALIZER = `${DOMAIN}/host-claim`;
/** On a host claim that is kept only because its volume's reclaim policy is Retain. */
export const RELEASED_ANNOTATION = `${DOMAIN}/released`;

export const isReleased = ({ metadata }: Claim): boolean => metadata.annotations?.[RELEASED_ANNOTATION] === 'true';

/** By UID and not by name: a retained volume keeps its host claim, and can be bound again under another name. */
export function hostClaimOf({ hostCaches }: Tenant, { metadata }: Claim): Claim | undefined {
  const claims = hostCaches.claims.lookUp('uid', metadata.uid ?? '');
  return claims.find(({ spec }) => spec?.volumeName) ?? claims[0];
}

export function tenantClaimOf({ caches }: Tenant, host: Claim): Claim | undefined {
  const [claim] = originOf(host).map((name) => caches.claims.get(name));
  return claim?.metadata.uid === originUid(host) ? claim : undefined;
}

/** Asks the API, not a cache: a policy that was changed just before the claim was deleted may not have reached one. */
export async function isRetained({ api, shared }: Tenant, host: Claim): Promise<boolean> {
  const { volumeName: name, storageClassName } = host.spec ?? {};
  if (!name) return false;
  const policy =
    (await api.get(PERSISTENT_VOLUMES, { name }))?.spec?.persistentVolumeReclaimPolicy ??
    (storageClassName ? (await api.get(STORAGE_CLASSES, { name: storageClassName }))?.reclaimPolicy : undefined) ??
    shared.volumes.get({ name })?.spec?.persistentVolumeReclaimPolicy;
  return policy === 'Retain';
}
