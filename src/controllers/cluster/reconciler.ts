import { type Cluster, MANAGED_BY_ANNOTATION } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import { API_PORT, apiServerName, serviceHost } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import type { Controller } from '../../kube/controller.js';
import type { ObjectName } from '../../kube/objects.js';
import { labelledCluster, referredTo } from '../caches.js';
import type { Context } from '../context.js';
import type { Lifecycle, Report } from '../lifecycle.js';
import { finding } from '../obstacle.js';
import { initializedControlPlane } from '../tenant.js';

export function clusterLifecycle(context: Context): Lifecycle<NestedCluster> {
  return {
    informer: context.caches.nestedClusters,
    summary: ConditionType.Ready,
    ignores: ({ metadata }) => metadata.annotations?.[MANAGED_BY_ANNOTATION] !== undefined,
    reconcile: (object, cluster) => reconcile(context, object, cluster),
  };
}

export function watchForClusters({ caches }: Context, controller: Controller): void {
  const infrastructure = (cluster: Cluster | undefined): ObjectName[] =>
    cluster ? referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS) : [];
  controller.watch(caches.clusters, infrastructure).watch(caches.controlPlanes, (controlPlane) => {
    const cluster = labelledCluster(controlPlane);
    return infrastructure(cluster && caches.clusters.get(cluster));
  });
}

async function reconcile(context: Context, object: NestedCluster, cluster: Cluster): Promise<Report<NestedCluster>> {
  // Core dials the tenant as soon as we say provisioned, and waits 30 s after a dial that fails.
  if (!object.status?.initialization?.provisioned) initializedControlPlane(context, cluster);
  await completeEndpoint(context, object, cluster);
  return { findings: [finding(ConditionType.Ready, undefined)], status: { initialization: { provisioned: true } } };
}

/** Core copies the endpoint once, so the default is the one address that never changes. */
async function completeEndpoint(context: Context, { metadata, spec }: NestedCluster, cluster: Cluster): Promise<void> {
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
