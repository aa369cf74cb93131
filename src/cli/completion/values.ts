import { CLUSTERS } from '../../api/cluster-api.js';
import { kubeconfigPaths, mergeKubeconfigs } from '../../kube/kubeconfig.js';
import { NAMESPACES } from '../../kube/resources.js';
import type { HostFlags } from '../host/flags.js';
import { openHost } from '../host/host.js';
import { isNested } from '../tenant/find.js';

// Short, since the user's shell waits for it.
const TIMEOUT_MILLISECONDS = 3000;

export async function completionValues(what: 'cluster' | 'namespace' | 'context', flags: HostFlags): Promise<string[]> {
  if (what === 'context') return [...mergeKubeconfigs(kubeconfigPaths(flags.kubeconfig, process.env)).context.keys()];
  const { client, namespace } = openHost(flags, TIMEOUT_MILLISECONDS);
  try {
    const objects =
      what === 'namespace'
        ? await client.list(NAMESPACES)
        : (await client.list(CLUSTERS, { namespace })).filter(isNested);
    return objects.map(({ metadata }) => metadata.name);
  } finally {
    client.close();
  }
}
