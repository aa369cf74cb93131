import type { Logger } from 'pino';
import { DOOR_LABEL, knockName } from '../../api/door.js';
import { TENANT_LABEL } from '../../api/labels.js';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { messageOf } from '../../kube/errors.js';
import { Informer } from '../../kube/informer.js';
import { withInformers } from '../../kube/informer-group.js';
import { controllerReference, type ObjectName } from '../../kube/objects.js';
import { CONFIG_MAPS, SECRETS, type Secret } from '../../kube/resources.js';
import { Door } from './door.js';

export interface DoorsOptions {
  readonly host: Client;
  /** The hand-over namespace. */
  readonly namespace: string;
  /** Default: every address. */
  readonly address?: string;
  readonly log: Logger;
}

// The host's nodes drop a door from its Service a little after its Secret has gone.
const LINGER_MILLISECONDS = 15_000;
const FLUSH_MILLISECONDS = 200;

/** Keeps a door open for each sleeping tenant while `work` runs. That begins once they have all been tried. */
export async function withDoors(
  { host, namespace, address, log }: DoorsOptions,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const secrets = new Informer(host, SECRETS, { namespace, labelSelector: DOOR_LABEL, log });
  const open = new Map<string, { door: Door; closeAt?: number }>();

  async function knock(secret: Secret, cause: string): Promise<void> {
    const labels = { [TENANT_LABEL]: secret.metadata.labels?.[DOOR_LABEL] ?? '' };
    const metadata = {
      namespace,
      name: knockName(secret),
      labels,
      ownerReferences: [controllerReference(SECRETS, secret)],
    };
    await host.apply(CONFIG_MAPS, { metadata, data: { cause } }).catch((error: unknown) => {
      log.warn({ secret: secret.metadata.name, cause: messageOf(error) }, 'cannot ask for a tenant to be woken');
      throw error;
    });
  }

  async function reconcile({ name }: ObjectName): Promise<Result> {
    const secret = secrets.get({ namespace, name });
    const current = open.get(name);
    if (current && secret && current.door.uid === secret.metadata.uid) {
      current.door.update(secret);
      return DONE;
    }
    if (current) {
      current.door.release();
      current.closeAt ??= performance.now() + LINGER_MILLISECONDS;
      if (!secret && current.closeAt > performance.now()) return retryAfter(current.closeAt - performance.now());
      await sleep(FLUSH_MILLISECONDS);
      current.door.close();
      open.delete(name);
    }
    if (!secret) return DONE;
    const door = new Door(secret, (cause) => knock(secret, cause));
    await door.listen(address);
    open.set(name, { door });
    return DONE;
  }

  await withInformers([secrets], signal, async () => {
    // The controller tells of those that fail.
    await Promise.allSettled(secrets.list().map(({ metadata }) => reconcile(metadata)));
    const stop = new AbortController();
    const running = new Controller({ name: 'doors', reconcile, log }).watch(secrets).run(stop.signal);
    try {
      await work();
    } finally {
      stop.abort();
      await running;
      // Those who wait go to another replica.
      for (const { door } of open.values()) door.release();
      if (open.size > 0) await sleep(FLUSH_MILLISECONDS);
      for (const { door } of open.values()) door.close();
    }
  });
}
