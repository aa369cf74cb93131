import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { PODS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { forwardTo } from './forwards.js';
import { RESTRICTED } from './from-a-pod.js';
import { createNamespace, deleteNamespace, host, isReady, read } from './host.js';
import { IN_LAB } from './site.js';

// A pod on the host that dials what the first line of a connection names, for a test that is outside the host's network.

const PORT = 8080;
const SCRIPT = `trap 'exit 0' TERM; nc -ll -p ${PORT} -e sh -c 'read -r host port; exec nc -w 3 "$host" "$port"' & wait`;

let relay: Promise<{ namespace: string; port: number }> | undefined;

async function startRelay() {
  const namespace = await createNamespace('relay');
  const metadata = { namespace, name: 'relay' };
  const containers = [
    { name: 'relay', image: 'busybox:1', command: ['sh', '-c', SCRIPT], securityContext: RESTRICTED },
  ];
  await eventually(() => host.create(PODS, { metadata, spec: { containers } }));
  await eventually(async () => {
    if (!isReady(await read(PODS, metadata))) throw new Error('the relay is not ready');
  }, 180);
  return { namespace, port: await forwardTo(PORT, async () => metadata) };
}

export async function dialThroughRelay(address: string, port: number): Promise<Socket> {
  relay ??= startRelay();
  const socket = connect((await relay).port, '127.0.0.1');
  await once(socket, 'connect');
  socket.write(`${address} ${port}\n`);
  return socket;
}

/** As `host:port`, for a client that makes its own connections. Outside the lab, it is a port on this machine. */
export async function reachableAddress(address: string, port: number): Promise<string> {
  if (IN_LAB) return `${address}:${port}`;
  const server = createServer((near) => {
    dialThroughRelay(address, port)
      .then((far) => pipeline(near, far, near))
      .catch(() => near.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function removeRelay(): Promise<void> {
  if (relay) await deleteNamespace((await relay).namespace);
}
