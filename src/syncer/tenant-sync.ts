import type { Logger } from 'pino';
import type { Handover } from '../api/handover.js';
import type { Client } from '../kube/client.js';
import type { Clock } from '../kube/clock.js';
import { Controller } from '../kube/controller.js';
import { sameJson } from '../kube/digest.js';
import { certificateEndpoint, type Endpoint } from '../kube/endpoint.js';
import { eventRecorder } from '../kube/events.js';
import { withInformers } from '../kube/informer-group.js';
import type { Metrics } from '../kube/metrics.js';
import { addonLoop } from './addons/loop.js';
import { createHostCaches, createTenantCaches, type SharedCaches } from './caches.js';
import { createCopies } from './copies/loop.js';
import { endpointLoop } from './endpoints/loop.js';
import { eventLoop } from './events/loop.js';
import { nodeLoop } from './nodes/loop.js';
import { podLoop } from './pods/loop.js';
import { serviceLoop } from './services/loop.js';
import { claimLoop } from './storage/claim-loop.js';
import { classLoop } from './storage/class-loop.js';
import { volumeLoop } from './storage/volume-loop.js';
import type { Loop, Tenant } from './tenant.js';

export interface SyncOptions {
  readonly hostApi: Client;
  readonly shared: SharedCaches;
  readonly connect: (endpoint: Endpoint) => Client;
  readonly metrics: Metrics;
  readonly now: Clock;
  readonly log: Logger;
}

function loopsOf(tenant: Tenant): Loop[] {
  const copies = createCopies(tenant);
  const others = [addonLoop, serviceLoop, endpointLoop, nodeLoop, classLoop, claimLoop, volumeLoop, eventLoop];
  return [podLoop(tenant, copies), ...copies.loops, ...others.map((loop) => loop(tenant))];
}

/** The sync of one tenant, with its own connections, caches and queues. */
export class TenantSync {
  readonly #options: SyncOptions;
  #handover: Handover;
  #running: { loop: Loop; controller: Controller }[] = [];

  constructor(handover: Handover, options: SyncOptions) {
    this.#handover = handover;
    this.#options = options;
  }

  /** Takes new settings on the run. False if they are ones that need a new sync. */
  update(handover: Handover): boolean {
    const fixed = ({ client, gateway, settings }: Handover): unknown => [
      client,
      gateway.ca,
      settings.server,
      settings.workloadNamespace,
    ];
    if (!sameJson(fixed(handover), fixed(this.#handover))) return false;
    const changed = !sameJson(handover.settings, this.#handover.settings);
    this.#handover = handover;
    if (changed) this.#lookAgain();
    return true;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { hostApi, shared, connect, metrics, now } = this.#options;
    const { id, settings, client, gateway } = this.#handover;
    const log = this.#options.log.child({ cluster: settings.cluster });
    const home = { id, namespace: settings.workloadNamespace };
    const api = connect(certificateEndpoint(settings.server, client.ca, client));
    const latest = (): Handover => this.#handover;
    const tenant: Tenant = {
      home,
      get settings() {
        return latest().settings;
      },
      gatewayCa: gateway.ca,
      api,
      caches: createTenantCaches(api, log),
      hostApi,
      hostCaches: createHostCaches(hostApi, home, log),
      shared,
      record: eventRecorder(api, 'capn-syncer', now, log),
      now,
      log,
    };
    // A tenant that has stopped answering must not hold up our stop.
    signal.addEventListener('abort', () => api.close(), { once: true });
    // Nothing runs before every cache is filled: a missing object would read as a deleted one.
    await withInformers([...Object.values(tenant.caches), ...Object.values(tenant.hostCaches)], signal, async () => {
      log.info('syncing');
      this.#running = loopsOf(tenant).map((loop) => {
        const { name, reconcile, workers = 4 } = loop;
        const controller = new Controller({ name, reconcile, workers, log, observe: metrics.reconciles(name) });
        loop.watch(controller);
        return { loop, controller };
      });
      this.#lookAgain();
      await Promise.all(this.#running.map(({ controller }) => metrics.tracking(controller, controller.run(signal))));
    });
  }

  #lookAgain(): void {
    for (const { loop, controller } of this.#running)
      for (const name of loop.onSettings?.() ?? []) controller.enqueue(name);
  }
}
