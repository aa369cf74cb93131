import { Fault, type NotReady } from '../api/conditions.js';
import { sleep } from '../kube/clock.js';
import { isDeleting, keyOf } from '../kube/objects.js';
import type { Claim } from '../kube/resources.js';
import type { UnshownFailures } from './failures/unshown.js';
import type { ReportToManager } from './limits.js';
import { originOf } from './naming.js';
import type { Tenant } from './tenant.js';

const CHECK_MILLISECONDS = 1000;
// Longer than a start or the replacement of an API server takes.
const GRACE_MILLISECONDS = 10_000;
const MOST_NAMES = 10;

/** The first few in order, and how many more there are. */
export function listNames(names: readonly string[]): string {
  const sorted = [...new Set(names)].sort();
  const more = sorted.length > MOST_NAMES ? ` and ${sorted.length - MOST_NAMES} more` : '';
  return sorted.slice(0, MOST_NAMES).join(', ') + more;
}

/** Calls `report` when the problem changes, and now and then in case a report was lost. */
function onlyChanges(report: ReportToManager): (problem: NotReady | undefined) => Promise<void> {
  let last: string | undefined;
  let repeats = 0;
  return async (problem) => {
    if (problem && problem.message === last && ++repeats % 30 !== 0) return;
    last = problem?.message;
    await report(problem);
  };
}

function unreadable({ caches, hostCaches, shared, customCaches }: Tenant): string | undefined {
  const added = customCaches.map(({ onHost }) => onHost);
  if (Object.values(caches).some(({ isCurrent }) => !isCurrent))
    return "the tenant's API. Check its API server, and that NetworkPolicies let the syncer reach it";
  const stale = [...Object.values(hostCaches), ...Object.values(shared), ...added].find(({ isCurrent }) => !isCurrent);
  return stale && `${stale.resource.plural} on the host. The syncer's log has the cause`;
}

/** Reports for as long as one of the tenant's caches cannot be filled, until the signal. */
export async function reportInterruptions(tenant: Tenant, report: ReportToManager, signal: AbortSignal): Promise<void> {
  const send = onlyChanges(report);
  for (let since = performance.now(); !signal.aborted; await sleep(CHECK_MILLISECONDS, signal)) {
    const what = unreadable(tenant);
    if (!what) {
      since = performance.now();
      await send(undefined);
    } else if (performance.now() - since > GRACE_MILLISECONDS) {
      await send({ reason: Fault.SyncInterrupted, message: `Syncing has stopped: the syncer cannot read ${what}` });
    }
  }
}

/** Reports the oldest of the failures, until the signal. */
export async function reportUnshown(
  failures: UnshownFailures,
  report: ReportToManager,
  signal: AbortSignal,
): Promise<void> {
  const send = onlyChanges(report);
  // What an earlier sync reported stays until it has had the time to happen again.
  const settledAt = performance.now() + GRACE_MILLISECONDS;
  for (; !signal.aborted; await sleep(CHECK_MILLISECONDS, signal))
    if (failures.oldest || performance.now() > settledAt) await send(failures.oldest);
}

const isLost = (claim: Claim): boolean => claim.status?.phase === 'Lost' && !isDeleting(claim);

function lostClaims({ caches, hostCaches }: Tenant): NotReady | undefined {
  const lostOnHost = hostCaches.claims.list().filter(isLost).flatMap(originOf);
  const lost = [...caches.claims.list().filter(isLost), ...lostOnHost.flatMap((name) => caches.claims.get(name) ?? [])];
  if (lost.length === 0) return undefined;
  const names = listNames(lost.map(({ metadata }) => keyOf(metadata)));
  return {
    reason: Fault.ClaimLost,
    message: `These PersistentVolumeClaims in the tenant have lost their volumes: ${names}. Restore each volume, or delete the claim and make it again to start empty`,
  };
}

/** Reports the claims whose volume is gone, until the signal. */
export async function reportLostClaims(tenant: Tenant, report: ReportToManager, signal: AbortSignal): Promise<void> {
  const send = onlyChanges(report);
  for (; !signal.aborted; await sleep(2 * CHECK_MILLISECONDS, signal)) await send(lostClaims(tenant));
}
