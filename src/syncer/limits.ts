import { TokenBucket } from 'limiter';
import { Fault, type NotReady } from '../api/conditions.js';
import { CacheBudget } from '../kube/cache-budget.js';
import { sleep } from '../kube/clock.js';
import type { TenantSettings } from '../protocol/handover.js';
import type { KubeletPortRequest } from '../protocol/kubelet-ports.js';

/** Reports a problem for the manager to set as a condition, or a request. Undefined clears it. It never rejects. */
export type ReportToManager = (report: NotReady | KubeletPortRequest | undefined) => Promise<void>;

const CHECK_MILLISECONDS = 5000;

export type CacheBudgets = Readonly<Record<'tenant' | 'host', CacheBudget>>;

/** The host's side is larger: a pod has a Secret there too, and a claim can outlast the tenant's. */
export function cacheBudgetsFor({ objects, bytes }: TenantSettings['limits']): CacheBudgets {
  return {
    tenant: new CacheBudget({ objects, bytes }),
    host: new CacheBudget({ objects: 3 * objects, bytes: 2 * bytes }),
  };
}

export function stoppedBy({ tenant, host }: CacheBudgets, limits: TenantSettings['limits']): NotReady {
  const limit = (tenant.exceeded.reason ?? host.exceeded.reason) as 'objects' | 'bytes';
  const amount = limit === 'objects' ? `${limits.objects} objects` : `${Math.round(limits.bytes / 2 ** 20)} MiB`;
  const cause = tenant.exceeded.aborted
    ? `the tenant's pods, Secrets, ConfigMaps and other synced kinds come to more than ${amount}`
    : `the tenant's objects in its workload namespace on the host come to far more than ${amount}`;
  return {
    reason: Fault.SyncStopped,
    message: `Syncing has stopped: ${cause}. Running pods carry on. Delete some, or raise the NestedCluster's spec.syncLimits.${limit}`,
  };
}

/** Reports for as long as requests are being held back, until the signal. */
export async function reportThrottling(
  requests: RequestBudget,
  { requestsPerSecond }: TenantSettings['limits'],
  report: ReportToManager,
  signal: AbortSignal,
): Promise<void> {
  const message = `Syncing is slow: it needs more than ${requestsPerSecond} requests a second. To speed it up, raise the NestedCluster's spec.syncLimits.requestsPerSecond`;
  for (let seen = 0; !signal.aborted; await sleep(CHECK_MILLISECONDS, signal)) {
    const { waits } = requests;
    await report(waits > seen ? { reason: Fault.SyncThrottled, message } : undefined);
    seen = waits;
  }
}

const BURST_SECONDS = 10;

/** A tenant's rate of requests to the host. */
export class RequestBudget {
  readonly #bucket: TokenBucket;
  #waits = 0;

  constructor(perSecond: number) {
    this.#bucket = new TokenBucket({
      bucketSize: perSecond * BURST_SECONDS,
      tokensPerInterval: perSecond,
      interval: 'second',
    });
    this.#bucket.content = this.#bucket.bucketSize;
  }

  /** How many requests have had to wait so far. */
  get waits(): number {
    return this.#waits;
  }

  /** False if the request would have to wait. */
  tryAdmit(): boolean {
    return this.#bucket.tryRemoveTokens(1);
  }

  async admit(): Promise<void> {
    if (this.tryAdmit()) return;
    this.#waits++;
    await this.#bucket.removeTokens(1);
  }
}
