import type { Gauge } from 'prom-client';
import { onAbort } from '../kube/clock.js';
import { Controller, DONE, type Result } from '../kube/controller.js';
import { messageOf } from '../kube/errors.js';
import { withInformers } from '../kube/informer.js';
import type { ObjectName } from '../kube/objects.js';
import type { Handover } from '../protocol/handover.js';
import { podKeySupply } from '../pki/pod-keys.js';
import { createSharedCaches } from './caches.js';
import type { Handovers } from './handovers.js';
import type { Ownership } from './sharing/ownership.js';
import { type CacheVersions, Takeover } from './sharing/takeover.js';
import { type SyncOptions, TenantSync } from './tenant-sync.js';

interface RunningSync {
  readonly sync: TenantSync;
  /** Set for one that began while another replica had the tenant. */
  readonly takeover: Takeover | undefined;
  readonly stop: () => Promise<void>;
}

const RESTART_MILLISECONDS = 1000;

const isInCharge = (running: RunningSync | undefined): boolean => !!running && (running.takeover?.isGranted ?? true);

/** Runs a sync for each tenant that is handed over and is this replica's, until the signal. */
export async function runFleet(
  handovers: Handovers,
  ownership: Ownership,
  options: Omit<SyncOptions, 'shared' | 'newPodKey' | 'sendUsage'> & { readonly share: Gauge },
  signal: AbortSignal,
): Promise<void> {
  const { hostApi, metrics, share, log } = options;
  const shared = createSharedCaches(hostApi, log);
  const newPodKey = podKeySupply();
  const running = new Map<string, RunningSync>();
  const controller = new Controller({ name: 'tenants', log, reconcile });

  function start(handover: Handover, takeover?: Takeover): void {
    const { id, settings } = handover;
    const sendUsage = handovers.usageReporter(id);
    const sync = new TenantSync(handover, { ...options, shared, newPodKey, sendUsage }, takeover);
    const stopping = new AbortController();
    // At once, and not only when the reconciles in progress have ended: the Lease may be lost.
    const unlink = onAbort(signal, () => stopping.abort());
    const done = sync
      .run(stopping.signal, (topic) => handovers.reporter(id, topic))
      .finally(unlink)
      .catch((error: unknown) => {
        log.error({ cluster: settings.cluster, cause: messageOf(error) }, 'the sync failed, and starts again');
        running.delete(id);
        setTimeout(() => controller.enqueue({ name: id }), RESTART_MILLISECONDS).unref();
      });
    const stop = (): Promise<void> => {
      stopping.abort();
      return done;
    };
    running.set(id, { sync, takeover, stop });
  }

  async function stop(id: string): Promise<CacheVersions | undefined> {
    const current = running.get(id);
    await current?.stop();
    running.delete(id);
    return current?.sync.versions;
  }

  async function prepare(handover: Handover): Promise<void> {
    const { id, settings } = handover;
    if (settings.asleep) return ownership.requestTakeover(id);
    if (running.get(id)?.takeover?.isWarm) await ownership.requestTakeover(id);
    else if (!running.has(id)) start(handover, new Takeover(() => controller.enqueue({ name: id })));
  }

  async function takeCharge(handover: Handover): Promise<void> {
    const { id } = handover;
    const secret = handovers.secretOf(id);
    if (!secret) return;
    const versions = await ownership.claim(secret);
    const takeover = running.get(id)?.takeover;
    if (versions && takeover) return takeover.grant(versions);
    // With nothing to catch up to, only a new list is known to be later than the predecessor's last write.
    await stop(id);
    start(handover);
  }

  async function reconcile({ name: id }: ObjectName): Promise<Result> {
    const handover = handovers.evenIfSuspended(id);
    const action = handover ? ownership.actionFor(id) : 'none';
    const current = running.get(id);
    const isDeposed = isInCharge(current) && (action === 'prepare' || action === 'take');
    if (current && (!handover || action === 'none' || isDeposed || !current.sync.update(handover))) {
      await stop(id);
      // The action may have changed meanwhile.
      controller.enqueue({ name: id });
    } else if (handover && action === 'yield') await ownership.transfer(id, () => stop(id));
    else if (handover && action === 'prepare') await prepare(handover);
    else if (handover && action !== 'none' && !isInCharge(current)) await takeCharge(handover);
    share.set([...running.values()].filter(isInCharge).length);
    return DONE;
  }

  ownership.onChange((id) => {
    for (const name of id ? [id] : handovers.ids()) controller.enqueue({ name });
  });
  await withInformers(Object.values(shared), signal, async () => {
    metrics.leading.set(1);
    await controller.watch(handovers.informer, ({ metadata: { name } }) => [{ name }]).run(signal);
    await Promise.all([...running.keys()].map(stop));
    metrics.leading.set(0);
    share.set(0);
  });
}
