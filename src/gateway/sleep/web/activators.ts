import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { TENANT_LABEL } from '../../../api/labels.js';
import { aborted, sleep } from '../../../kube/clock.js';
import { Controller, DONE, type Result, retryAfter } from '../../../kube/controller.js';
import { messageOf } from '../../../kube/errors.js';
import { Informer, withInformers } from '../../../kube/informer.js';
import { controllerReference, type ObjectName, secretText } from '../../../kube/objects.js';
import { CONFIG_MAPS, PODS, type Secret, SECRETS } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import * as protocol from '../../../protocol/web-activator.js';
import { type ActivatorOptions, DRAIN_MILLISECONDS } from '../activators.js';
import { type Connections, WEB_LIMITS, WebActivator } from './activator.js';
import { leaveSlices } from './leave.js';
import { Questions } from './questions.js';
import { selfSignedContext, type TlsTermination } from './tls.js';

interface Listener {
  readonly secret: Secret;
  readonly activator: WebActivator;
  readonly questions: Questions;
}

const tenantOf = ({ metadata }: Secret): string => metadata.labels?.[protocol.WEB_ACTIVATOR_LABEL] ?? '';

/**
 * Runs a web activator for each of the manager's Secrets while `work` runs. That begins once they have all been tried.
 * The connections that are open at the signal get the time of a wake to end.
 */
export async function withWebActivators(
  { host, namespace, address, log }: ActivatorOptions,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const secrets = new Informer(host, SECRETS, { namespace, labelSelector: protocol.WEB_ACTIVATOR_LABEL, log });
  const secureContext = selfSignedContext();
  const replica = randomUUID().slice(0, 8);
  const questionName = ({ metadata }: Secret): string => `web-${metadata.uid}-${replica}`;
  const listeners = new Map<string, Listener>();
  /** The ports that an ingress controller may still take for those of their last tenant, by their Secrets' names. */
  const closed = new Map<string, { tenant: string; until: number }>();
  const byTenant = new Map<string, Connections>();

  const sockets = (): Socket[] => [...byTenant.values()].flatMap(({ open }) => [...open]);

  function create(secret: Secret): Listener {
    const tenant = tenantOf(secret);
    const metadata = {
      namespace,
      name: questionName(secret),
      labels: { [TENANT_LABEL]: tenant },
      ownerReferences: [controllerReference(SECRETS, secret)],
    };
    const questions = new Questions(async (question) => {
      await host.apply(CONFIG_MAPS, { metadata, data: { ...question } }).catch((error: unknown) => {
        log.warn({ secret: secret.metadata.name, cause: messageOf(error) }, 'cannot ask where a web request may go');
        throw error;
      });
    });
    const isCurrent = async ({ pod: name, address: ip }: protocol.Destination): Promise<boolean> => {
      const pod = await host.get(PODS, name);
      const isOwn = pod?.metadata.labels?.[TENANT_LABEL] === tenant;
      return isOwn && isPodReady(pod) && !!pod.status?.podIPs?.some((one) => one.ip === ip);
    };
    const termination = (): TlsTermination | undefined => {
      const offered = secretText(secrets.get(secret.metadata), protocol.TLS_PROTOCOL_KEY);
      return offered ? { secureContext, protocol: offered } : undefined;
    };
    const connections = byTenant.get(tenant) ?? { open: new Set(), held: new Set(), silent: new Set() };
    byTenant.set(tenant, connections);
    const ask = questions.ask.bind(questions);
    return {
      secret,
      questions,
      activator: new WebActivator({ ask, isCurrent, termination, connections, limits: WEB_LIMITS }),
    };
  }

  function close(name: string, { secret, activator }: Listener): void {
    activator.close();
    listeners.delete(name);
    closed.set(name, { tenant: tenantOf(secret), until: performance.now() + protocol.WEB_LINGER_MILLISECONDS });
    const tenants = new Set([...listeners.values()].map((one) => tenantOf(one.secret)));
    for (const [tenant, { open }] of byTenant) if (open.size === 0 && !tenants.has(tenant)) byTenant.delete(tenant);
  }

  async function reconcile({ name }: ObjectName): Promise<Result> {
    const secret = secrets.get({ namespace, name });
    const current = listeners.get(name);
    if (current && secret && current.secret.metadata.uid === secret.metadata.uid) {
      const answer = protocol.answersIn(secret)[questionName(secret)];
      if (answer) current.questions.take(answer);
      return DONE;
    }
    if (current) close(name, current);
    const last = closed.get(name);
    const wait = (last?.until ?? 0) - performance.now();
    if (wait > 0 && (!secret || tenantOf(secret) !== last?.tenant)) return retryAfter(wait);
    closed.delete(name);
    if (!secret) return DONE;
    const listener = create(secret);
    listeners.set(name, listener);
    await listener.activator.listen(protocol.webPortOf(secret), address, sockets()).catch((error: unknown) => {
      listeners.delete(name);
      throw error;
    });
    return DONE;
  }

  await withInformers([secrets], signal, async () => {
    // The controller logs and retries those that fail.
    await Promise.allSettled(secrets.list().map(({ metadata }) => reconcile(metadata)));
    const stop = new AbortController();
    const running = new Controller({ name: 'web-activators', reconcile, log }).watch(secrets).run(stop.signal);
    const stoppedAt = aborted(signal).then(() => performance.now());
    try {
      await work();
      await leaveSlices(host, secrets.list(), log);
      const deadline = signal.aborted ? (await stoppedAt) + DRAIN_MILLISECONDS : 0;
      while (sockets().length > 0 && performance.now() < deadline) await sleep(100);
    } finally {
      stop.abort();
      await running;
      for (const { activator } of listeners.values()) activator.close();
      for (const socket of sockets()) socket.destroy();
    }
  });
}
