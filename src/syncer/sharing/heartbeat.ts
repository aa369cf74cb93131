import { SYNCER_LEASE_PREFIX } from '../../api/sync-reports.js';
import { microTimestamp, sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { LEASES } from '../../kube/resources.js';
import type { ReplicaOptions } from './replica.js';

const RENEW_MILLISECONDS = 2000;

/** A syncer that runs without leader election has no Lease to win, and renews one to show the manager that it runs. */
export async function renewSoleLease(
  { host, namespace, now, log }: Omit<ReplicaOptions, 'self'>,
  signal: AbortSignal,
): Promise<void> {
  const metadata = { namespace, name: `${SYNCER_LEASE_PREFIX}sole` };
  for (; !signal.aborted; await sleep(RENEW_MILLISECONDS, signal)) {
    await host
      .apply(LEASES, { metadata, spec: { renewTime: microTimestamp(now()) } })
      .catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'cannot renew its Lease'));
  }
}
