import { Fault } from '../../api/conditions.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { isAwake } from '../../api/sleep.js';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { keyOf, type ObjectName } from '../../kube/objects.js';
import { type Claim, CLAIMS, NAMESPACES, PERSISTENT_VOLUMES, type PersistentVolume } from '../../kube/resources.js';
import { reportName, SYNCER_LEASE_PREFIX } from '../../protocol/handover.js';
import { volumeState } from '../../protocol/volumes.js';
import { ofCluster } from '../caches.js';
import { type Context, handoverName } from '../context.js';
import { findTenant, withTenant } from '../tenant.js';
import { type DeletionFacts, isBoundTo, isFromEarlierCluster, stateAfterDeletion } from './plan.js';
import { leftBehind, patchVolume, recordOf, type VolumePatch, withState, workloadNamespaces } from './record.js';
import { contentPolicies, patchContent, undecidedContents } from './snapshot-record.js';

// A syncer renews its Lease every two seconds.
const RENEWAL_MILLISECONDS = 10_000;
const POLL_MILLISECONDS = 200;

/** How to find, ask about and change the volumes of one kind. A snapshot's content counts as one. */
interface VolumeKind {
  readonly noun: string;
  readonly undecided: (context: Context, id: string) => Promise<[PersistentVolume, Claim | undefined][]>;
  readonly policies: (tenant: Client, volumes: readonly PersistentVolume[]) => Promise<DeletionFacts['policies']>;
  readonly patch: (context: Context, volume: PersistentVolume, patch: VolumePatch) => Promise<void>;
}

const VOLUME_KINDS: readonly VolumeKind[] = [
  { noun: 'volume', undecided: undecidedVolumes, policies: volumePolicies, patch: patchVolume },
  { noun: 'snapshot', undecided: undecidedContents, policies: contentPolicies, patch: patchContent },
];

/**
 * Retains each workload volume and snapshot of a Cluster that is being deleted, or gives it its class's policy back.
 * Both finalizers call it first, the control plane's while the tenant can still be asked.
 */
export async function reclaimVolumes(context: Context, { namespace = '', name }: ObjectName): Promise<void> {
  for (const kind of VOLUME_KINDS) await reclaim(context, { namespace, name }, kind);
}

async function reclaim(context: Context, cluster: Required<ObjectName>, kind: VolumeKind): Promise<void> {
  const id = tenantId(cluster.namespace, cluster.name);
  const volumes = (await kind.undecided(context, id)).map(([volume]) => volume);
  if (volumes.length === 0) return;
  const controlPlanes = ofCluster(context.caches.controlPlanes, cluster);
  const retainsAll = controlPlanes.some(({ spec }) => spec.etcd?.storage?.deletionPolicy === 'Retain');
  const isAsleep = controlPlanes.some((one) => !isAwake(one));
  const canAsk = controlPlanes.length > 0 && !retainsAll && !isAsleep;
  const policies = canAsk
    ? await tenantPolicies(context, cluster, (client) => kind.policies(client, volumes))
    : undefined;
  // A control plane that went without deciding may have retained the tenant, so then no record counts.
  const needsRecords = controlPlanes.length > 0 && !retainsAll && !policies;
  const isSynced = needsRecords && (await werePoliciesSynced(context, cluster, isAsleep));
  const lastRestore = controlPlanes[0]?.status?.lastRestore;
  const live = context.caches.clusters.get(cluster);

  // Read again, for what the syncer has passed on meanwhile.
  for (const [volume, claim] of await kind.undecided(context, id)) {
    if (live && isFromEarlierCluster(volume, claim, live, controlPlanes[0])) {
      await kind.patch(context, volume, leftBehind(volume, claim, cluster));
      continue;
    }
    const state = stateAfterDeletion(volume, claim, { retainsAll, policies, isSynced, lastRestore });
    const patch = claim ? recordOf(volume, claim, live?.metadata ?? cluster, state) : withState(volume, state);
    await kind.patch(context, volume, patch);
    if (state === 'Retained') {
      const message = `This ${kind.noun} is kept after the deletion of Cluster ${keyOf(cluster)}: give it to another Cluster, or delete it`;
      await context.record(volume, { type: 'Normal', reason: 'VolumeRetained', message });
    }
  }
}

