import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Writable } from 'node:stream';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { PortForward } from '@kubernetes/client-node/dist/portforward.js';
import { messageOf } from '../../kube/errors.js';

export interface ForwardOptions {
  readonly config: KubeConfig;
  /** Asked for each connection, so the forward outlives any one pod, and any outage of the host. */
  readonly choosePod: (signal: AbortSignal) => Promise<{ namespace?: string; name: string }>;
  readonly remotePort: number;
  /** Default: any that is free. */
  readonly localPort?: number;
  /** Called with why a connection failed, since its client sees only a reset. */
  readonly onFailure: (cause: string) => void;
}

export interface Forward {
  readonly port: number;
  readonly close: () => void;
}

/** The part of a WebSocket that is used here. */
interface Tunnel {
  readonly bufferedAmount: number;
  on(event: 'close' | 'error' | 'message', listener: () => void): void;
  ping(data?: undefined, mask?: undefined, sent?: () => void): void;
  pause(): void;
  resume(): void;
  terminate(): void;
}

const MOST_UNSENT_BYTES = 1 << 20;
// Load balancers in front of a host drop a connection that is silent for a minute.
const PING_MILLISECONDS = 20_000;

/** client-node copies the bytes. It neither slows the faster side, nor ends one side with the other. */
function tie(socket: Socket, tunnel: Tunnel): void {
  const pinger = setInterval(() => tunnel.ping(), PING_MILLISECONDS);
  const end = (): void => {
    clearInterval(pinger);
    tunnel.terminate();
  };
  tunnel.on('error', () => socket.destroy());
  tunnel.on('close', () => socket.destroySoon());
  tunnel.on('message', () => socket.writableNeedDrain && tunnel.pause());
  socket.on('drain', () => tunnel.resume()).on('close', end);
  socket.on('data', () => {
    if (tunnel.bufferedAmount < MOST_UNSENT_BYTES) return;
    socket.pause();
    tunnel.ping(undefined, undefined, () => socket.resume());
  });
  if (socket.destroyed) end();
}

async function carry(socket: Socket, { config, choosePod, remotePort, onFailure }: ForwardOptions): Promise<void> {
  const closed = new AbortController();
  socket.on('error', () => undefined).on('close', () => closed.abort());
  const complaints = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      // The kubelet opens the channel with an empty message.
      if (chunk.length > 0) socket.destroySoon();
      done();
    },
  });
  try {
    const { namespace = '', name } = await choosePod(closed.signal);
    const tunnel = await new PortForward(config).portForward(namespace, name, [remotePort], socket, complaints, socket);
    tie(socket, tunnel as Tunnel);
  } catch (error) {
    if (!closed.signal.aborted) onFailure(messageOf(error));
    socket.destroy();
  }
}

/** Listens on loopback only. */
export async function forwardPort(options: ForwardOptions): Promise<Forward> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    void carry(socket, options);
  });
  try {
    await once(server.listen(options.localPort ?? 0, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new Error(`cannot listen on port ${options.localPort}: ${messageOf(error)}`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
