import { afterAll, afterEach, beforeAll, beforeEach } from '@jest/globals';
import { pino } from 'pino';
import { Client } from '../../../src/kube/client.js';
import type { Endpoint } from '../../../src/kube/endpoint.js';
import { Informer, type InformerOptions } from '../../../src/kube/informer.js';
import type { KubeObject, Resource } from '../../../src/kube/objects.js';
import { CONFIG_MAPS, NAMESPACES } from '../../../src/kube/resources.js';
import { Http2Transport, type Request, type Response, type TransportOptions } from '../../../src/kube/transport.js';
import { type ApiServer, startApiServer } from '../../support/api-server.js';
import { TcpProxy } from './proxy.js';

/** Stands between a client and its real transport, to see requests or to delay them. */
export type Tap = (request: Request, send: (request: Request) => Promise<Response>) => Promise<Response>;

export const isWatch = (request: Request) => request.path.includes('watch=true');
export const namesOf = (objects: readonly KubeObject[]) => objects.map(({ metadata }) => metadata.name).sort();

export function gate() {
  let open: () => void = () => undefined;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** One API server for the file, and a namespace, a log and a signal for each test. */
export class Fixture {
  server!: ApiServer;
  namespace = '';
  logged: { msg: string; cause?: string }[] = [];
  stopper = new AbortController();
  readonly log = pino({ level: 'debug' }, { write: (line) => this.logged.push(JSON.parse(line)) });
  readonly #cleanups: (() => unknown)[] = [];

  constructor(flags: readonly string[] = []) {
    let tests = 0;
    beforeAll(async () => {
      this.server = await startApiServer({ flags });
    });
    afterAll(() => this.server?.stop());
    beforeEach(async () => {
      this.namespace = `test-${++tests}`;
      this.logged = [];
      this.stopper = new AbortController();
      await this.server.client.create(NAMESPACES, { metadata: { name: this.namespace } });
    });
    afterEach(async () => {
      this.server.thaw();
      this.stopper.abort();
      await Promise.all(this.#cleanups.splice(0).map((cleanup) => cleanup()));
    });
  }

  get causes(): string {
    return this.logged.map(({ cause }) => cause).join('\n');
  }

  named(name: string) {
    return { namespace: this.namespace, name };
  }

  configMap(name: string, data: Record<string, string> = {}) {
    return this.server.client.create(CONFIG_MAPS, { metadata: this.named(name), data });
  }

  connect({
    endpoint = this.server.endpoint,
    tap,
    ...options
  }: TransportOptions & { endpoint?: Endpoint; tap?: Tap } = {}) {
    const transport = new Http2Transport(endpoint, options);
    const send = (request: Request) => transport.send(request);
    const close = () => transport.close();
    this.#cleanups.push(close);
    return new Client({ send: (request) => (tap ? tap(request, send) : send(request)), close }, 'test');
  }

  async proxy() {
    const proxy = new TcpProxy(this.server.port);
    this.#cleanups.push(() => proxy.close());
    return { proxy, endpoint: { ...this.server.endpoint, server: await proxy.listen() } };
  }

  inform<T extends KubeObject>(client: Client, resource: Resource<T>, options: Partial<InformerOptions<T>> = {}) {
    const informer = new Informer(client, resource, { namespace: this.namespace, log: this.log, ...options });
    const running = informer.run(this.stopper.signal);
    this.#cleanups.push(() => running);
    return informer;
  }
}
