import { TENANT_LABEL } from '../../../api/labels.js';
import { covers } from '../../../kube/covers.js';
import { isDeleting, type Metadata, type ObjectName } from '../../../kube/objects.js';
import { type Claim, PERSISTENT_VOLUMES, type PersistentVolume } from '../../../kube/resources.js';
import * as protocol from '../../../protocol/volumes.js';
import { isMirrored, originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import { statusWriter } from '../../tenant-writes.js';
import { isOnHost } from './binding.js';
import * as hostClaims from './host-claim.js';
import { OWN_VOLUMES } from './translate.js';

/** Shows the tenant the volumes of its claims, and carries out their reclaim policy. */
export function volumeLoop(tenant: Tenant): Loop {
  const { hostScope, api, caches, hostCaches, shared } = tenant;
  const writeStatus = statusWriter(api, caches.volumes);
  const setPhase = async (volume: PersistentVolume, phase: string): Promise<void> => {
    if (volume.status?.phase !== phase) await writeStatus(volume, { phase });
  };

  /** @param claimRef The claim that it is bound to or, with no UID, reserved for. */
  function mirrorOf(name: string, host: Claim, claimRef: Metadata | undefined): PersistentVolume | undefined {
    const volume = shared.volumes.get({ name });
    return volume && hostClaims.shownVolume(tenant, volume, claimRef, hostClaims.initialPolicy(tenant, host));
  }

  async function show(name: string, claim: Claim, host: Claim, live: PersistentVolume | undefined): Promise<void> {
    const desired = mirrorOf(name, host, claim.metadata);
    if (!desired) return;
    // The rest is the tenant's from then on, the reclaim policy above all.
    const followed = { spec: { capacity: desired.spec?.capacity, claimRef: desired.spec?.claimRef } };
    const volume = !live
      ? caches.volumes.remember(await api.create(PERSISTENT_VOLUMES, desired))
      : covers(live, followed)
        ? live
        : caches.volumes.remember(await api.patch(PERSISTENT_VOLUMES, live.metadata, followed));
    await setPhase(volume, 'Bound');
  }

  async function reclaim(volume: PersistentVolume, host: Claim | undefined): Promise<void> {
    const { namespace, name = '', uid } = volume.spec?.claimRef ?? {};
    if (uid && caches.claims.get({ namespace, name })?.metadata.uid === uid) return;
    const policy = volume.spec?.persistentVolumeReclaimPolicy;
    const exists = isOnHost(tenant, volume.metadata.name);
    const absent = `The host does not have this volume: ${OWN_VOLUMES}`;
    // The tenant made it, so its status is not ours to write.
    if (!exists && !isMirrored(volume)) throw new Refusal('NotSupported', absent);
    if (uid && policy === 'Recycle')
      return fail(volume, 'A volume cannot be recycled: set its policy to Retain or Delete');
    if (!exists && !uid) return fail(volume, absent);
    await setPhase(volume, uid ? 'Released' : 'Available');
    if (!uid || policy !== 'Delete') return;
    if (!exists) {
      if (!isDeleting(volume)) await api.delete(PERSISTENT_VOLUMES, volume);
    } else if (host && protocol.isReleased(host) && !(await hostClaims.isRetained(tenant, host))) {
      // We saw its claim deleted, and the policy has been changed to Delete since.
      await hostClaims.deleteHostClaim(tenant, host);
    }
  }

  async function fail(volume: PersistentVolume, message: string): Promise<void> {
    if (volume.status?.phase === 'Failed' && volume.status.message === message) return;
    await writeStatus(volume, { phase: 'Failed', message });
    await tenant.record(volume, { type: 'Warning', reason: 'NotSupported', message });
  }

  /** A backup must not take back a `Retain` that was set after it. */
  async function keepRetain(host: Claim, live: PersistentVolume): Promise<PersistentVolume> {
    const isDelete = live.spec?.persistentVolumeReclaimPolicy === 'Delete';
    if (!isDelete || !protocol.staysRetained(host, tenant.settings.lastRestore)) return live;
    const patch = { spec: { persistentVolumeReclaimPolicy: 'Retain' } };
    const volume = caches.volumes.remember(await api.patch(PERSISTENT_VOLUMES, live.metadata, patch));
    const message = 'Its reclaim policy was set to Retain, which the volume had before it was restored or given here';
    await tenant.record(volume, { type: 'Normal', reason: 'VolumeRetained', message });
    return volume;
  }

  /** The manager goes by this once the tenant is gone. */
  function recordPolicy(host: Claim, { spec }: PersistentVolume): Promise<Claim> {
    const policy = protocol.asReclaimPolicy(spec?.persistentVolumeReclaimPolicy) ?? null;
    return hostClaims.annotate(tenant, host, {
      [protocol.RECLAIM_POLICY_ANNOTATION]: policy,
      [protocol.POLICY_SOURCE_ANNOTATION]: tenant.settings.lastRestore ?? null,
      [protocol.GIVEN_ANNOTATION]: null,
    });
  }

  async function reconcile({ name }: ObjectName): Promise<void> {
    const cached = caches.volumes.get({ name });
    const found = hostClaims.hostClaimOfVolume(tenant, name);
    const live = found && cached ? await keepRetain(found, cached) : cached;
    // Before the rest, since the tenant can refuse the other writes.
    const host = found && live ? await recordPolicy(found, live) : found;
    const claim = host && hostClaims.tenantClaimOf(tenant, host);
    if (claim && !isDeleting(claim)) await show(name, claim, host, live);
    else if (live) await reclaim(live, host);
    else if (host && protocol.isGiven(host)) {
      const desired = mirrorOf(name, host, originOf(host)[0]);
      if (desired) caches.volumes.remember(await api.create(PERSISTENT_VOLUMES, desired));
    }
  }

  const volumeOf = ({ spec }: Claim): ObjectName[] => (spec?.volumeName ? [{ name: spec.volumeName }] : []);
  return {
    name: 'volumes',
    reconcile,
    // The claim stays Pending without its volume, and must say why.
    subject: ({ name }) => {
      const host = hostClaims.hostClaimOfVolume(tenant, name);
      return (host && hostClaims.tenantClaimOf(tenant, host)) ?? caches.volumes.get({ name });
    },
    watch: (controller) =>
      controller
        .watch(caches.volumes)
        .watch(caches.claims, (claim) =>
          [claim, ...hostCaches.claims.lookUp('uid', claim.metadata.uid ?? '')].flatMap(volumeOf),
        )
        .watch(hostCaches.claims, volumeOf)
        .watch(shared.volumes, ({ metadata }) =>
          hostCaches.claims.has('volume', metadata.name) || metadata.labels?.[TENANT_LABEL] === hostScope.id
            ? [metadata]
            : [],
        ),
  };
}
