import { TENANT_LABEL } from '../../../api/labels.js';
import { isDeleting } from '../../../kube/objects.js';
import { type Snapshot, SNAPSHOT_CONTENTS, type SnapshotClass } from '../../../kube/snapshots.js';
import { isToBeReclaimed, VOLUME_STATE_LABEL } from '../../../protocol/volumes.js';
import { Refusal, unsupported } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { hostClaimOfVolume } from '../storage/host-claim.js';
import type { SnapshotCaches } from './caches.js';
import { hostSnapshotClassFor } from './classes.js';

/** The tenant's snapshot on the host, unless it is going. */
export function hostSnapshotOf({ hostScope }: Tenant, caches: SnapshotCaches, handle: string): Snapshot | undefined {
  const host = caches.hostSnapshots.get({ namespace: hostScope.namespace, name: handle });
  return host && !isDeleting(host) && !isToBeReclaimed(host) ? host : undefined;
}

/** For a snapshot that the tenant lacks on the host: whether the manager has its content, and will bind that again. */
export async function isComingBack(
  { hostApi, hostScope }: Tenant,
  caches: SnapshotCaches,
  handle: string,
): Promise<boolean> {
  const host = caches.hostSnapshots.get({ namespace: hostScope.namespace, name: handle });
  if (host && isToBeReclaimed(host)) return false;
  const labelSelector = { [TENANT_LABEL]: hostScope.id, [VOLUME_STATE_LABEL]: 'InUse' };
  const contents = await hostApi.list(SNAPSHOT_CONTENTS, { labelSelector });
  return contents.some((one) => one.spec.volumeSnapshotRef.name === handle && !isDeleting(one));
}

/** The host's claim and CSI driver of one of the tenant's own volumes. */
export function hostSourceOf(tenant: Tenant, volume: string): { claimName: string; driver: string } {
  const claim = hostClaimOfVolume(tenant, volume);
  const onHost = claim && tenant.shared.volumes.get({ name: volume });
  if (!claim || !onHost) throw new Refusal('Waiting', `This cluster has no volume ${volume} on the host`);
  const driver = onHost.spec?.csi?.driver;
  if (!driver) throw unsupported('spec.source', `only a CSI volume can have snapshots, and ${volume} is not one`);
  return { claimName: claim.metadata.name, driver };
}

export function hostClassOf({ settings }: Tenant, caches: SnapshotCaches, name: string, driver: string): SnapshotClass {
  const [inTenant, onHost] = [caches.classes.get({ name }), caches.hostClasses.list()];
  return hostSnapshotClassFor(name, { settings, inTenant, onHost, driver });
}
