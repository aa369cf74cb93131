import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import type { ProviderObject } from '../api/kind.js';
import { Client } from '../kube/client.js';
import { aborted, type Clock } from '../kube/clock.js';
import { Controller } from '../kube/controller.js';
import { digest } from '../kube/digest.js';
import type { Endpoint } from '../kube/endpoint.js';
import { eventRecorder } from '../kube/events.js';
import { LeaderElection } from '../kube/leader-election.js';
import type { Metrics } from '../kube/metrics.js';
import type { Transport, TransportOptions } from '../kube/transport.js';
import { bootstrapLifecycle, watchForBootstrapConfigs } from './bootstrap/reconciler.js';
import { createCaches } from './caches.js';
import { clusterLifecycle, watchForClusters } from './cluster/reconciler.js';
import type { Context } from './context.js';
import { controlPlaneLifecycle, watchForControlPlanes } from './control-plane/reconciler.js';
import { type Lifecycle, reconcileWith } from './lifecycle.js';
import { machineLifecycle, watchForMachines } from './machine/reconciler.js';
import type { Settings } from './settings.js';

const NAME = 'capn-manager';

export interface ManagerOptions {
  readonly host: Endpoint;
  readonly dial: (endpoint: Endpoint, options: TransportOptions) => Transport;
  readonly settings: Settings;
  readonly metrics: Metrics;
  readonly now: Clock;
  readonly log: Logger;
  /** Called once the caches are filled, on a standby too. */
  readonly onReady?: () => void;
}

/** Runs the controllers until the signal. It throws if it loses the leadership, with its writes cut off. */
export async function runManager(options: ManagerOptions, signal: AbortSignal): Promise<void> {
  const { dial, settings, metrics, now, log } = options;
  const open = (endpoint: Endpoint, target: 'host' | 'tenant', timeoutMilliseconds: number): Client =>
    new Client(dial(endpoint, { userAgent: NAME, timeoutMilliseconds, observe: metrics.requests(target) }), NAME);
  const host = open(options.host, 'host', 30_000);
  const caches = createCaches(host, settings.namespace, log);
  const connect = (endpoint: Endpoint): Client => open(endpoint, 'tenant', 5000);
  const context = { host, caches, connect, record: eventRecorder(host, NAME, now, log), settings, now, log };

  // The caches outlive the signal, because reconciles that are still running read them.
  const watching = new AbortController();
  const informers = Object.values(caches).map((informer) => informer.run(watching.signal));
  try {
    await Promise.race([Promise.all(Object.values(caches).map(({ synced }) => synced)), aborted(signal)]);
    if (signal.aborted) return;
    options.onReady?.();
    const lead = (term: AbortSignal): Promise<void> => runControllers(context, metrics, term);
    if (!settings.leaderElect) return await lead(signal);
    const lease = { namespace: settings.leaderElectionNamespace, name: leaseName(settings) };
    const election = new LeaderElection({ client: host, lease, identity: `${hostname()}_${randomUUID()}`, now, log });
    if ((await election.run(signal, lead)) === 'lost') throw new Error('lost the leader Lease');
  } finally {
    watching.abort();
    host.close();
    await Promise.all(informers);
  }
}

/** Managers that look after different objects must not wait for each other. */
function leaseName({ namespace, watchFilter }: Settings): string {
  return namespace || watchFilter ? `${NAME}-${digest([namespace, watchFilter], 10)}` : NAME;
}

async function runControllers(context: Context, metrics: Metrics, signal: AbortSignal): Promise<void> {
  const run = <T extends ProviderObject>(
    lifecycle: Lifecycle<T>,
    watchRelated: (context: Context, controller: Controller) => void,
  ): Promise<void> => {
    const name = lifecycle.informer.resource.kind;
    const controller = new Controller({
      name,
      reconcile: (key) => reconcileWith(context, lifecycle, key),
      workers: context.settings.concurrency,
      observe: metrics.reconciles(name),
      log: context.log,
    });
    watchRelated(context, controller.watch(lifecycle.informer));
    metrics.trackQueue(controller);
    return controller.run(signal);
  };
  metrics.leading.set(1);
  await Promise.all([
    run(controlPlaneLifecycle(context), watchForControlPlanes),
    run(clusterLifecycle(context), watchForClusters),
    run(bootstrapLifecycle(context), watchForBootstrapConfigs),
    run(machineLifecycle(context), watchForMachines),
  ]);
  metrics.leading.set(0);
}
