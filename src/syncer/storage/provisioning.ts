import { isDeleting, keyOf } from '../../kube/objects.js';
import { CLAIMS, type Claim } from '../../kube/resources.js';
import { counterpart, createOnHost } from '../engine.js';
import { hostMetadata, hostName, isMirrored } from '../naming.js';
import { notAllowed, Refusal, unsupported } from '../refusal.js';
import type { Tenant } from '../tenant.js';
import { hostClaimOf, isReleased, RELEASED_ANNOTATION, tenantClaimOf } from './host-claim.js';
import { isClassAllowed, isDefaultClass, translateClaimSpec } from './translate.js';

const OWN_VOLUMES = "a nested cluster's own PersistentVolumes never reach the host. Use a StorageClass";

/** A host claim with no tenant claim that this one should have: a volume that it names or that names it, or its own from before. */
function inheritance(tenant: Tenant, { metadata, spec }: Claim): Claim | undefined {
  const isFree = (host: Claim | undefined): host is Claim =>
    !!host && !isDeleting(host) && !tenantClaimOf(tenant, host);
  const { caches, hostCaches } = tenant;
  const volume = spec?.volumeName ?? caches.volumes.lookUp('reserved', keyOf(metadata)).find(isMirrored)?.metadata.name;
  if (!volume)
    return hostCaches.claims.lookUp('origin', keyOf(metadata)).find((host) => !isReleased(host) && isFree(host));
  const [host] = hostCaches.claims.lookUp('volume', volume);
  if (!isFree(host)) return undefined;
  const holder = caches.volumes.get({ name: volume })?.spec?.claimRef;
  const isForThis =
    holder?.namespace === metadata.namespace &&
    holder?.name === metadata.name &&
    (holder.uid ?? metadata.uid) === metadata.uid;
  if (holder && !isForThis)
    throw new Refusal('Waiting', `Volume ${volume} is reserved for another claim: clear its spec.claimRef`);
  return host;
}

/** Gives a tenant's claim a claim on the host. */
export async function provision(tenant: Tenant, claim: Claim): Promise<void> {
  const { home, api, caches, hostApi, hostCaches } = tenant;
  const { metadata, spec } = claim;
  const inherited = inheritance(tenant, claim);
  if (inherited) {
    const { labels, annotations } = hostMetadata(home, metadata);
    const marks = {
      resourceVersion: inherited.metadata.resourceVersion,
      labels,
      annotations: { ...annotations, [RELEASED_ANNOTATION]: null },
    };
    hostCaches.claims.remember(await hostApi.patch(CLAIMS, inherited.metadata, { metadata: marks }));
    return;
  }
  if (spec?.volumeName) throw unsupported('spec.volumeName', OWN_VOLUMES);
  if (spec?.storageClassName === '') throw unsupported('An empty spec.storageClassName', OWN_VOLUMES);
  if (spec?.storageClassName === undefined) {
    // The controller that would do this is off in the tenant.
    const fallback = caches.classes.list().find(isDefaultClass);
    if (!fallback) throw new Refusal('Waiting', 'The claim names no StorageClass, and there is no default one');
    caches.claims.remember(await api.patch(CLAIMS, metadata, { spec: { storageClassName: fallback.metadata.name } }));
    return;
  }
  checkClass(tenant, spec.storageClassName);

  const hostSpec = translateClaimSpec(claim, (name) => {
    const source = caches.claims.get({ namespace: metadata.namespace, name });
    const host = source && hostClaimOf(tenant, source);
    if (!host) throw new Refusal('Waiting', `The claim to clone, ${name}, has no volume`);
    return host.metadata.name;
  });
  // The plain name may still be held by an earlier claim's retained or departing volume.
  const name = counterpart(tenant, hostCaches.claims, metadata)
    ? hostName(metadata, metadata.uid ?? '')
    : hostName(metadata);
  await createOnHost(tenant, hostCaches.claims, { metadata: hostMetadata(home, metadata, name), spec: hostSpec });
}

function checkClass({ settings, shared }: Tenant, name: string): void {
  if (!isClassAllowed(settings, name)) {
    throw notAllowed(`StorageClass ${name}`, 'storage.allowedClasses');
  }
  if (!shared.classes.get({ name })) {
    throw new Refusal(
      'RefusedByHost',
      `The host has no StorageClass ${name}. A class here stands for the host's of the same name`,
    );
  }
}
