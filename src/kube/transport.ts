import { type ClientHttp2Stream, constants } from 'node:http2';
import { onAbort } from './clock.js';
import { cancel, Connection } from './connection.js';
import type { Credentials, Endpoint } from './endpoint.js';

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With its query, already escaped. */
  readonly path: string;
  readonly contentType?: string;
  readonly body?: string;
  /** For the whole exchange, body included. Default: the transport's. */
  readonly timeoutMilliseconds?: number;
  readonly signal?: AbortSignal;
}

export interface Response {
  readonly status: number;
  readonly retryAfterSeconds?: number;
  /** Must be read to its end, or left early with `break`. Throws if it was cut short. */
  readonly body: AsyncIterable<string>;
}

export interface Transport {
  send(request: Request): Promise<Response>;
  close(): void;
}

export interface TransportOptions {
  /** Default: `capn`. */
  readonly userAgent?: string;
  /** Default: 30 s. */
  readonly timeoutMilliseconds?: number;
  /** A dead connection is found within twice this time. Default: 15 s. */
  readonly pingMilliseconds?: number;
  /** Called with each request's outcome: its HTTP status, or 0 when there was none. */
  readonly observe?: (method: string, status: number) => void;
}

const CREDENTIALS_MILLISECONDS = 60_000;

const REFUSED_TRIES = 3;

/** The server turned the stream away unread, as it does with those that cross its GOAWAY on the wire. */
class RefusedError extends Error {}

async function* bodyOf(stream: ClientHttp2Stream, origin: string): AsyncGenerator<string> {
  try {
    yield* stream.setEncoding('utf8').iterator({ destroyOnReturn: false });
  } finally {
    if (!stream.readableEnded) cancel(stream, new Error('the response was left unread'));
  }
  // When the connection drops, Node ends the stream as if it were complete. Only the reset code shows that it was not.
  if (stream.rstCode) throw new Error(`${origin} closed the connection in the middle of a response`);
}

/** Requests to one API server over a pool of HTTP/2 connections. */
export class Http2Transport implements Transport {
  readonly #endpoint: Endpoint;
  readonly #options: TransportOptions;
  readonly #origin: string;
  readonly #pathPrefix: string;
  readonly #connections = new Set<Connection>();
  #credentials: Promise<Credentials> | undefined;
  #credentialsRead = 0;
  #closed = false;

  constructor(endpoint: Endpoint, options: TransportOptions = {}) {
    const url = new URL(endpoint.server);
    this.#endpoint = endpoint;
    this.#options = options;
    this.#origin = url.origin;
    this.#pathPrefix = url.pathname.replace(/\/$/, '');
  }

  async send(request: Request): Promise<Response> {
    try {
      const response = await this.#deliver(request);
      this.#options.observe?.(request.method, response.status);
      if (response.status === 401) this.#forgetCredentials();
      return response;
    } catch (error) {
      this.#options.observe?.(request.method, 0);
      // A stream that never started wraps the dial's own error, which is the one that explains.
      const { code, cause } = error as NodeJS.ErrnoException;
      throw code === 'ERR_HTTP2_STREAM_CANCEL' && cause ? cause : error;
    }
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#connections) connection.destroy(this.#closedError());
  }

  #closedError(): Error {
    return new Error(`the client for ${this.#origin} is closed`);
  }

  async #deliver(request: Request): Promise<Response> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#exchange(request, await this.#currentCredentials());
      } catch (error) {
        if (!(error instanceof RefusedError) || tries === REFUSED_TRIES) throw error;
      }
    }
  }

  #exchange(request: Request, credentials: Credentials): Promise<Response> {
    if (this.#closed) throw this.#closedError();
    request.signal?.throwIfAborted();
    const stream = this.#connection(credentials).open(
      {
        ':method': request.method,
        ':path': this.#pathPrefix + request.path,
        accept: 'application/json, */*',
        'user-agent': this.#options.userAgent ?? 'capn',
        ...(request.contentType && { 'content-type': request.contentType }),
        ...credentials.headers,
      },
      request.body,
    );
    const limit = request.timeoutMilliseconds ?? this.#options.timeoutMilliseconds ?? 30_000;
    const timer = setTimeout(() => cancel(stream, new Error(`${this.#origin} timed out after ${limit} ms`)), limit);
    const stopListening = onAbort(request.signal, () => cancel(stream, new Error('the request was cancelled')));
    return new Promise((resolve, reject) => {
      let isAnswered = false;
      stream.on('error', (error) => {
        const refused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        reject(refused ? new RefusedError(`${this.#origin} refused the request`) : error);
      });
      stream.once('close', () => {
        clearTimeout(timer);
        stopListening();
        // An Error records its stack, which is too slow to do in vain for every request.
        if (!isAnswered) reject(new Error(`${this.#origin} closed the connection`));
      });
      stream.once('response', (headers) => {
        isAnswered = true;
        const retryAfterSeconds = Number(headers['retry-after']) || undefined;
        resolve({ status: Number(headers[':status']), retryAfterSeconds, body: bodyOf(stream, this.#origin) });
      });
    });
  }

  #connection(credentials: Credentials): Connection {
    for (const connection of this.#connections) if (connection.hasRoom) return connection;
    const liveness = { pingMilliseconds: this.#options.pingMilliseconds ?? 15_000 };
    const connection: Connection = new Connection(this.#origin, credentials.tls, liveness, () =>
      this.#connections.delete(connection),
    );
    this.#connections.add(connection);
    return connection;
  }

  #currentCredentials(): Promise<Credentials> {
    if (!this.#credentials || performance.now() - this.#credentialsRead > CREDENTIALS_MILLISECONDS) {
      this.#credentialsRead = performance.now();
      this.#credentials = this.#endpoint.credentials().catch((error: unknown) => {
        this.#credentials = undefined;
        throw error;
      });
    }
    return this.#credentials;
  }

  /** A client certificate is fixed at the handshake, so a new one needs a new connection. */
  #forgetCredentials(): void {
    this.#credentials = undefined;
    for (const connection of this.#connections) connection.retire();
  }
}
