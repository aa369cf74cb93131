import { isDeleting, namesOf } from '../../kube/objects.js';
import { claimBytes } from '../../kube/quantity.js';
import { CLAIMS, type Claim } from '../../kube/resources.js';
import { reconcilerOf } from '../engine.js';
import { finalizerSetter } from '../finalizer.js';
import { originOf } from '../naming.js';
import { onHost, Refusal, unsupported } from '../refusal.js';
import { statusWriter } from '../status-writer.js';
import type { Loop, Tenant } from '../tenant.js';
import { CLAIM_FINALIZER, hostClaimOf, isReleased, isRetained, RELEASED_ANNOTATION } from './host-claim.js';
import { provision } from './provisioning.js';
import { claimStatusFromHost } from './translate.js';

const BIND_COMPLETED = 'pv.kubernetes.io/bind-completed';

export function claimLoop(tenant: Tenant): Loop {
  const { api, caches, hostApi, hostCaches } = tenant;
  const writeStatus = statusWriter(api, caches.claims);
  const setHeld = finalizerSetter(api, caches.claims, CLAIM_FINALIZER);

  async function tenantOnly(claim: Claim): Promise<void> {
    if (isDeleting(claim)) {
      await setHeld(claim, false);
      return;
    }
    const volume = claim.spec?.volumeName;
    const wasBound = volume && (claim.status?.phase === 'Bound' || claim.status?.phase === 'Lost');
    if (!wasBound) return provision(tenant, await setHeld(claim, true));
    // A new, empty volume in its place would hide the loss.
    await writeStatus(claim, { ...claim.status, phase: 'Lost' });
    throw new Refusal('RefusedByHost', `The claim for volume ${volume} was deleted on the host`);
  }

  async function release(claim: Claim, host: Claim): Promise<void> {
    // The tenant's own finalizer stays until no pod uses the claim.
    if (claim.metadata.finalizers?.some((one) => one !== CLAIM_FINALIZER)) return;
    if (!(await isRetained(tenant, host))) {
      if (!isDeleting(host)) await hostApi.delete(CLAIMS, host);
    } else if (!isReleased(host)) {
      const patch = { metadata: { annotations: { [RELEASED_ANNOTATION]: 'true' } } };
      hostCaches.claims.remember(await hostApi.patch(CLAIMS, host.metadata, patch));
    }
    await setHeld(claim, false);
  }

  async function both(cached: Claim, host: Claim): Promise<void> {
    if (isDeleting(cached)) return release(cached, host);
    let claim = await setHeld(cached, true);
    const volumeName = host.spec?.volumeName;
    if (!volumeName || host.status?.phase === 'Pending') return;
    // It shows as Bound only once its volume can be looked up.
    if (caches.volumes.get({ name: volumeName })?.spec?.claimRef?.uid !== claim.metadata.uid) return;
    if (!claim.spec?.volumeName || !claim.metadata.annotations?.[BIND_COMPLETED]) {
      const metadata = { resourceVersion: claim.metadata.resourceVersion, annotations: { [BIND_COMPLETED]: 'yes' } };
      claim = caches.claims.remember(await api.patch(CLAIMS, claim.metadata, { metadata, spec: { volumeName } }));
    }
    await writeStatus(claim, claimStatusFromHost(host));
    if (claimBytes(claim) > claimBytes(host)) {
      const growth = { spec: { resources: { requests: claim.spec?.resources?.requests } } };
      hostCaches.claims.remember(await onHost(hostApi.patch(CLAIMS, host.metadata, growth)));
    }
    if (claim.spec?.volumeAttributesClassName) throw unsupported('spec.volumeAttributesClassName');
  }

  const unbound = (): Claim[] => caches.claims.list().filter(({ status }) => status?.phase !== 'Bound');
  return {
    name: 'claims',
    reconcile: reconcilerOf<Claim>(tenant, {
      inTenant: (name) => caches.claims.get(name),
      onHost: (_name, claim) => claim && hostClaimOf(tenant, claim),
      tenantOnly,
      both,
    }),
    onSettings: () => namesOf(unbound()),
    watch: (controller) =>
      controller
        .watch(caches.claims)
        .watch(hostCaches.claims, originOf)
        .watchGroups(caches.classes, () => namesOf(unbound()))
        .watch(caches.volumes, ({ metadata: { name } }) => [
          ...hostCaches.claims.lookUp('volume', name).flatMap(originOf),
          ...namesOf(caches.claims.lookUp('volume', name)),
        ]),
  };
}
