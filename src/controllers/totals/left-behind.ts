import { type ObjectName, parseKey } from '../../kube/objects.js';
import { handedOverCluster, ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { settingsIn } from '../rights/scope.js';

export interface LeftBehind {
  readonly cluster: ObjectName;
  /** Says what to delete, since no list of Clusters shows the tenant. */
  readonly note: string;
}

/**
 * The tenants whose Cluster has moved away or was removed by force. Each keeps its share for as long as its hand-over,
 * since its pods and claims are still here, and a Cluster of the same name would take them over without asking.
 */
export function leftBehind({ caches, settings }: Context): LeftBehind[] {
  return caches.handovers
    .list()
    .filter((secret) => !handedOverCluster(caches, secret))
    .flatMap((secret) => settingsIn(secret) ?? [])
    .flatMap(({ cluster: key, workloadNamespace }) => {
      const cluster = parseKey(key);
      // A manager of one namespace sees every hand-over, but only that namespace's Clusters.
      if (settings.namespace && cluster.namespace !== settings.namespace) return [];
      const [object] = ofCluster(caches.nestedClusters, cluster);
      const rest = object ? `NestedCluster ${object.metadata.name}` : `Namespace ${workloadNamespace}`;
      return { cluster, note: `Cluster ${cluster.name} is gone, but counts until its ${rest} is deleted` };
    });
}
