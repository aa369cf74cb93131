import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { connect } from 'node:net';
import { type ConnectionOptions, createSecureContext, type SecureContext } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { findContext, kubeconfigPaths, loadCredentials, mergeKubeconfigs } from './kubeconfig.js';

export interface Credentials {
  readonly tls: Pick<
    ConnectionOptions,
    'ca' | 'cert' | 'key' | 'secureContext' | 'servername' | 'rejectUnauthorized'
  > & {
    /** As in Go, a CA that is given is trusted even if it is an intermediate. */
    allowPartialTrustChain?: boolean;
  };
  readonly headers?: Readonly<Record<string, string>>;
}

/** An API server and how to prove who we are to it. */
export interface Endpoint {
  readonly server: string;
  /** Asked again from time to time, because tokens and certificates rotate. */
  readonly credentials: () => Promise<Credentials>;
}

export function certificateEndpoint(
  server: string,
  ca: string,
  client: { cert: string; key: string },
  servername?: string,
): Endpoint {
  const tls = {
    ca,
    cert: client.cert,
    key: client.key,
    allowPartialTrustChain: true,
    ...(servername && { servername }),
  };
  return { server, credentials: () => Promise.resolve({ tls }) };
}

/** For credentials that are used again and again: reading them costs OpenSSL more than the handshake does. */
export function secureContextOf(ca: string, { cert, key }: { cert: string; key: string }): SecureContext {
  const options = { ca, cert, key, allowPartialTrustChain: true };
  return createSecureContext(options);
}

/** The given kubeconfig file, else `KUBECONFIG`, the user's own kubeconfig or the pod's service account. */
export function loadEndpoint(file?: string): Endpoint {
  const config = new KubeConfig();
  const paths = kubeconfigPaths(file, process.env);
  if (file || process.env.KUBECONFIG || paths.some((path) => existsSync(path))) {
    const selection = findContext(mergeKubeconfigs(paths));
    if (selection?.cluster) loadCredentials(config, selection.cluster, selection.user);
  } else {
    // With no kubeconfig, this finds the pod's service account.
    config.loadFromDefault();
  }
  const cluster = config.getCurrentCluster();
  if (!cluster?.server.startsWith('https://')) {
    throw new Error('found no https API server: pass --kubeconfig, set KUBECONFIG, or run in a pod');
  }
  if (cluster.proxyUrl)
    throw new Error('a kubeconfig with proxy-url is not supported: give one that reaches the host directly');
  return {
    server: cluster.server,
    credentials: async () => {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const { ca, cert, key, servername, rejectUnauthorized = true } = options;
      const headers = (options.headers ?? {}) as Record<string, string>;
      return {
        tls: { ca, cert, key, rejectUnauthorized, allowPartialTrustChain: true, ...(servername && { servername }) },
        headers,
      };
    },
  };
}

const TIMEOUT_MILLISECONDS = 1000;

export async function acceptsConnection(host: string | undefined, port: number): Promise<boolean> {
  const socket = connect({ host, port }).on('error', () => undefined);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
