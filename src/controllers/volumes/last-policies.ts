import { Fault } from '../../api/conditions.js';
import { reportName, SYNCER_LEASE_PREFIX } from '../../protocol/handover.js';
import { sleep } from '../../kube/clock.js';
import type { ObjectName } from '../../kube/objects.js';
import { NAMESPACES } from '../../kube/resources.js';
import { type Context, handoverName } from '../context.js';

// A syncer renews its Lease every two seconds.
const RENEWAL_MILLISECONDS = 10_000;
const POLL_MILLISECONDS = 200;

/** Whether the syncer would have passed on a reclaim policy that was set just before the Cluster's deletion began. */
export async function werePoliciesPassedOn(
  context: Context,
  cluster: ObjectName,
  id: string,
  isAsleep: boolean,
): Promise<boolean> {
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
