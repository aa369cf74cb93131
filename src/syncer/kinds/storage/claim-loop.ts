import { TENANT_LABEL } from '../../../api/labels.js';
import { RECLAIM_POLICY_ANNOTATION, RELEASED_ANNOTATION } from '../../../protocol/volumes.js';
import { isDeleting, namesOf, type ObjectName } from '../../../kube/objects.js';
import { claimBytes, parseQuantity } from '../../../kube/quantity.js';
import { type Claim, CLAIMS, type Pod } from '../../../kube/resources.js';
import { reconcilerOf } from '../../engine.js';
import { originOf, originUid } from '../../naming.js';
import { referencesOf } from '../pods/references.js';
import { findSnapshotCaches } from '../snapshots/caches.js';
import { Refusal, refuseIfRejected, unsupported } from '../../refusal.js';
import { finalizerSetter, statusWriter } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import { awaitingClaim, findVolume, isOnHost, preferExisting, replaceWaitingPods, takeOver } from './binding.js';
import * as hostClaims from './host-claim.js';
import { PROTECTION_FINALIZER, stopWaitingPods } from './protection.js';
import { provision } from './provisioning.js';
import { claimStatusFromHost } from './translate.js';

const BIND_COMPLETED = 'pv.kubernetes.io/bind-completed';

