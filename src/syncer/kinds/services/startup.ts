import { sleep } from '../../../kube/clock.js';
import { sameJson } from '../../../kube/digest.js';
import { admissionLoop } from '../../admission/loop.js';
import { counterpart } from '../../engine.js';
import type { Tenant } from '../../tenant.js';
import { serviceLoop } from './loop.js';
import { needsHost } from './translate.js';

// The tenant's own webhooks may hold these writes up, and their pods need the other loops.
const TIMEOUT_MILLISECONDS = 10_000;

/** Restored data has the addresses of another time or tenant. A pod that started first would keep them in its environment. */
export async function readdressFirst(tenant: Tenant, signal: AbortSignal): Promise<void> {
  const { reconcile } = serviceLoop(tenant);
  const exemptStart = (): Promise<unknown> => admissionLoop(tenant).reconcile({ name: 'start' });
  const stale = tenant.caches.services.list().filter((service) => {
    const host = counterpart(tenant, tenant.hostCaches.services, service.metadata);
    return needsHost(service) && !sameJson(service.spec?.clusterIPs, host?.spec?.clusterIPs);
  });
  const over = new AbortController();
  const isOver = (): boolean => over.signal.aborted || signal.aborted;
  const work = async (): Promise<void> => {
    // The loops try again what fails here, and report it.
    if (stale.length > 0) await exemptStart().catch(() => undefined);
    for (const { metadata } of stale) if (!isOver()) await reconcile(metadata).catch(() => undefined);
  };
  await Promise.race([work(), sleep(TIMEOUT_MILLISECONDS, AbortSignal.any([signal, over.signal]))]);
  over.abort();
}
