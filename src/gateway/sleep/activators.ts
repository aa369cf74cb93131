import type { Logger } from 'pino';
import { ACTIVATOR_LABEL, wakeRequestName, type Requester } from '../../protocol/activator.js';
import { TENANT_LABEL } from '../../api/labels.js';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { messageOf } from '../../kube/errors.js';
import { Informer, withInformers } from '../../kube/informer.js';
import { controllerReference, type ObjectName } from '../../kube/objects.js';
import { CONFIG_MAPS, type Secret, SECRETS } from '../../kube/resources.js';
import type { Activators } from '../../syncer/sleep/serve.js';
import { Activator } from './activator.js';
import type { Route } from './upstream.js';

export interface ActivatorOptions {
  readonly host: Client;
  /** The hand-over namespace. */
  readonly namespace: string;
  /** Default: every address. */
  readonly address?: string;
  readonly route?: Route;
  readonly log: Logger;
}

// The host's nodes drop an activator from its Service a little after its Secret has gone, and a load balancer later still.
const LINGER_MILLISECONDS = 60_000;
// Longer than a wake, and shorter than the pod's grace period.
export const DRAIN_MILLISECONDS = 20_000;

/** Runs an activator for each sleeping tenant while `work` runs. That begins once they have all been tried. */
export async function withActivators(
  { host, namespace, address, route, log }: ActivatorOptions,
  signal: AbortSignal,
  work: (activators: Activators) => Promise<void>,
): Promise<void> {
  const secrets = new Informer(host, SECRETS, {
    namespace,
    labelSelector: ACTIVATOR_LABEL,
    indexes: { tenant: ({ metadata }) => [metadata.labels?.[ACTIVATOR_LABEL] ?? ''] },
    log,
  });
  const open = new Map<string, { activator: Activator; closeAt?: number }>();
  /** Those that no longer listen, and still carry a request such as an exec. */
  const closing = new Set<Activator>();

  async function requestWake(secret: Secret, requester: Requester, cause: string): Promise<void> {
    const labels = { [TENANT_LABEL]: secret.metadata.labels?.[ACTIVATOR_LABEL] ?? '' };
    const metadata = {
      namespace,
      name: wakeRequestName(secret, requester),
      labels,
      ownerReferences: [controllerReference(SECRETS, secret)],
    };
    await host.apply(CONFIG_MAPS, { metadata, data: { cause: cause.slice(0, 200) } }).catch((error: unknown) => {
      log.warn({ secret: secret.metadata.name, cause: messageOf(error) }, 'cannot ask for a tenant to be woken');
      throw error;
    });
  }

  async function reconcile({ name }: ObjectName): Promise<Result> {
    const secret = secrets.get({ namespace, name });
    const current = open.get(name);
    if (current && secret && current.activator.uid === secret.metadata.uid) return DONE;
    if (current) {
      current.activator.release();
      current.closeAt ??= performance.now() + LINGER_MILLISECONDS;
      if (!secret && current.closeAt > performance.now()) return retryAfter(current.closeAt - performance.now());
      closing.add(current.activator);
      void current.activator.close().then(() => closing.delete(current.activator));
      open.delete(name);
    }
    if (!secret) return DONE;
    const activator = new Activator(secret, (requester, cause) => requestWake(secret, requester, cause), route);
    open.set(name, { activator });
    await activator.listen(address).catch((error: unknown) => {
      open.delete(name);
      throw error;
    });
    return DONE;
  }

  // Not in the reconcile, which would miss a certificate that comes just before the Secret's end.
  secrets.onChange((secret) => {
    const activator = open.get(secret.metadata.name)?.activator;
    try {
      if (activator?.uid === secret.metadata.uid) activator?.update(secret);
    } catch (error) {
      log.error({ secret: secret.metadata.name, cause: messageOf(error) }, 'cannot load a certificate');
    }
  });

  await withInformers([secrets], signal, async () => {
    // The controller logs and retries those that fail.
    await Promise.allSettled(secrets.list().map(({ metadata }) => reconcile(metadata)));
    const stop = new AbortController();
    const running = new Controller({ name: 'activators', reconcile, log }).watch(secrets).run(stop.signal);
    try {
      await work({ secretOf: (id) => secrets.lookUp('tenant', id)[0], requestWake });
    } finally {
      stop.abort();
      await running;
      // A request that is held cannot go to another replica, so it gets the time of a wake to be answered.
      const activators = [...closing, ...[...open.values()].map(({ activator }) => activator)];
      const drained = new AbortController();
      void Promise.all(activators.map((activator) => activator.drain())).then(() => drained.abort());
      await sleep(DRAIN_MILLISECONDS, drained.signal);
      for (const activator of activators) activator.destroy();
    }
  });
}