/** From the API, since a cache could miss one. A volume that has only just been bound has no label yet. */
async function undecidedVolumes(context: Context, id: string): Promise<[PersistentVolume, Claim | undefined][]> {
  const { host } = context;
  const ours = { [TENANT_LABEL]: id };
  const claims: Claim[] = [];
  for (const { metadata } of await workloadNamespaces(context, id))
    claims.push(...(await host.list(CLAIMS, { namespace: metadata.name, labelSelector: ours })));
  const volumes = await host.list(PERSISTENT_VOLUMES, { labelSelector: ours });
  const labelled = new Set(volumes.map(({ metadata }) => metadata.name));
  const claimOf = new Map(claims.map((claim) => [claim.metadata.uid, claim]));
  const undecided = volumes.filter((volume) => volumeState(volume) === 'InUse');
  for (const claim of claims) {
    const name = claim.spec?.volumeName;
    const volume = name && !labelled.has(name) ? await host.get(PERSISTENT_VOLUMES, { name }) : undefined;
    if (volume && isBoundTo(volume, claim)) undecided.push(volume);
  }
  return undecided.map((volume) => [volume, claimOf.get(volume.spec?.claimRef?.uid)]);
}

async function volumePolicies(tenant: Client): Promise<DeletionFacts['policies']> {
  const volumes = await tenant.list(PERSISTENT_VOLUMES);
  return new Map(volumes.map(({ metadata, spec }) => [metadata.name, spec?.persistentVolumeReclaimPolicy]));
}

/** The syncer may not have passed on a policy that was set a moment ago, or while it was down. */
async function tenantPolicies(
  context: Context,
  cluster: ObjectName,
  read: (tenant: Client) => Promise<DeletionFacts['policies']>,
): Promise<DeletionFacts['policies']> {
  try {
    const tenant = await findTenant(context, { metadata: cluster });
    return await withTenant(context, tenant, read);
  } catch (error) {
    context.log.info({ key: keyOf(cluster), cause: messageOf(error) }, "cannot read the tenant's reclaim policies");
    return undefined;
  }
}

/** Whether the syncer would have passed on a reclaim policy that was set just before the Cluster's deletion began. */
async function werePoliciesSynced(context: Context, cluster: ObjectName, isAsleep: boolean): Promise<boolean> {
  const id = tenantId(cluster.namespace ?? '', cluster.name);
  const began = await deletionTime(context, cluster);
  if (wasBehind(context, id, began)) return false;
  // Nobody can change a policy during a sleep.
  if (isAsleep) return true;
  const { holderIdentity = 'sole', acquireTime } =
    context.caches.syncerLeases.get(handoverName(context, id))?.spec ?? {};
  // A replica that took the tenant over since may never have read it.
  if (Date.parse(acquireTime ?? '') > began) return false;
  return renewsLease(context, holderIdentity);
}

/** A namespace loses its pods, and so the tenant's API, well before the Cluster in it is deleted. */
async function deletionTime({ host, caches, now }: Context, cluster: ObjectName): Promise<number> {
  const deleted = [await host.get(NAMESPACES, { name: cluster.namespace ?? '' }), caches.clusters.get(cluster)];
  const times = deleted.flatMap((one) => one?.metadata.deletionTimestamp ?? []);
  // Those are cut to whole seconds.
  return Math.min(now().getTime(), ...times.map((time) => Date.parse(time) + 999));
}

/** A later report is only about what the deletion itself has done. */
function wasBehind(context: Context, id: string, began: number): boolean {
  return [id, reportName(id, 'sync')]
    .flatMap((name) => context.caches.reports.get(handoverName(context, name)) ?? [])
    .some(
      ({ metadata, data }) =>
        data?.reason === Fault.SyncStopped || Date.parse(metadata.creationTimestamp ?? '') <= began,
    );
}

/** A syncer that has frozen looks ready and alive for a while, so only its next renewal counts. */
async function renewsLease(context: Context, replica: string): Promise<boolean> {
  const renewed = (): string | undefined =>
    context.caches.syncerLeases.get(handoverName(context, SYNCER_LEASE_PREFIX + replica))?.spec?.renewTime;
  const [before, deadline] = [renewed(), performance.now() + RENEWAL_MILLISECONDS];
  while (renewed() && context.syncer.isAlive !== false && performance.now() < deadline) {
    if (renewed() !== before) return true;
    await sleep(POLL_MILLISECONDS);
  }
  return false;
}