export function claimLoop(tenant: Tenant): Loop {
  const { hostScope, api, caches, hostApi, hostCaches, shared } = tenant;
  const writeStatus = statusWriter(api, caches.claims);
  const setFinalizer = finalizerSetter(api, caches.claims, hostClaims.CLAIM_FINALIZER);
  const setProtection = finalizerSetter(api, caches.claims, PROTECTION_FINALIZER);
  const unprotected = async (claim: Claim): Promise<Claim> =>
    (await stopWaitingPods(tenant, claim)) ? setProtection(claim, false) : claim;

  async function lose(claim: Claim, cause: string): Promise<never> {
    // A new, empty volume in its place would hide the loss.
    await writeStatus(claim, { ...claim.status, phase: 'Lost' });
    throw new Refusal('ClaimLost', `This claim has no data: ${cause}`);
  }

  async function tenantOnly(claim: Claim): Promise<void> {
    const awaited = hostClaims.volumesAwaitingClaims(tenant).find((one) => originUid(one) === claim.metadata.uid);
    if (awaited) throw awaitingClaim(awaited.metadata.name);
    if (isDeleting(claim)) {
      await setFinalizer(await unprotected(claim), false);
      return;
    }
    const volume = claim.spec?.volumeName;
    if (!volume && claim.metadata.annotations?.[BIND_COMPLETED])
      return lose(claim, `it has the annotation ${BIND_COMPLETED} and names no volume. Create it again without that`);
    const wasBound = claim.status?.phase === 'Bound' || claim.status?.phase === 'Lost';
    if (volume && wasBound && !isOnHost(tenant, volume)) {
      const advice =
        "Delete the claim and create it again for an empty volume, or ask the host's administrator for this one";
      return lose(claim, `its volume ${volume} was deleted, or stayed behind in a clone or a move. ${advice}`);
    }
    if (volume && wasBound && findVolume(tenant, claim, caches.volumes.list()).outcome === 'reserved')
      return lose(claim, `its volume ${volume} is another claim's. Delete this claim, or that volume's spec.claimRef`);
    const holder = volume && wasBound ? hostClaims.hostClaimOfVolume(tenant, volume) : undefined;
    if (holder && hostClaims.tenantClaimOf(tenant, holder))
      return lose(claim, `its volume ${volume} is another claim's. Delete this claim`);
    return provision(tenant, await setFinalizer(claim, true));
  }

  async function release(claim: Claim, host: Claim): Promise<void> {
    // The tenant's own finalizer stays until no pod uses the claim.
    if (claim.metadata.finalizers?.some((one) => one !== hostClaims.CLAIM_FINALIZER)) return;
    // What we write on a host claim that is going could be lost with it.
    if (isDeleting(host)) return;
    if (!(await hostClaims.isRetained(tenant, host))) await hostClaims.deleteHostClaim(tenant, host);
    else
      await hostClaims.annotate(tenant, host, { [RELEASED_ANNOTATION]: 'true', [RECLAIM_POLICY_ANNOTATION]: 'Retain' });
    await setFinalizer(claim, false);
  }

  async function both(cached: Claim, found: Claim): Promise<void> {
    if (isDeleting(cached)) return release(await unprotected(cached), found);
    let claim = await setFinalizer(cached, true);
    const host = await takeOver(tenant, found, claim);
    const volumeName = host.spec?.volumeName;
    if (!volumeName) {
      // It may be waiting for a pod that was made for an earlier claim of its name.
      await replaceWaitingPods(tenant, claim, host);
      return preferExisting(tenant, claim, host);
    }
    if (host.status?.phase === 'Lost')
      return lose(claim, `its volume ${volumeName} was deleted on the host. Delete the claim and create it again`);
    if (claim.spec?.volumeName && claim.spec.volumeName !== volumeName) {
      const message = `The host had made volume ${volumeName} for this claim before it named ${claim.spec.volumeName}: delete the claim and create it again`;
      throw new Refusal('VolumeMismatch', message);
    }
    await replaceWaitingPods(tenant, claim, host);
    if (host.status?.phase === 'Pending') return;
    // It shows as Bound only once its volume can be looked up.
    if (caches.volumes.get({ name: volumeName })?.spec?.claimRef?.uid !== claim.metadata.uid) return;
    if (!claim.spec?.volumeName || !claim.metadata.annotations?.[BIND_COMPLETED]) {
      const metadata = { resourceVersion: claim.metadata.resourceVersion, annotations: { [BIND_COMPLETED]: 'yes' } };
      claim = caches.claims.remember(await api.patch(CLAIMS, claim.metadata, { metadata, spec: { volumeName } }));
    }
    await writeStatus(claim, claimStatusFromHost(host, claim));
    if (claimBytes(claim) > Math.max(claimBytes(host), parseQuantity(host.status?.capacity?.storage ?? 0))) {
      const growth = { spec: { resources: { requests: claim.spec?.resources?.requests } } };
      hostCaches.claims.remember(await refuseIfRejected(hostApi.patch(CLAIMS, host.metadata, growth)));
    }
    if (claim.spec?.volumeAttributesClassName) throw unsupported('spec.volumeAttributesClassName');
  }

  const claimsOf = (pod: Pod | undefined): ObjectName[] =>
    pod ? referencesOf(pod).claims.map((name) => ({ namespace: pod.metadata.namespace, name })) : [];
  const deletedClaimsOf = (pod: Pod | undefined): ObjectName[] =>
    claimsOf(pod).filter((name) => caches.claims.get(name)?.metadata.deletionTimestamp);
  const claimsAwaitedBy = (host: Pod): ObjectName[] =>
    originOf(host)
      .map((name) => caches.pods.get(name))
      .flatMap(host.spec?.nodeName ? deletedClaimsOf : claimsOf);
  const unbound = (): Claim[] => caches.claims.list().filter(({ status }) => status?.phase !== 'Bound');
  return {
    name: 'claims',
    reconcile: reconcilerOf<Claim>({
      inTenant: (name) => caches.claims.get(name),
      onHost: (_name, claim) => claim && hostClaims.hostClaimOf(tenant, claim),
      tenantOnly,
      both,
    }),
    onSettings: () => namesOf(unbound()),
    watch: (controller) => {
      const snapshots = findSnapshotCaches(tenant)?.snapshots;
      if (snapshots) controller.watchGroups(snapshots, () => namesOf(unbound()));
      controller
        .watch(caches.claims)
        .watch(hostCaches.claims, originOf)
        .watch(caches.pods, deletedClaimsOf)
        .watch(hostCaches.pods, claimsAwaitedBy)
        .watchGroups(caches.classes, () => namesOf(unbound()))
        .watchGroups(caches.volumes, () => namesOf(unbound()))
        .watch(shared.volumes, (volume) =>
          volume.metadata.labels?.[TENANT_LABEL] === hostScope.id ? originOf(volume) : [],
        )
        .watch(caches.volumes, ({ metadata: { name } }) => [
          ...hostCaches.claims.lookUp('volume', name).flatMap(originOf),
          ...namesOf(caches.claims.lookUp('volume', name)),
        ]);
    },
  };
}
