import type { Cluster } from '../../api/cluster-api.js';
import { API_PORT, apiServerName, serviceHost } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import type { Context } from '../context.js';

/** Core copies the endpoint once, so the default is the one address that never changes. */
export async function completeEndpoint(
  context: Context,
  { metadata, spec }: NestedCluster,
  cluster: Cluster,
): Promise<void> {
  if (spec?.controlPlaneEndpoint?.host && spec.controlPlaneEndpoint.port) return;
  // Core overwrites a Cluster's endpoint that has only a host or only a port, so that half must come back through ours.
  const onCluster = cluster.spec?.controlPlaneEndpoint;
  const own = { ...(onCluster?.host && onCluster.port ? {} : onCluster), ...spec?.controlPlaneEndpoint };
  const controlPlaneEndpoint = {
    host: own.host ?? serviceHost(apiServerName(cluster.metadata.name), metadata.namespace ?? ''),
    port: own.port ?? API_PORT,
  };
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, spec: { controlPlaneEndpoint } };
  context.caches.nestedClusters.remember(await context.host.patch(NESTED_CLUSTERS, metadata, patch));
}
