import assert from 'node:assert';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { destination, pino } from 'pino';
import { APP_LABEL } from '../../../src/api/labels.js';
import { GATEWAY_PORT, MANAGER_NAME, SYNCER_NAME } from '../../../src/api/names.js';
import { runSyncer } from '../../../src/cli/processes/syncer.js';
import { runManager } from '../../../src/controllers/manager.js';
import { parseSettings, type Settings } from '../../../src/controllers/settings.js';
import { Metrics } from '../../../src/kube/metrics.js';
import type { ProcessOptions } from '../../../src/kube/process.js';
import { PODS } from '../../../src/kube/resources.js';
import { Http2Transport, type Request, type Response } from '../../../src/kube/transport.js';
import { eventually } from '../eventually.js';
import type { ProviderProcess } from '../site.js';
import type { Host } from './host.js';

const NAMESPACE = 'capn-system';
const RESTRICTED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Stands between a process and an API server. `send` carries the request out. */
export type Intercept = (request: Request, send: () => Promise<Response>, to: 'host' | 'tenant') => Promise<Response>;

/** A sleep makes an endpoint, which may not be on loopback. Nothing here routes by one. */
const offLoopback = (request: Request): Request =>
  request.path.includes('/endpointslices/') ? { ...request, body: request.body?.replace('"127.', '"10.') } : request;

type Work = (options: ProcessOptions, signal: AbortSignal) => Promise<void>;

/** The manager or the syncer, in this process and with the rights of its own service account. */
export class Process implements ProviderProcess {
  intercept: Intercept | undefined;
  #metrics = new Metrics();
  /** Added to the time that it reads. */
  aheadMilliseconds = 0;
  /** JSON lines, at every level. */
  readonly logFile: string;
  readonly #host: Host;
  readonly #account: string;
  readonly #work: Work;
  #running: { stopping: AbortController; done: Promise<void> } | undefined;

  constructor(host: Host, account: string, work: Work) {
    this.#host = host;
    this.#account = account;
    this.#work = work;
    this.logFile = join(host.server.folder, `${account}.log`);
  }

  async start(): Promise<void> {
    if (this.#running) return;
    const stopping = new AbortController();
    this.#metrics = new Metrics();
    await new Promise<void>((onReady, fail) => {
      const done = this.#work(this.#options(onReady), stopping.signal);
      done.catch(fail);
      this.#running = { stopping, done };
    });
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.stopping.abort();
    await running?.done;
  }

  logs(): Promise<string> {
    return readFile(this.logFile, 'utf8');
  }

  metrics(): Promise<string> {
    return this.#metrics.registry.metrics();
  }

  scale(replicas: number): Promise<void> {
    assert(replicas <= 1, 'only one replica runs in this process');
    return replicas ? this.start() : this.stop();
  }

  async without<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.stop();
    try {
      return await work();
    } finally {
      await this.start();
    }
  }

  #options(onReady: () => void): ProcessOptions {
    const { server, network } = this.#host;
    const dial: ProcessOptions['dial'] = (endpoint, options) => {
      const to = endpoint.server === server.endpoint.server ? 'host' : 'tenant';
      const real = network
        .localUrl(endpoint.server)
        .then((url) => new Http2Transport({ ...endpoint, server: url }, options));
      return {
        send: (request) => {
          const send = async () => (await real).send(to === 'host' ? offLoopback(request) : request);
          return this.intercept ? this.intercept(request, send, to) : send();
        },
        close: () => void real.then((transport) => transport.close()),
      };
    };
    return {
      host: server.endpointFor(`system:serviceaccount:${NAMESPACE}:${this.#account}`, [
        `system:serviceaccounts:${NAMESPACE}`,
      ]),
      dial,
      route: (url) => network.localUrl(url),
      metrics: this.#metrics,
      now: () => new Date(Date.now() + this.aheadMilliseconds),
      log: pino(
        { level: 'debug', base: undefined, formatters: { level: (level) => ({ level }) } },
        destination({ dest: this.logFile, sync: true }),
      ),
      onReady,
    };
  }
}

export function managerOn(host: Host, given: Partial<Settings> = {}): Process {
  const defaults = {
    hostDnsDomain: 'cluster.local',
    concurrency: 10,
    leaderElect: false,
    image: 'example.com/capn:test',
  };
  const settings = parseSettings({ ...defaults, providerNamespace: NAMESPACE, ...given });
  return new Process(host, MANAGER_NAME, (options, signal) => runManager({ ...options, settings }, signal));
}

/** While it runs, a ready pod stands for it behind the gateway's Service. */
export function syncerOn(host: Host): Process {
  const { client, network } = host;
  return new Process(host, SYNCER_NAME, async (options, signal) => {
    const podIP = network.newAddress();
    const wanted = {
      metadata: { namespace: NAMESPACE, name: `${SYNCER_NAME}-${podIP}`, labels: { [APP_LABEL]: SYNCER_NAME } },
      // No scheduler has this name, so the kubelet leaves its status to us.
      spec: {
        schedulerName: 'none',
        serviceAccountName: SYNCER_NAME,
        containers: [{ name: 'syncer', image: 'capn', securityContext: RESTRICTED }],
      },
    };
    const pod = await eventually(() => client.create(PODS, wanted));
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: new Date().toISOString() }];
    const status = { phase: 'Running', podIP, podIPs: [{ ip: podIP }], conditions };
    await client.patch(PODS, pod.metadata, { status }, { subresource: 'status' });
    const flags = {
      providerNamespace: NAMESPACE,
      leaderElect: true,
      gatewayAddress: { host: podIP, port: GATEWAY_PORT },
    };
    await runSyncer(flags, options, signal).finally(() => client.delete(PODS, pod));
  });
}
