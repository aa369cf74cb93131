import { Fault, type Obstacle } from '../api/conditions.js';
import type { TenantSettings } from '../api/handover.js';
import { sleep } from '../kube/clock.js';
import type { RequestBudget } from './request-budget.js';

/** Tells the manager of the limit that a tenant is past, or that it is past none. It never rejects. */
export type Report = (obstacle: Obstacle | undefined) => Promise<void>;

const LOOK_MILLISECONDS = 5000;

export function stoppedBy(limit: 'objects' | 'bytes', limits: TenantSettings['limits']): Obstacle {
  const amount = limit === 'objects' ? `${limits.objects} objects` : `${Math.round(limits.bytes / 2 ** 20)} MiB`;
  return {
    reason: Fault.SyncStopped,
    message: `Syncing has stopped: the tenant's pods, Secrets, ConfigMaps and other synced kinds come to more than ${amount}. Running pods carry on. Delete some, or raise the NestedCluster's spec.syncLimits.${limit}`,
  };
}

/** Reports for as long as requests are being held back, until the signal. */
export async function reportThrottling(
  requests: RequestBudget,
  { requestsPerSecond }: TenantSettings['limits'],
  report: Report,
  signal: AbortSignal,
): Promise<void> {
  const message = `Syncing is slow: it needs more than ${requestsPerSecond} requests a second. See the NestedCluster's spec.syncLimits.requestsPerSecond`;
  for (let seen = 0; !signal.aborted; await sleep(LOOK_MILLISECONDS, signal)) {
    const { waits } = requests;
    await report(waits > seen ? { reason: Fault.SyncThrottled, message } : undefined);
    seen = waits;
  }
}
