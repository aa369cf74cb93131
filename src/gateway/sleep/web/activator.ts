import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { backoff, sleep } from '../../../kube/clock.js';
import { canonicalAddress } from '../../../kube/ranges.js';
import { type Destination, type Verdict, WEB_HOLD_MILLISECONDS } from '../../../protocol/web-activator.js';
import { acceptTls, continueTls, SOCKET_OPTIONS, startsTls, type TlsTermination } from './tls.js';

export interface WebLimits {
  /** For one tenant, of which `held` may be waiting for a pod. */
  readonly connections: number;
  readonly held: number;
  readonly holdMilliseconds: number;
  /** An ingress controller must not keep a connection to the syncer for ever, whether it is silent or in use. */
  readonly idleMilliseconds: number;
  readonly lifeMilliseconds: number;
}

export const WEB_LIMITS: WebLimits = {
  connections: 1024,
  held: 256,
  holdMilliseconds: WEB_HOLD_MILLISECONDS,
  idleMilliseconds: 120_000,
  lifeMilliseconds: 3_600_000,
};

/** All of one tenant's activators share one. */
export interface Connections {
  readonly open: Set<Socket>;
  readonly held: Set<Socket>;
  /** Those that have sent no request, oldest first. */
  readonly silent: Set<Socket>;
}

export interface WebActivatorOptions {
  readonly ask: (client: string, signal: AbortSignal) => Promise<Verdict | undefined>;
  /** Whether the pod is still ready at that address. */
  readonly isCurrent: (destination: Destination) => Promise<boolean>;
  /** Undefined while a handshake is to be passed on like any other bytes. */
  readonly termination: () => TlsTermination | undefined;
  readonly connections: Connections;
  readonly limits: WebLimits;
}

/** Enough of a held request is read to see its client leave. The rest of a long body waits in the network. */
const BUFFERED_BYTES = 64 << 10;
const BUFFERED_CHUNKS = 128;
const CONNECT_MILLISECONDS = 2000;
const CLOSE_MILLISECONDS = 5000;

/** Only a client of HTTP/1 can be told why. */
function refuse(client: Socket, [first]: readonly Buffer[], message: string): void {
  if (!/^[A-Z]+ (?!\* HTTP\/2)\S/.test(first?.toString('latin1', 0, 32) ?? '')) return void client.destroy();
  const headers = [
    'HTTP/1.1 503 Service Unavailable',
    'content-type: text/plain',
    `content-length: ${Buffer.byteLength(message) + 1}`,
    'cache-control: no-store',
    'retry-after: 5',
    'connection: close',
  ];
  // To close with bytes unread would reset the connection, and could lose the answer.
  client.resume().end(`${headers.join('\r\n')}\r\n\r\n${message}\n`);
  setTimeout(() => client.destroy(), CLOSE_MILLISECONDS).unref();
}

function forget({ open, silent }: Connections, client: Socket): void {
  open.delete(client);
  silent.delete(client);
}

function join(client: Socket, server: Socket, buffered: readonly Buffer[]): void {
  client.once('close', () => server.destroy());
  server.once('close', () => client.destroySoon());
  for (const chunk of buffered) server.write(chunk);
  client.pipe(server).pipe(client);
}

/**
 * Stands in for one port of a Service: it holds a connection until the manager names a pod for it, and then passes its
 * bytes on. It reads no request, so TLS, HTTP/2 and WebSockets all pass.
 */
export class WebActivator {
  readonly #options: WebActivatorOptions;
  readonly #server: Server;
  readonly #holds = new Set<AbortController>();

  constructor(options: WebActivatorOptions) {
    this.#options = options;
    this.#server = createServer(SOCKET_OPTIONS, (client) => this.#accept(client));
  }

