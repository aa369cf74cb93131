import { Readable } from 'node:stream';
import { pino } from 'pino';
import { runManager } from '../../src/controllers/manager.js';
import { parseSettings, type Settings } from '../../src/controllers/settings.js';
import { type Endpoint, loadEndpoint } from '../../src/kube/endpoint.js';
import { Metrics } from '../../src/kube/metrics.js';
import type { Request, Response } from '../../src/kube/transport.js';
import { dial, MANAGER } from './host.js';
import { kubectl } from './shell.js';
import { site } from './site.js';

/** Stands between the manager and the host or a tenant. `send` carries the request out. */
export type Intercept = (request: Request, send: () => Promise<Response>) => Promise<Response>;

let account: Promise<Endpoint> | undefined;

async function managerAccount(): Promise<Endpoint> {
  const admin = loadEndpoint();
  const { ca } = (await admin.credentials()).tls;
  const token = await kubectl(['create', 'token', 'capn-manager', '-n', MANAGER.namespace, '--duration=6h']);
  const credentials = { tls: { ca }, headers: { authorization: `Bearer ${token.trim()}` } };
  return { server: admin.server, credentials: () => Promise.resolve(credentials) };
}

/** Runs the manager in this process, with the rights of the installed one, which must be scaled to 0. */
export async function runLocalManager(
  settings: Partial<Settings>,
  signal: AbortSignal,
  intercept: Intercept = (_request, send) => send(),
): Promise<void> {
  account ??= managerAccount();
  const defaults = { hostDnsDomain: 'cluster.local', concurrency: 10, leaderElect: false };
  await runManager(
    {
      host: await account,
      dial: (endpoint, options) => {
        const real = dial(() => endpoint, options);
        return { send: (request) => intercept(request, () => real.send(request)), close: () => real.close() };
      },
      route: (url) => site.route(url),
      settings: parseSettings({ ...defaults, providerNamespace: MANAGER.namespace, ...settings }),
      metrics: new Metrics(),
      now: () => new Date(),
      log: pino({ level: 'silent' }),
    },
    signal,
  );
}

/** Keeps `manage` going for as long as `work` takes. */
export async function whileManaged<T>(
  manage: (signal: AbortSignal) => Promise<void>,
  work: () => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const managing = manage(stop.signal);
  try {
    return await Promise.race([work(), managing.then(() => Promise.reject(new Error('the manager stopped early')))]);
  } finally {
    stop.abort();
    await managing;
  }
}

export function refusal(status: number): Response {
  return { status, body: Readable.from([JSON.stringify({ message: 'refused by the test' })]) };
}
