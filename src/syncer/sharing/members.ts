import type { Logger } from 'pino';
import type { Client } from '../../kube/client.js';
import { type Clock, sleep } from '../../kube/clock.js';
import { isConflict, messageOf } from '../../kube/errors.js';
import type { Informer } from '../../kube/informer.js';
import { type Lease, LEASES } from '../../kube/resources.js';
import { LEAVING_ANNOTATION, SYNCER_LEASE_PREFIX as PREFIX } from '../../protocol/handover.js';
import type { Member } from './assignment.js';

// Each replica renews one Lease of its own. A tenant's Lease only names its holder, so renewals do not grow with tenants.

export interface ReplicaOptions {
  readonly host: Client;
  /** The hand-over namespace. */
  readonly namespace: string;
  /** No two processes that run at once may have the same. */
  readonly self: string;
  readonly now: Clock;
  readonly log: Logger;
  /** Default: 12. */
  readonly leaseSeconds?: number;
}

/** With the time to list a tenant, a crashed replica's tenants are synced again within 15 s. */
export const MEMBER_SECONDS = 12;
export const MEMBER_INDEX = {
  kind: ({ metadata }: Lease): string[] => (metadata.name.startsWith(PREFIX) ? ['member'] : []),
};

const CHECK_MILLISECONDS = 250;

export const memberLeaseName = (identity: string): string => PREFIX + identity;

export function membersIn(leases: Informer<Lease>): Member[] {
  return leases
    .lookUp('kind', 'member')
    .flatMap(({ metadata, spec }) =>
      spec?.holderIdentity
        ? { name: spec.holderIdentity, isLeaving: !!metadata.annotations?.[LEAVING_ANNOTATION] }
        : [],
    )
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/**
 * Deletes the Leases of replicas that have gone silent, by our own clock. The deletion names the version that we saw,
 * so a watch of ours that lags cannot end a replica that lives.
 */
export async function removeSilentMembers(
  { host, log }: ReplicaOptions,
  leases: Informer<Lease>,
  signal: AbortSignal,
): Promise<void> {
  const firstSeen = new WeakMap<Lease, number>();
  for (; !signal.aborted; await sleep(CHECK_MILLISECONDS, signal)) {
    for (const lease of leases.lookUp('kind', 'member')) {
      const since = firstSeen.get(lease) ?? performance.now();
      firstSeen.set(lease, since);
      const { holderIdentity, leaseDurationSeconds = MEMBER_SECONDS } = lease.spec ?? {};
      if (holderIdentity && performance.now() - since < leaseDurationSeconds * 1000) continue;
      await host.delete(LEASES, lease, { ifUnchanged: true }).catch((error: unknown) => {
        if (!isConflict(error)) log.warn({ cause: messageOf(error) }, 'cannot remove the Lease of a silent replica');
      });
    }
  }
}
