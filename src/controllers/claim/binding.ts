import type { Cluster } from '../../api/cluster-api.js';
import { CLAIM_LABEL, isPoolMember } from '../../api/labels.js';
import type { NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { isDeleting } from '../../kube/objects.js';
import type { Caches } from '../caches.js';

// A claim and a Cluster are bound when each names the other. The claim is written first, and each write applies only
// if its object is unchanged. So neither can get two partners, however stale a cache is and whenever the manager stops.

export const isBound = ({ metadata, spec }: NestedClusterClaim, cluster: Cluster | undefined): cluster is Cluster =>
  !!cluster && spec.clusterName === cluster.metadata.name && cluster.metadata.labels?.[CLAIM_LABEL] === metadata.name;

export function claimOf({ clusterClaims }: Caches, cluster: Cluster): NestedClusterClaim | undefined {
  const { namespace, labels } = cluster.metadata;
  const claim = clusterClaims.get({ namespace, name: labels?.[CLAIM_LABEL] ?? '' });
  return claim && isBound(claim, cluster) ? claim : undefined;
}

export const clusterNamedBy = ({ clusters }: Caches, { metadata, spec }: NestedClusterClaim): Cluster | undefined =>
  clusters.get({ namespace: metadata.namespace, name: spec.clusterName ?? '' });

/**
 * `Reserved` is between the two writes. A claim whose Cluster is missing is `Lost` and gets no other: after a restore
 * of the host, that Cluster may yet come back with its data.
 */
export function stateOf(
  claim: NestedClusterClaim,
  cluster: Cluster | undefined,
): 'Waiting' | 'Reserved' | 'Bound' | 'Lost' {
  if (!claim.spec.clusterName) return 'Waiting';
  if (!cluster) return 'Lost';
  const { labels = {} } = cluster.metadata;
  if (labels[CLAIM_LABEL] === claim.metadata.name) return 'Bound';
  if (claim.status?.boundAt) return 'Lost';
  if (isPoolMember(cluster)) return isDeleting(cluster) ? 'Waiting' : 'Reserved';
  return CLAIM_LABEL in labels ? 'Waiting' : 'Lost';
}
