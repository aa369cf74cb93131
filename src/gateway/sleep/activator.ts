import { once } from 'node:events';
import { type IncomingMessage, ServerResponse } from 'node:http';
import * as http2 from 'node:http2';
import type { Socket } from 'node:net';
import { aborted, onAbort, sleep } from '../../kube/clock.js';
import type { Secret } from '../../kube/resources.js';
import { activatorTls, portOf, type Requester } from '../../protocol/activator.js';
import { apiRequestOf, identityOf } from './credentials.js';
import { decideRequest } from './decision.js';
import { canForward, forward, type Forwarded } from './forward.js';
import { endConnection, isHttp2, refuse, type Request, type Response, send } from './responses.js';
import { API_SERVER_ONLY, dialApiServer, type Route } from './upstream.js';
import type { ApiRequest } from './use.js';

const HOLD_MILLISECONDS = 120_000;
const MOST_HELD = 256;

const tlsOf = (secret: Secret): http2.SecureServerOptions & { allowPartialTrustChain: boolean } => ({
  ...activatorTls(secret),
  allowPartialTrustChain: true,
});

/** Aborts when the client leaves, or after the longest hold. */
function holdTimeout(response: Response): AbortSignal {
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), HOLD_MILLISECONDS);
  response.once('close', () => {
    clearTimeout(timer);
    over.abort();
  });
  return over.signal;
}

/** Node gives an upgrade no response, and one that is refused needs it. */
function responseOn(request: IncomingMessage, socket: Socket): Response {
  const response = new ServerResponse(request);
  response.assignSocket(socket);
  socket.on('error', () => socket.destroy()).on('drain', () => response.emit('drain'));
  return response.once('finish', () => socket.destroySoon());
}

/** Stands in for one sleeping tenant's API server: it holds a request until that is back, and then passes it on. */
export class Activator {
  readonly #server: http2.Http2SecureServer;
  readonly #requestWake: (requester: Requester, cause: string) => Promise<void>;
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Set<http2.ServerHttp2Session>();
  readonly #released = new AbortController();
  readonly #destroyed = new AbortController();
  /** The requests that are held or passed on. Each promise resolves with its answer's end. */
  readonly #pending = new Set<Promise<void>>();
  readonly #requested = new Set<Requester>();
  readonly #route: Route | undefined;
  #secret: Secret;
  #held = 0;

