import { CLUSTERS } from '../../api/cluster-api.js';
import { kubeconfigPaths, mergeKubeconfigs } from '../../kube/kubeconfig.js';
import { NAMESPACES } from '../../kube/resources.js';
import { isNested } from '../tenant/find.js';
import type { HostFlags } from './flags.js';
import { openHost } from './host.js';

// The user is waiting with a finger on the tab key.
const PATIENCE_MILLISECONDS = 3000;

export async function completionValues(what: 'cluster' | 'namespace' | 'context', flags: HostFlags): Promise<string[]> {
  if (what === 'context') return [...mergeKubeconfigs(kubeconfigPaths(flags.kubeconfig, process.env)).context.keys()];
  const { client, namespace } = openHost(flags, PATIENCE_MILLISECONDS);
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
