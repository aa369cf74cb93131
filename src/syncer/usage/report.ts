import { TokenBucket } from 'limiter';
import type { Logger } from 'pino';
import type { Usage } from '../../api/nested-cluster.js';
import type { Client } from '../../kube/client.js';
import { type Clock, sleep } from '../../kube/clock.js';
import { sameJson } from '../../kube/digest.js';
import { Informer, withInformers } from '../../kube/informer.js';
import { isDeleting } from '../../kube/objects.js';
import { type Claim, CLAIMS, type Pod, PODS } from '../../kube/resources.js';
import { type HostScope, listedIn } from '../naming.js';
import { countUsage, leanPod } from './count.js';

/** Returns whether the manager has the report now. It never rejects. */
export type SendUsage = (usage: Usage) => Promise<boolean>;

interface Caches {
  readonly pods: Pick<Informer<Pod>, 'list' | 'version' | 'isCurrent'>;
  readonly claims: Pick<Informer<Claim>, 'list' | 'version' | 'isCurrent'>;
}

export interface UsageOptions {
  readonly send: SendUsage;
  readonly now: Clock;
  /** False while another replica has the tenant. */
  readonly isInCharge: () => boolean;
}

const CHECK_MILLISECONDS = 2000;
// Each report changes the NestedCluster, which both Cluster API and the manager then reconcile.
const REPORTS_PER_MINUTE = 3;
const REPORTS_AT_ONCE = 4;

/** Reports each change of the tenant's usage, until the signal or until `isFinal` is true of what was reported. */
export async function reportUsage(
  { pods, claims }: Caches,
  { send, now, isInCharge }: UsageOptions,
  signal: AbortSignal,
  isFinal: (usage: Usage) => boolean = () => false,
): Promise<void> {
  const reports = new TokenBucket({
    bucketSize: REPORTS_AT_ONCE,
    tokensPerInterval: REPORTS_PER_MINUTE,
    interval: 'minute',
  });
  reports.content = REPORTS_AT_ONCE;
  let sent: Usage | undefined;
  let counted: string | undefined;
  for (; !signal.aborted; await sleep(CHECK_MILLISECONDS, signal)) {
    const version = `${pods.version} ${claims.version}`;
    if (version === counted || !pods.isCurrent || !claims.isCurrent || !isInCharge()) continue;
    if (reports.getWaitTime(1) > 0) continue;
    const listed = pods.list();
    const usage = countUsage(listed, claims.list(), now());
    if (!sameJson(usage, sent)) sent = reports.tryRemoveTokens(1) && (await send(usage)) ? usage : undefined;
    if (sent && isFinal(sent)) return;
    // A pod that is being deleted can stop counting with no further change.
    counted = sent && !listed.some(isDeleting) ? version : undefined;
  }
}

/** A sleeping tenant has no caches, and gets no new pod or claim. So these two run only while something can still end. */
export async function reportUsageAsleep(
  { hostApi, hostScope, log }: { readonly hostApi: Client; readonly hostScope: HostScope; readonly log: Logger },
  options: UsageOptions,
  signal: AbortSignal,
): Promise<void> {
  const pods = new Informer(hostApi, PODS, { ...listedIn(hostScope), trim: leanPod, log });
  const claims = new Informer(hostApi, CLAIMS, { ...listedIn(hostScope), log });
  const isFinal = (usage: Usage): boolean => usage.pods === 0 && !claims.list().some(isDeleting);
  await withInformers([pods, claims], signal, () => reportUsage({ pods, claims }, options, signal, isFinal));
}
