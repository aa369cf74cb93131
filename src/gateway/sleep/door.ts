import { once } from 'node:events';
import {
  createSecureServer,
  type Http2SecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
  type SecureServerOptions,
} from 'node:http2';
import type { Socket } from 'node:net';
import { doorTls, portOf, recordedAnswer } from '../../api/door.js';
import { MANAGER_USER } from '../../api/names.js';
import { onAbort, sleep } from '../../kube/clock.js';
import type { Secret } from '../../kube/resources.js';
import { parsePath } from '../target.js';
import { type Call, isCore, isPodPath, isUse } from './use.js';
import { callOf } from './visitor.js';

const HOLD_MILLISECONDS = 120_000;
const MOST_HELD = 256;
// Until every node has dropped the door from the Service, a client can come back. Go gives up after ten redirects.
const RETURN_MILLISECONDS = 300;

type Request = Http2ServerRequest;
type Response = Http2ServerResponse;

const REASONS = {
  400: 'BadRequest',
  401: 'Unauthorized',
  404: 'NotFound',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
};

function send(response: Response, code: number, body: string): void {
  response.writeHead(code, { 'content-type': 'application/json' }).end(body);
}

function refuse(response: Response, code: keyof typeof REASONS, message: string): void {
  send(
    response,
    code,
    JSON.stringify({ apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: REASONS[code], code, message }),
  );
}

/** Has the client dial again for its next request, which may then reach an API server. Call it before answering. */
function endConnection(request: Request, response: Response): void {
  if (request.httpVersionMajor === 2) request.stream.session?.close();
  else response.setHeader('connection', 'close');
}

const tlsOf = (secret: Secret): SecureServerOptions & { allowPartialTrustChain: boolean } => ({
  ...doorTls(secret),
  allowPartialTrustChain: true,
});

/** Stands in for one sleeping tenant's API server. It never passes a request on. */
export class Door {
  readonly #server: Http2SecureServer;
  readonly #knock: (cause: string) => Promise<void>;
  readonly #sockets = new Set<Socket>();
  readonly #released = new AbortController();
  #secret: Secret;
  #held = 0;
  #isKnocking = false;

  /** @param knock Asks for the tenant to be woken. */
  constructor(secret: Secret, knock: (cause: string) => Promise<void>) {
    this.#secret = secret;
    this.#knock = knock;
    const options = { ...tlsOf(secret), allowHTTP1: true, requestCert: true, rejectUnauthorized: false };
    this.#server = createSecureServer(options, (request, response) => {
      this.#answer(request, response).catch(() => response.destroy());
    });
    this.#server.maxConnections = 2 * MOST_HELD;
    this.#server.setTimeout(HOLD_MILLISECONDS + 10_000);
    this.#server.on('connection', (socket: Socket) =>
      this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket))),
    );
  }

  get uid(): string | undefined {
    return this.#secret.metadata.uid;
  }

  async listen(host: string | undefined): Promise<void> {
    await once(this.#server.listen(portOf(this.#secret), host), 'listening');
  }

  /** Takes a renewed certificate. */
  update(secret: Secret): void {
    if (secret !== this.#secret) this.#server.setSecureContext(tlsOf(secret));
    this.#secret = secret;
  }

  /** Sends everybody who waits, or still comes, back to the address that they asked for. */
  release(): void {
    this.#released.abort();
  }

  close(): void {
    this.release();
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #answer(request: Request, response: Response): Promise<void> {
    const call = callOf(request);
    request.resume();
    // As a Location, anything else could name another host.
    if (!/^\/(?![/\\])/.test(request.url)) return refuse(response, 400, 'the path must begin with one slash');
    if (this.#released.signal.aborted) return sleep(RETURN_MILLISECONDS).then(() => this.#redirect(request, response));
    // Under its own name, the manager calls a sleeping tenant only with work to do, such as removing a Node.
    if (call && (isUse(call) || call.user === MANAGER_USER)) return this.#hold(call, request, response);
    if (call && isCore(call)) return this.#humourCore(call, request, response);
    endConnection(request, response);
    if (call) refuse(response, 503, "this cluster is asleep: a request with a user's credentials wakes it");
    else refuse(response, 401, "the client certificate is not this cluster's, or has expired");
  }

  /** Resolves at the release, when the client leaves, or after the longest hold. */
  async #wait(response: Response): Promise<void> {
    const over = new AbortController();
    const unlink = onAbort(this.#released.signal, () => over.abort());
    response.once('close', () => over.abort());
    await sleep(HOLD_MILLISECONDS, over.signal);
    unlink();
  }

  async #hold({ user, userAgent }: Call, request: Request, response: Response): Promise<void> {
    void this.#keepKnocking(`a request by ${user} (${userAgent})`.slice(0, 200));
    if (this.#held >= MOST_HELD) {
      response.setHeader('retry-after', '5');
      endConnection(request, response);
      return refuse(response, 429, `this cluster is waking, and ${MOST_HELD} requests wait for it already`);
    }
    this.#held++;
    await this.#wait(response).finally(() => this.#held--);
    if (this.#released.signal.aborted) return this.#redirect(request, response);
    endConnection(request, response);
    refuse(
      response,
      503,
      `this cluster has not woken within ${HOLD_MILLISECONDS / 1000} s: its NestedControlPlane says why`,
    );
  }

  async #keepKnocking(cause: string): Promise<void> {
    if (this.#isKnocking) return;
    this.#isKnocking = true;
    const { signal } = this.#released;
    while (
      !signal.aborted &&
      !(await this.#knock(cause).then(
        () => true,
        () => false,
      ))
    )
      await sleep(1000, signal);
  }

  #redirect(request: Request, response: Response): void {
    endConnection(request, response);
    response.writeHead(307, { location: request.url }).end();
  }

  /** Core applies add-ons only while it is connected, so it is shown the tenant as that was when it fell asleep. */
  async #humourCore(call: Call, request: Request, response: Response): Promise<void> {
    const { path, query } = parsePath(call.path);
    if (query.has('sendInitialEvents')) return refuse(response, 400, 'this cluster is asleep: list instead');
    if (query.has('watch')) {
      response.writeHead(200, { 'content-type': 'application/json' }).write('\n');
      await this.#wait(response);
      if (this.#released.signal.aborted) request.stream?.session?.close();
      response.end();
      return;
    }
    const answer = path === '/' ? '{"paths":[]}' : recordedAnswer(this.#secret, path);
    if (answer) send(response, 200, answer);
    else refuse(response, isPodPath(path) ? 404 : 503, 'this cluster is asleep');
  }
}
