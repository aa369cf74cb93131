import { DONE, type Result } from '../../kube/controller.js';
import { covers } from '../../kube/covers.js';
import { hasCode } from '../../kube/errors.js';
import { isDeleting, type ObjectName } from '../../kube/objects.js';
import { CLAIMS, type Claim, PERSISTENT_VOLUMES, type PersistentVolume } from '../../kube/resources.js';
import { isMirrored } from '../naming.js';
import { statusWriter } from '../status-writer.js';
import type { Loop, Tenant } from '../tenant.js';
import { isReleased, isRetained, tenantClaimOf } from './host-claim.js';
import { mirrorVolume } from './translate.js';

/** Shows the tenant the volumes of its claims, and carries out their reclaim policy. */
export function volumeLoop(tenant: Tenant): Loop {
  const { api, caches, hostApi, hostCaches, shared } = tenant;
  const writeStatus = statusWriter(api, caches.volumes);
  const setPhase = async (volume: PersistentVolume, phase: string): Promise<void> => {
    if (volume.status?.phase !== phase) await writeStatus(volume, { phase });
  };

  /** The claim stays Pending without it, and must say why. */
  async function create(volume: PersistentVolume, claim: Claim): Promise<PersistentVolume> {
    try {
      return await api.create(PERSISTENT_VOLUMES, volume);
    } catch (error) {
      if (hasCode(error, 400, 403, 422))
        await tenant.record(claim, { type: 'Warning', reason: 'Waiting', message: error.message });
      throw error;
    }
  }

  async function show(name: string, claim: Claim, live: PersistentVolume | undefined): Promise<void> {
    const host = shared.volumes.get({ name });
    if (!host) return;
    const policy = caches.classes.get({ name: claim.spec?.storageClassName ?? '' })?.reclaimPolicy;
    const wanted = mirrorVolume(host, claim, policy);
    // The rest is the tenant's from then on, the reclaim policy above all.
    const followed = { spec: { capacity: wanted.spec?.capacity, claimRef: wanted.spec?.claimRef } };
    const volume = !live
      ? caches.volumes.remember(await create(wanted, claim))
      : covers(live, followed)
        ? live
        : caches.volumes.remember(await api.patch(PERSISTENT_VOLUMES, live.metadata, followed));
    await setPhase(volume, 'Bound');
  }

  async function reclaim(volume: PersistentVolume, host: Claim | undefined): Promise<void> {
    const { namespace, name = '', uid } = volume.spec?.claimRef ?? {};
    if (uid && caches.claims.get({ namespace, name })?.metadata.uid === uid) return;
    await setPhase(volume, uid ? 'Released' : 'Available');
    if (!uid || volume.spec?.persistentVolumeReclaimPolicy === 'Retain') return;
    if (!host || isDeleting(host)) {
      if (!isDeleting(volume)) await api.delete(PERSISTENT_VOLUMES, volume);
    } else if (isReleased(host) && !(await isRetained(tenant, host))) {
      // We saw its claim deleted, and the policy has been changed to Delete since.
      await hostApi.delete(CLAIMS, host, { ifUnchanged: true });
    }
  }

  async function reconcile({ name }: ObjectName): Promise<Result> {
    const live = caches.volumes.get({ name });
    if (live && !isMirrored(live)) return DONE;
    const [host] = hostCaches.claims.lookUp('volume', name);
    const claim = host && tenantClaimOf(tenant, host);
    if (claim && !isDeleting(claim)) await show(name, claim, live);
    else if (live) await reclaim(live, host);
    return DONE;
  }

  const volumeOf = ({ spec }: Claim): ObjectName[] => (spec?.volumeName ? [{ name: spec.volumeName }] : []);
  return {
    name: 'volumes',
    reconcile,
    watch: (controller) =>
      controller
        .watch(caches.volumes)
        .watch(caches.claims, (claim) =>
          [claim, ...hostCaches.claims.lookUp('uid', claim.metadata.uid ?? '')].flatMap(volumeOf),
        )
        .watch(hostCaches.claims, volumeOf)
        .watch(shared.volumes, ({ metadata }) => (hostCaches.claims.has('volume', metadata.name) ? [metadata] : [])),
  };
}
