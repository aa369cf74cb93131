import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from 'node:http2';
import { isIP } from 'node:net';
import { connect as connectTls, type TLSSocket } from 'node:tls';
import type { Credentials } from './endpoint.js';

export interface Liveness {
  /** How often to ping. A peer that has not answered one ping by the time of the next is dead. */
  readonly pingMilliseconds: number;
}

// The API server allows 100 streams, and a request past that waits in silence behind the watches.
const MOST_STREAMS = 90;

/**
 * Every reset of a stream goes through this. Whoever awaits an answer resumes inside nghttp2's callback for its frame.
 * A reset from there can free the stream, which nghttp2 then writes to, and that corrupts the process's heap.
 */
function afterThisFrame(reset: () => void): void {
  setImmediate(reset);
}

/** Asks the server to stop, and fails the stream with the reason. */
export function cancel(stream: ClientHttp2Stream, reason: Error): void {
  afterThisFrame(() => {
    stream.close(constants.NGHTTP2_CANCEL);
    stream.destroy(reason);
  });
}

function dial(origin: string, tls: Credentials['tls']): TLSSocket {
  const url = new URL(origin);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const servername = tls.servername ?? (isIP(host) ? undefined : host);
  return connectTls({ ...tls, host, port: Number(url.port || 443), servername, ALPNProtocols: ['h2'] });
}

/** One HTTP/2 connection that notices when its peer has gone silent. */
export class Connection {
  readonly #session: ClientHttp2Session;
  /** Ours to destroy: Node only half-closes it, and then waits for a peer that may never answer. */
  readonly #socket: TLSSocket;
  #streams = 0;

  constructor(origin: string, tls: Credentials['tls'], liveness: Liveness, onClose: () => void) {
    const socket = dial(origin, tls);
    const session = connect(origin, {
      createConnection: () => socket,
      maxSessionMemory: 64,
      settings: { initialWindowSize: 4 << 20 },
    });
    let answered = false;
    const pinger = setInterval(() => {
      if (!answered) {
        this.destroy(new Error(`${origin} did not answer for ${liveness.pingMilliseconds} ms`));
      } else if (!session.closed && !session.destroyed) {
        answered = false;
        session.ping((error) => {
          answered = !error;
        });
      } else {
        // A connection that is draining cannot be pinged, so it gets one more period and no longer.
        answered = false;
      }
    }, liveness.pingMilliseconds).unref();
    session.once('connect', () => {
      answered = true;
      if (!session.destroyed) session.setLocalWindowSize(16 << 20);
    });
    // Every open stream fails with the same error, and its caller reports it.
    session.on('error', () => undefined);
    socket.once('close', () => {
      clearInterval(pinger);
      onClose();
    });
    this.#session = session;
    this.#socket = socket;
  }

  get hasRoom(): boolean {
    const isOpen = !this.#session.closed && !this.#session.destroyed && !this.#socket.destroyed;
    return isOpen && this.#streams < MOST_STREAMS;
  }

  open(headers: OutgoingHttpHeaders, body: string | undefined): ClientHttp2Stream {
    const stream = this.#session.request(headers, { endStream: body === undefined });
    this.#streams++;
    stream.once('close', () => this.#streams--);
    if (body !== undefined) stream.end(body);
    return stream;
  }

  /** Takes no new streams, and ends when the open ones have. */
  retire(): void {
    this.#session.close();
  }

  /** Nothing more is sent from now on. Open streams then fail with the reason: without one they would seem to end well. */
  destroy(reason: Error): void {
    this.#socket.destroy();
    afterThisFrame(() => this.#session.destroy(reason));
  }
}
