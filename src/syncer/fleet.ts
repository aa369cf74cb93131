import { Controller, DONE } from '../kube/controller.js';
import { messageOf } from '../kube/errors.js';
import { withInformers } from '../kube/informer-group.js';
import { createSharedCaches } from './caches.js';
import type { Handovers } from './handovers.js';
import { type SyncOptions, TenantSync } from './tenant-sync.js';

interface Running {
  readonly sync: TenantSync;
  readonly stop: () => Promise<void>;
}

/** Runs a sync for each tenant that is handed over, until the signal. */
export async function runFleet(
  handovers: Handovers,
  options: Omit<SyncOptions, 'shared'>,
  signal: AbortSignal,
): Promise<void> {
  const { hostApi, log } = options;
  const shared = createSharedCaches(hostApi, log);
  const running = new Map<string, Running>();

  const controller: Controller = new Controller({
    name: 'tenants',
    log,
    reconcile: async (name) => {
      const handover = handovers.get(name.name);
      const current = running.get(name.name);
      if (handover && current?.sync.update(handover)) return DONE;
      await current?.stop();
      running.delete(name.name);
      if (!handover) return DONE;
      const sync = new TenantSync(handover, { ...options, shared });
      const stopping = new AbortController();
      const done = sync.run(stopping.signal, handovers.reporter(name.name)).catch((error: unknown) => {
        log.error({ cluster: handover.settings.cluster, cause: messageOf(error) }, 'the sync failed, and starts again');
        stopping.abort();
        running.delete(name.name);
        setTimeout(() => controller.enqueue(name), 5000).unref();
      });
      const stop = (): Promise<void> => {
        stopping.abort();
        return done;
      };
      running.set(name.name, { sync, stop });
      return DONE;
    },
  });

  await withInformers(Object.values(shared), signal, async () => {
    await controller.watch(handovers.informer).run(signal);
    await Promise.all([...running.values()].map(({ stop }) => stop()));
  });
}
