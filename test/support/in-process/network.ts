import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Informer } from '../../../src/kube/informer.js';
import type { Pod, Service } from '../../../src/kube/resources.js';
import { matches } from '../../../src/kube/selectors.js';
import { isFinished, isPodReady } from '../../../src/kube/workloads.js';

/** Plays the host's DNS and kube-proxy. Every address that it leads to is on loopback. */
export class Network {
  readonly #prefix = `127.${randomInt(1, 255)}`;
  #addresses = 0;
  readonly #pods: Informer<Pod>;
  readonly #services: Informer<Service>;
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Duplex>();
  readonly #proxied = new Set<Duplex>();
  #isStalled = false;
  readonly #forwards = new Map<string, Promise<number>>();

  constructor(pods: Informer<Pod>, services: Informer<Service>) {
    this.#pods = pods;
    this.#services = services;
    this.#addresses = 256 * randomInt(200);
  }

  /** For a pod whose process listens on its usual ports. */
  newAddress(): string {
    this.#addresses += this.#addresses % 256 === 254 ? 3 : 1;
    return `${this.#prefix}.${this.#addresses >> 8}.${this.#addresses & 255}`;
  }

  /** A value for HTTPS_PROXY, by which a Go program reaches Services and asks no resolver. */
  async proxy(): Promise<string> {
    const server = createHttpServer().on('connect', ({ url }, socket) => {
      const { hostname, port } = new URL(`http://${url}`);
      this.#proxied.add(socket.once('close', () => this.#proxied.delete(socket)));
      if (this.#isStalled) socket.cork();
      this.#splice(socket, hostname, Number(port), 'HTTP/1.1 200 OK\r\n\r\n');
    });
    return `http://127.0.0.1:${await this.#listen(server)}`;
  }

  /** Holds back all that the proxy's clients are sent, for as long as the work lasts. */
  async whileStalled(work: () => Promise<unknown>): Promise<void> {
    this.#isStalled = true;
    for (const socket of this.#proxied) socket.cork();
    await work().finally(() => {
      this.#isStalled = false;
      for (const socket of this.#proxied) socket.uncork();
    });
  }

  /** A URL on 127.0.0.1 for one that names a Service or its address. */
  async localUrl(url: string): Promise<string> {
    const { hostname, port } = new URL(url);
    if (hostname.startsWith('127.')) return url;
    const forward =
      this.#forwards.get(url) ?? this.#listen(createServer((socket) => this.#splice(socket, hostname, Number(port))));
    this.#forwards.set(url, forward);
    return `https://127.0.0.1:${await forward}`;
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(server: Server): Promise<number> {
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  resolve(hostname: string, port: number): { host: string; port: number } | undefined {
    const [namespace, name = '', podName] = hostname.split('.svc')[0]?.split('.').reverse() ?? [];
    const service =
      this.#services.list().find((one) => one.spec?.clusterIP === hostname) ?? this.#services.get({ namespace, name });
    const spec = service?.spec;
    if (spec?.externalName) return this.resolve(spec.externalName, port);
    if (!service || !spec) return undefined;
    const pod = this.#podsOf(service)
      .filter((one) => spec.clusterIP !== 'None' || one.metadata.name === podName)
      .find((one) => spec.publishNotReadyAddresses || isPodReady(one));
    const target = spec.ports?.find((one) => one.port === port)?.targetPort;
    return pod && { host: pod.status?.podIP ?? '', port: typeof target === 'number' ? target : port };
  }

  /** A hosts file. Go reads it at most every 5 s, so a Service with no ready pod leads to those that are starting. */
  hosts(): string {
    const lines = this.#services.list().flatMap((service) => {
      const name = `${service.metadata.name}.${service.metadata.namespace}.svc`;
      const pods = this.#podsOf(service).filter((pod) => !isFinished(pod));
      if (service.spec?.clusterIP === 'None')
        return pods.map(({ spec, status }) => `${status?.podIP} ${spec?.hostname}.${name}\n`);
      return (pods.some(isPodReady) ? pods.filter(isPodReady) : pods).map(({ status }) => `${status?.podIP} ${name}\n`);
    });
    return lines.join('');
  }

  #podsOf({ metadata, spec: { selector } = {} }: Service): Pod[] {
    if (!selector) return [];
    return this.#pods
      .list()
      .filter((one) => one.metadata.namespace === metadata.namespace && one.status?.podIP?.startsWith('127.'))
      .filter((one) => matches({ matchLabels: selector }, one.metadata.labels));
  }

  #splice(socket: Duplex, hostname: string, port: number, greeting = ''): void {
    socket.on('error', () => undefined);
    const target = this.resolve(hostname, port);
    if (!target) return void socket.destroy();
    const upstream = connect({ ...target, noDelay: true }, () => {
      socket.write(greeting);
      socket.pipe(upstream).pipe(socket);
    });
    this.#sockets.add(socket);
    upstream.on('error', () => undefined).on('close', () => socket.destroy());
    socket.on('close', () => {
      this.#sockets.delete(socket);
      upstream.destroy();
    });
  }
}
