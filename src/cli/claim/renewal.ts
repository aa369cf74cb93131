import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import type { Host } from '../host/host.js';
import { printNotice } from '../output.js';

const RETRY_MILLISECONDS = 2000;

/** Returns what the user should know, if anything. It never takes back what `capn extend` has added. */
async function renew(
  { client }: Host,
  { metadata }: NestedClusterClaim,
  extensionSeconds: number,
): Promise<string | undefined> {
  const live = await client.get(NESTED_CLUSTER_CLAIMS, metadata);
  if (!live || live.metadata.uid !== metadata.uid || isDeleting(live))
    return 'The claim has been deleted, and its cluster with it';
  if ((live.spec.lifetime?.extensionSeconds ?? 0) < extensionSeconds) {
    const { resourceVersion } = live.metadata;
    await client.patch(NESTED_CLUSTER_CLAIMS, metadata, {
      metadata: { resourceVersion },
      spec: { lifetime: { extensionSeconds } },
    });
  }
  const { message, expiresAt } = live.status?.lifetime ?? {};
  return message && `${message}. The claim ends at ${expiresAt}`;
}

/** Extends the lifetime by the time that has passed, so it does not matter if our clock and the host's disagree. */
export async function whileRenewing<Value>(
  host: Host,
  claim: NestedClusterClaim,
  work: () => Promise<Value>,
): Promise<Value> {
  const start = Date.now();
  const interval = (1000 * (claim.spec.lifetime?.seconds ?? 0)) / 3;
  const stop = new AbortController();
  const renewing = async (): Promise<void> => {
    let said: string | undefined;
    // A member that had to wake has used up some of the lifetime, so the first renewal comes early.
    for (let delay = interval / 2; ; ) {
      await sleep(Math.min(delay, 3_600_000), stop.signal);
      if (stop.signal.aborted) return;
      delay = interval;
      const notice = await renew(host, claim, Math.ceil((Date.now() - start) / 1000)).catch((error: unknown) => {
        delay = RETRY_MILLISECONDS;
        return `Cannot renew the claim, and trying again: ${messageOf(error)}`;
      });
      if (notice && notice !== said) printNotice(notice);
      said = notice;
    }
  };
  const renewed = renewing();
  try {
    return await work();
  } finally {
    stop.abort();
    await renewed;
  }
}

/** A pipeline that claims again at each push wants its cluster awake, and at least that much time left. */
export function renewExisting(
  { client }: Host,
  claim: NestedClusterClaim,
  ttl: number | undefined,
): Promise<NestedClusterClaim> {
  const now = new Date();
  const { since, expiresAt = '' } = claim.status?.lifetime ?? {};
  const extensionSeconds = since ? Math.max(0, Math.ceil((now.getTime() - Date.parse(since)) / 1000)) : 0;
  const hasEnough = !ttl || Date.parse(expiresAt) >= now.getTime() + 1000 * ttl;
  const spec = { wakeAfter: now.toISOString(), lifetime: hasEnough ? undefined : { seconds: ttl, extensionSeconds } };
  return client.patch(NESTED_CLUSTER_CLAIMS, claim.metadata, { metadata: { uid: claim.metadata.uid }, spec });
}