  /**
   * Resolves with the port.
   * @param earlier The connections of every tenant. An ingress controller keeps connections by address, and would send
   * this Service's requests down one that still leads from this port to another's pod. So those are ended first.
   */
  async listen(port: number, host: string | undefined, earlier: readonly Socket[]): Promise<number> {
    for (const socket of earlier) if (socket.localPort === port) socket.destroy();
    await once(this.#server.listen(port, host), 'listening');
    return (this.#server.address() as AddressInfo).port;
  }

  /** Frees the port, and refuses the connections that are held. Those that have reached a pod go on. */
  close(): void {
    this.#server.close();
    for (const hold of this.#holds) hold.abort();
  }

  #accept(client: Socket): void {
    const { connections, limits } = this.#options;
    const end = (): void => void client.destroy();
    // Or anyone could keep a site from being woken, with connections that send nothing.
    const [oldest] = connections.open.size >= limits.connections ? connections.silent : [];
    if (oldest) forget(connections, oldest.destroy());
    if (connections.open.size >= limits.connections || !client.remoteAddress) return end();
    const address = canonicalAddress(client.remoteAddress);
    const life = setTimeout(end, limits.lifeMilliseconds);
    connections.open.add(client);
    connections.silent.add(client);
    client.once('close', () => {
      clearTimeout(life);
      forget(connections, client);
    });
    this.#awaitRequest(client, address, () => connections.silent.delete(client));
  }

  #awaitRequest(client: Socket, address: string, onRequest: () => void): void {
    const { limits, termination } = this.#options;
    const end = (): void => void client.destroy();
    client.setTimeout(limits.idleMilliseconds).on('timeout', end).on('error', end);
    const buffered: Buffer[] = [];
    const buffer = (chunk: Buffer): void => {
      buffered.push(chunk);
      if (client.bytesRead > BUFFERED_BYTES || buffered.length > BUFFERED_CHUNKS) client.pause();
    };
    // A client that ends its half before it has reached a pod has given up. That shows only if all of its request was read.
    client.on('data', buffer).once('end', end);
    // A health check or a port scan that only connects is no request.
    client.once('data', (first: Buffer) => {
      const tls = startsTls(first) && !(client instanceof TLSSocket) && termination();
      if (tls) {
        client.off('data', buffer).off('end', end).setTimeout(0);
        return this.#awaitRequest(acceptTls(client, first, tls), address, onRequest);
      }
      onRequest();
      void this.#hold(client, address).then((outcome) => {
        client.off('data', buffer);
        if (typeof outcome === 'string') return refuse(client, buffered, outcome);
        if (client.destroyed) return void outcome.destroy();
        join(client.off('end', end).setTimeout(limits.idleMilliseconds), outcome, buffered.splice(0));
      });
    });
  }

  /** Resolves with a connection to a pod, or with why there is none. */
  async #hold(client: Socket, address: string): Promise<Socket | string> {
    const { ask, connections, limits } = this.#options;
    if (connections.held.size >= limits.held)
      return `Too many requests are waiting for this site to start (limit ${limits.held}). Try again.`;
    const hold = new AbortController();
    const timer = setTimeout(() => hold.abort(), limits.holdMilliseconds);
    client.setTimeout(0).once('close', () => hold.abort());
    connections.held.add(client);
    this.#holds.add(hold);
    try {
      // A pod can be ready before it listens, and before the host lets the syncer reach it.
      for (let failures = 0; !hold.signal.aborted; await sleep(backoff(failures++, 100, 2000), hold.signal)) {
        const verdict = await ask(address, hold.signal);
        if (verdict && 'refusal' in verdict) return verdict.refusal;
        const server = verdict && (await this.#dial(verdict, client, hold.signal));
        if (server) return server;
      }
      return 'This site has not started in time: its Service has no pod that is ready and accepts connections. Try again.';
    } finally {
      clearTimeout(timer);
      connections.held.delete(client);
      this.#holds.delete(hold);
    }
  }

  async #dial(destination: Destination, client: Socket, signal: AbortSignal): Promise<Socket | undefined> {
    const server = connect({ host: destination.address, port: destination.port, ...SOCKET_OPTIONS });
    server.on('error', () => server.destroy());
    try {
      await once(server, 'connect', { signal: AbortSignal.timeout(CONNECT_MILLISECONDS) });
      // Afterwards, since the host could have given the address to another tenant's pod up to the moment of connecting.
      if ((await this.#options.isCurrent(destination)) && !server.destroyed)
        return client instanceof TLSSocket ? await continueTls(server, client, signal) : server;
    } catch {
      // It is tried again for as long as the client is held.
    }
    server.destroy();
    return undefined;
  }
}
