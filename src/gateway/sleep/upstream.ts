import { once } from 'node:events';
import { checkServerIdentity, connect, type TLSSocket } from 'node:tls';
import { activatorTls, FRONT_PROXY_STEM, SERVER_KEY } from '../../protocol/activator.js';
import { backoff, sleep } from '../../kube/clock.js';
import { secretText } from '../../kube/objects.js';
import type { Secret } from '../../kube/resources.js';

/** For a while the Service leads to both. An API server ignores this server name, and an activator refuses it. */
export const API_SERVER_ONLY = 'api-server.invalid';

// Short, since the Service may still lead to a pod that is gone.
const CONNECT_MILLISECONDS = 2000;

/** Gives the URL to dial for a Service's. */
export type Route = (url: string) => Promise<string>;

async function dial(secret: Secret, asFrontProxy: boolean, signal: AbortSignal, route: Route): Promise<TLSSocket> {
  const { hostname, port } = new URL(await route(secretText(secret, SERVER_KEY)));
  const host = hostname.replace(/^\[|\]$/g, '');
  const file = (extension: string): string => secretText(secret, `${FRONT_PROXY_STEM}.${extension}`);
  const options = {
    host,
    port: Number(port),
    servername: API_SERVER_ONLY,
    ca: activatorTls(secret).ca,
    allowPartialTrustChain: true,
    ...(asFrontProxy && { cert: file('crt'), key: file('key') }),
  };
  const socket = connect({ ...options, checkServerIdentity: (_name, served) => checkServerIdentity(host, served) });
  socket.on('error', () => socket.destroy());
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MILLISECONDS) });
    await once(socket, 'secureConnect', { signal });
    return socket.setNoDelay(true).setKeepAlive(true, 30_000);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** A connection to one of the tenant's API servers. Nothing is sent before it is established, so trying again is safe. */
export async function dialApiServer(
  secret: () => Secret,
  asFrontProxy: boolean,
  signal: AbortSignal,
  route: Route = (url) => Promise.resolve(url),
): Promise<TLSSocket | undefined> {
  for (let failures = 0; !signal.aborted; failures++) {
    const socket = await dial(secret(), asFrontProxy, signal, route).catch(() => undefined);
    if (socket && !signal.aborted) return socket;
    socket?.destroy();
    await sleep(backoff(failures, 50, 1000), signal);
  }
  return undefined;
}
