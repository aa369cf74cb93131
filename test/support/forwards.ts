import { openHost } from '../../src/cli/host/host.js';
import { readyApiServers } from '../../src/cli/tenant/access.js';
import { forwardPort } from '../../src/cli/tenant/port-forward.js';
import { API_PORT, apiServerUrl } from '../../src/api/names.js';
import type { ObjectName } from '../../src/kube/objects.js';
import { eventually } from './eventually.js';
import type { ClusterName } from './tenant.js';

const closers: (() => void)[] = [];

/** Returns the local port. */
export async function forwardTo(remotePort: number, choosePod: () => Promise<ObjectName>): Promise<number> {
  const { config } = openHost({});
  const { port, close } = await forwardPort({ config, choosePod, remotePort, onFailure: () => undefined });
  closers.push(close);
  return port;
}

export async function forwardedKubeconfig(cluster: ClusterName, stored: string): Promise<string> {
  const host = openHost({});
  closers.push(() => host.client.close());
  const port = await forwardTo(API_PORT, () =>
    eventually(
      async () => (await readyApiServers(host, cluster))[0]?.metadata ?? Promise.reject(new Error('no API server')),
    ),
  );
  return stored.replace(apiServerUrl(cluster.name, cluster.namespace), `https://127.0.0.1:${port}`);
}

export function closeForwards(): void {
  for (const close of closers.splice(0)) close();
}
