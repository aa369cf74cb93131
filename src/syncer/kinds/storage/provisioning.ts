import type { ObjectName } from '../../../kube/objects.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES } from '../../../kube/resources.js';
import { RECLAIM_POLICY_ANNOTATION, TENANT_CLASS_ANNOTATION } from '../../../protocol/volumes.js';
import { counterpart, createOnHost } from '../../engine.js';
import { hostMetadata, hostName, mergeMetadata } from '../../naming.js';
import { Refusal, unsupported } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { restoreSource } from '../snapshots/restore.js';
import * as binding from './binding.js';
import { hostClaimOf } from './host-claim.js';
import { hostClassFor } from './host-class.js';
import { classNameOf, defaultClassOf } from './matching.js';
import { mappedClassName, OWN_VOLUMES, supportedSourceOf, translateClaimSpec } from './translate.js';

/** Gives a tenant's claim a claim on the host: that of an existing volume, or else a new one. */
export async function provision(tenant: Tenant, claim: Claim): Promise<void> {
  const { api, caches, hostCaches } = tenant;
  const { metadata } = claim;
  const existing = (volumes = caches.volumes.list()): Claim | undefined => {
    const match = binding.findVolume(tenant, claim, volumes);
    const isOpen = match.outcome === 'none' || (match.outcome === 'found' && !match.isAsked);
    const predecessor = isOpen ? binding.predecessorOf(tenant, claim) : undefined;
    return predecessor ?? (match.outcome === 'none' ? undefined : binding.hostClaimFor(tenant, match));
  };
  await binding.deleteUnboundPredecessors(tenant, claim);
  const cached = existing();
  if (cached) {
    await binding.takeOver(tenant, cached, claim);
    return;
  }

  const className = classNameOf(claim);
  if (className === undefined) {
    const fallback = defaultClassOf(caches.classes.list());
    if (!fallback)
      throw new Refusal(
        'Waiting',
        'The claim names no StorageClass, and there is no default one. Create the claim again with spec.storageClassName, or make a class the default',
      );
    caches.claims.remember(await api.patch(CLAIMS, metadata, { spec: { storageClassName: fallback.metadata.name } }));
    return;
  }
  const desired = newHostClaim(tenant, claim, className);
  // The cache may lack a volume that was made or freed just before the claim.
  const latest = existing(await api.list(PERSISTENT_VOLUMES));
  await (latest ? binding.takeOver(tenant, latest, claim) : createOnHost(tenant, hostCaches.claims, desired));
  const used = desired.spec?.storageClassName;
  if (latest || used === (mappedClassName(tenant.settings, className) ?? className)) return;
  const message = `The host has no StorageClass ${className}, so its class ${used} makes this volume, with its own parameters. To choose another, set the NestedCluster's spec.storage.classes`;
  await tenant.record(claim, { type: 'Normal', reason: 'StorageClassMapped', message });
}

function newHostClaim(tenant: Tenant, claim: Claim, className: string): Claim {
  const { hostScope, settings, caches, hostCaches, shared } = tenant;
  const { metadata, spec } = claim;
  if (spec?.selector)
    throw unsupported('spec.selector', `no Available PersistentVolume matches it, and ${OWN_VOLUMES}`);
  if (className === '')
    throw unsupported('An empty spec.storageClassName', `no Available PersistentVolume fits, and ${OWN_VOLUMES}`);
  const inTenant = caches.classes.get({ name: className });
  const source = supportedSourceOf(claim);
  const findSource = source?.kind === 'VolumeSnapshot' ? restoreSource : cloneSource;
  const { name: sourceName = '', driver } = source
    ? findSource(tenant, { namespace: metadata.namespace, name: source.name })
    : {};
  const chosen = hostClassFor(className, { settings, inTenant, onHost: shared.classes.list(), driver });
  // Other provisioners may ignore the source, and make an empty volume.
  if (driver !== undefined && chosen.provisioner !== driver)
    throw unsupported(
      'spec.dataSource',
      `only a StorageClass of the driver ${driver} can read it, and ${className} is not one`,
    );
  const hostClass = chosen.metadata.name;
  const hostSpec = translateClaimSpec(claim, () => sourceName);
  // The plain name may still be held by an earlier claim's retained or departing volume.
  const name = counterpart(tenant, hostCaches.claims, metadata)
    ? hostName(metadata, metadata.uid ?? '')
    : hostName(metadata);
  const annotations = {
    ...(inTenant?.reclaimPolicy && { [RECLAIM_POLICY_ANNOTATION]: inTenant.reclaimPolicy }),
    ...(hostClass !== className && { [TENANT_CLASS_ANNOTATION]: className }),
  };
  return {
    metadata: mergeMetadata(hostMetadata(hostScope, metadata, name), { annotations }),
    spec: { ...hostSpec, storageClassName: hostClass },
  };
}

function cloneSource(tenant: Tenant, { namespace, name }: ObjectName): { name: string; driver: string } {
  const source = tenant.caches.claims.get({ namespace, name });
  const host = source && hostClaimOf(tenant, source);
  const volume = tenant.shared.volumes.get({ name: host?.spec?.volumeName ?? '' });
  if (!host || !volume)
    throw new Refusal('Waiting', `The claim to clone, ${name}, has no volume. Check that it exists and is Bound`);
  if (!volume.spec?.csi) throw unsupported('spec.dataSource', `only a CSI volume can be cloned, and ${name} has none`);
  return { name: host.metadata.name, driver: volume.spec.csi.driver };
}
