import { type Cluster, nameIn } from '../api/cluster-api.js';
import { ConditionType } from '../api/conditions.js';
import type { ProviderObject } from '../api/kind.js';
import { NESTED_CLUSTERS } from '../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { conditionHolds } from '../kube/conditions.js';
import type { Informer } from '../kube/informer.js';
import { isDeleting, type KubeObject } from '../kube/objects.js';
import { referredTo } from './caches.js';

const { Available, Ready, Paused, Deleting } = ConditionType;

interface TenantCaches {
  readonly clusters: Pick<Informer<Cluster>, 'list'>;
  readonly controlPlanes: Pick<Informer<ProviderObject>, 'get'>;
  readonly nestedClusters: Pick<Informer<ProviderObject>, 'get'>;
}

export interface TenantCondition {
  readonly namespace: string;
  readonly cluster: string;
  readonly condition: string;
  readonly isTrue: boolean;
}

/** The conditions of each tenant's NestedControlPlane and NestedCluster, as one set under the Cluster's name. */
export function tenantConditions(caches: TenantCaches, isWatched: (object: KubeObject) => boolean): TenantCondition[] {
  return caches.clusters.list().flatMap((cluster) => {
    const { namespace = '', name } = cluster.metadata;
    const controlPlaneName = nameIn(cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES);
    if (controlPlaneName === undefined) return [];
    const controlPlane = caches.controlPlanes.get({ namespace, name: controlPlaneName });
    if (!isWatched(controlPlane ?? cluster)) return [];
    const [infrastructureName] = referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS);
    const parts = [controlPlane, infrastructureName && caches.nestedClusters.get(infrastructureName)];
    const reported = parts.flatMap((part) => part?.status?.conditions ?? []).map(({ type }) => type);
    // The four are there from the start, or a tenant that never gets a status would raise no alert.
    return [...new Set([Available, Ready, Paused, Deleting, ...reported])].map((condition) => ({
      namespace,
      cluster: name,
      condition,
      // The Cluster's deletion begins before that of our objects, and ends after it.
      isTrue: parts.some((part) => conditionHolds(part, condition)) || (condition === Deleting && isDeleting(cluster)),
    }));
  });
}
