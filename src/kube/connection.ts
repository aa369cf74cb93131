import { type ClientHttp2Session, type ClientHttp2Stream, connect, type OutgoingHttpHeaders } from 'node:http2';
import type { Credentials } from './endpoint.js';

export interface Liveness {
  /** How often to ping. A peer that has not answered one ping by the time of the next is dead. */
  readonly pingMilliseconds: number;
}

// The API server allows 100 streams, and a request past that waits in silence behind the watches.
const MOST_STREAMS = 90;

/** One HTTP/2 connection that notices when its peer has gone silent. */
export class Connection {
  readonly #session: ClientHttp2Session;
  #streams = 0;

  constructor(origin: string, tls: Credentials['tls'], liveness: Liveness, onClose: () => void) {
    const session = connect(origin, { ...tls, maxSessionMemory: 64, settings: { initialWindowSize: 4 << 20 } });
    let answered = false;
    const pinger = setInterval(() => {
      if (!answered) {
        session.destroy(new Error(`${origin} did not answer for ${liveness.pingMilliseconds} ms`));
      } else if (!session.closed) {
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
      session.setLocalWindowSize(16 << 20);
    });
    // Every open stream fails with the same error, and its caller reports it.
    session.on('error', () => undefined);
    session.once('close', () => {
      clearInterval(pinger);
      onClose();
    });
    this.#session = session;
  }

  get hasRoom(): boolean {
    return !this.#session.closed && !this.#session.destroyed && this.#streams < MOST_STREAMS;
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

  destroy(): void {
    this.#session.destroy();
  }
}
