import type { Cluster } from '../../api/cluster-api.js';
import {
  CLAIM_LABEL,
  CLAIMED_AT_ANNOTATION,
  DELETION_PROTECTION_LABEL,
  FINALIZER,
  MEMBER_ANNOTATION,
} from '../../api/labels.js';
import type { NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { isDeleting } from '../../kube/objects.js';
import { clusterNamedBy, stateOf } from '../claim/binding.js';
import { claimsOn, queueOf } from '../claim/queue.js';
import type { Context } from '../context.js';
import { hasFinalizer } from '../lifecycle.js';
import { patchIfUnchanged } from '../owned.js';
import { longestLifetime } from '../totals/bounds.js';
import { claimableIn } from './members.js';

/** The first write of a binding. A default lifetime goes into the spec, so that it outlasts the pool. */
function reserve(
  context: Context,
  pool: NestedClusterPool,
  claim: NestedClusterClaim,
  cluster: Cluster,
): Promise<NestedClusterClaim> {
  const { allowances, clusterClaims } = context.caches;
  const { namespace = '', finalizers = [] } = claim.metadata;
  const defaults = [pool.spec.claimLifetimeSeconds, longestLifetime(namespace, allowances.list())].flatMap(
    (one) => one ?? [],
  );
  const lifetime =
    claim.spec.lifetime?.seconds || defaults.length === 0 ? undefined : { seconds: Math.min(...defaults) };
  return patchIfUnchanged(context, clusterClaims, claim, {
    metadata: { finalizers: [...new Set([...finalizers, FINALIZER])] },
    spec: { clusterName: cluster.metadata.name, lifetime },
  });
}

/** The second write. Without the annotation, the Cluster can never be taken for a member again. */
async function bind(
  context: Context,
  pool: NestedClusterPool,
  claim: NestedClusterClaim,
  cluster: Cluster,
): Promise<void> {
  await patchIfUnchanged(context, context.caches.clusters, cluster, {
    metadata: {
      labels: {
        [CLAIM_LABEL]: claim.metadata.name,
        [DELETION_PROTECTION_LABEL]: pool.spec.template.metadata?.labels?.[DELETION_PROTECTION_LABEL],
      },
      annotations: { [MEMBER_ANNOTATION]: null, [CLAIMED_AT_ANNOTATION]: context.now().toISOString() },
    },
  });
}

/** Gives members to the claims that wait, after it has finished what an earlier manager began. */
export async function handOut(context: Context, pool: NestedClusterPool): Promise<void> {
  const { caches } = context;
  for (const claim of claimsOn(caches, pool.metadata)) {
    const cluster = clusterNamedBy(caches, claim);
    if (!cluster || isDeleting(claim) || stateOf(claim, cluster) !== 'Reserved') continue;
    // A claim whose author named the member has no finalizer yet.
    await bind(context, pool, hasFinalizer(claim) ? claim : await reserve(context, pool, claim, cluster), cluster);
  }
  while (!isDeleting(pool)) {
    const [claim] = queueOf(caches, pool.metadata);
    const [cluster] = claim ? claimableIn(caches, pool) : [];
    if (!claim || !cluster) return;
    await bind(context, pool, await reserve(context, pool, claim, cluster), cluster);
  }
}
