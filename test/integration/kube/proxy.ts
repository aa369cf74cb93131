import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { finished } from 'node:stream/promises';

/** Passes bytes to and from a loopback port, and breaks the flow on demand. */
export class TcpProxy {
  readonly #clients = new Set<Socket>();
  readonly #server = createServer((client) => this.#accept(client));
  readonly #target: number;
  #bytesLeft = Number.POSITIVE_INFINITY;

  constructor(target: number) {
    this.#target = target;
  }

  /** How many it has accepted in all. */
  get connections(): number {
    return this.#clients.size;
  }

  /** Waits until every client has gone, and counts what they sent. */
  async bytesFromClients(): Promise<number> {
    const clients = [...this.#clients];
    await Promise.all(clients.map((client) => finished(client).catch(() => undefined)));
    return clients.reduce((sum, { bytesRead }) => sum + bytesRead, 0);
  }

  /** Returns the URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Ends the connection, in good order, once so many more bytes have come from the server. */
  cutAfter(bytes: number): void {
    this.#bytesLeft = bytes;
  }

  close(): void {
    this.#server.close();
    for (const client of this.#clients) client.destroy();
  }

  #accept(client: Socket): void {
    const upstream = connect(this.#target, '127.0.0.1');
    this.#clients.add(client);
    client.on('error', () => undefined).on('close', () => upstream.destroy());
    upstream.on('error', () => undefined).on('close', () => client.end());
    client.on('data', (chunk) => upstream.write(chunk));
    upstream.on('data', (chunk) => {
      client.write(chunk.subarray(0, Math.min(chunk.length, this.#bytesLeft)));
      this.#bytesLeft -= chunk.length;
      if (this.#bytesLeft > 0) return;
      this.#bytesLeft = Number.POSITIVE_INFINITY;
      upstream.destroy();
    });
  }
}