  constructor(secret: Secret, requestWake: (requester: Requester, cause: string) => Promise<void>, route?: Route) {
    this.#route = route;
    this.#secret = secret;
    this.#requestWake = requestWake;
    this.#server = http2.createSecureServer({
      ...tlsOf(secret),
      allowHTTP1: true,
      requestCert: true,
      rejectUnauthorized: false,
      SNICallback: (name, done) => done(name === API_SERVER_ONLY ? new Error('this is no API server') : null),
    });
    this.#server.on('request', (request, response) => this.#take(request, response));
    this.#server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      socket.unshift(head);
      this.#take(request, responseOn(request, socket), socket);
    });
    this.#server.maxConnections = 2 * MOST_HELD;
    this.#server.setTimeout(HOLD_MILLISECONDS + 10_000);
    this.#server.on('connection', (socket: Socket) =>
      this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket))),
    );
    this.#server.on('session', (session) =>
      this.#sessions.add(session.once('close', () => this.#sessions.delete(session))),
    );
  }

  get uid(): string | undefined {
    return this.#secret.metadata.uid;
  }

  async listen(host: string | undefined): Promise<void> {
    await once(this.#server.listen(portOf(this.#secret), host), 'listening');
  }

  /** Takes renewed certificates. */
  update(secret: Secret): void {
    if (secret !== this.#secret) this.#server.setSecureContext(tlsOf(secret));
    this.#secret = secret;
  }

  /** Passes on every request that waits, or still comes. Clients then dial again, and so find the API server itself. */
  release(): void {
    this.#released.abort();
    for (const session of this.#sessions) session.close();
  }

  /** Frees the port at once. Resolves when the last connection has ended. */
  close(): Promise<void> {
    this.release();
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }

  /** Resolves when the requests in progress have been answered. */
  async drain(): Promise<void> {
    void this.close();
    await Promise.all(this.#pending);
  }

  destroy(): void {
    this.#destroyed.abort();
    for (const socket of this.#sockets) socket.destroy();
  }

  #take(request: Request, response: Response, upgrade?: Socket): void {
    this.#answer(request, response, upgrade).catch((error: unknown) => {
      if (response.headersSent) response.destroy(error as Error);
      else refuse(response, 503, "the connection to this cluster's API server has failed: try again");
    });
  }

  async #answer(request: Request, response: Response, upgrade: Socket | undefined): Promise<void> {
    const identity = identityOf(request);
    const call = apiRequestOf(request, identity);
    if (!call) {
      endConnection(request, response);
      return refuse(
        response,
        401,
        "the client certificate has expired or is not from this cluster's CA: get a new kubeconfig",
      );
    }
    const forwarded = { request, response, upgrade, identity };
    if (this.#released.signal.aborted) return this.#hold(forwarded);
    const decision = decideRequest(call, this.#secret);
    if (decision.action === 'wake') {
      void this.#keepRequestingWake(decision.requester, call);
      return this.#hold(forwarded);
    }
    request.resume();
    if (decision.action === 'answer') return send(response, 200, decision.body, decision.type);
    if (decision.action === 'refuse') {
      // The next request of such a client is better off with whichever API server has started by then.
      if (decision.code === 503) endConnection(request, response);
      return refuse(response, decision.code, decision.message);
    }
    response.writeHead(200, { 'content-type': 'application/json' });
    response.write('\n');
    await this.#untilReleased(holdTimeout(response));
    response.end();
  }

  async #untilReleased(timeout: AbortSignal): Promise<void> {
    const over = new AbortController();
    const unlink = [this.#released.signal, timeout].map((signal) => onAbort(signal, () => over.abort()));
    await aborted(over.signal);
    for (const end of unlink) end();
  }

  async #hold(forwarded: Forwarded): Promise<void> {
    const { request, response, identity } = forwarded;
    const retry = (code: 429 | 503, message: string): void => {
      response.setHeader('retry-after', '5');
      endConnection(request, response);
      refuse(response, code, message);
    };
    if (this.#held >= MOST_HELD)
      return retry(429, `too many requests are waiting for this cluster to wake (limit ${MOST_HELD}): try again`);
    const ended = new Promise<void>((resolve) => response.once('close', resolve));
    this.#pending.add(ended);
    void ended.then(() => this.#pending.delete(ended));

    const timeout = holdTimeout(response);
    this.#held++;
    await this.#untilReleased(timeout);
    const server = await dialApiServer(() => this.#secret, !!identity, timeout, this.#route);
    this.#held--;
    if (server && identity && !canForward(identity)) {
      server.destroy();
      return retry(503, 'this cluster has woken, but a name in the client certificate cannot be forwarded: try again');
    }
    endConnection(request, response);
    if (!server) {
      const seconds = HOLD_MILLISECONDS / 1000;
      return refuse(
        response,
        503,
        `this cluster has not woken within ${seconds} s: see the conditions of its NestedControlPlane`,
      );
    }
    // A watch or an exec may be silent for as long as it likes.
    (isHttp2(request) ? request.stream.session : request.socket)?.setTimeout(0);
    await forward(forwarded, server);
  }

  async #keepRequestingWake(requester: Requester, { user, userAgent }: ApiRequest): Promise<void> {
    if (this.#requested.has(requester)) return;
    this.#requested.add(requester);
    const { signal } = this.#destroyed;
    do {
      try {
        return await this.#requestWake(requester, `a request by ${user} (${userAgent})`);
      } catch {
        await sleep(1000, signal);
      }
    } while (!signal.aborted && this.#held > 0);
    this.#requested.delete(requester);
  }
}
