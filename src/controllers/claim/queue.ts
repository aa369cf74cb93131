import { Fault, type NotReady } from '../../api/conditions.js';
import type { NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { isDeleting, keyOf, type ObjectName } from '../../kube/objects.js';
import type { Caches } from '../caches.js';
import { longestLifetime } from '../totals/bounds.js';
import { clusterNamedBy, stateOf } from './binding.js';

export const claimsOn = ({ clusterClaims }: Caches, pool: ObjectName): NestedClusterClaim[] =>
  clusterClaims.lookUp('pool', keyOf(pool));

export const poolNameOf = ({ metadata, spec }: NestedClusterClaim): ObjectName => ({
  namespace: metadata.namespace,
  name: spec.poolName,
});

/** A creation time has only whole seconds. Within one, the stored place decides, and before that the order of the writes. */
export function inOrder(claims: readonly NestedClusterClaim[]): NestedClusterClaim[] {
  const created = ({ metadata }: NestedClusterClaim): number => Date.parse(metadata.creationTimestamp ?? '');
  const place = ({ status }: NestedClusterClaim): number => status?.position ?? Number.MAX_SAFE_INTEGER;
  const version = ({ metadata }: NestedClusterClaim): number => Number(metadata.resourceVersion);
  return claims.toSorted((a, b) => created(a) - created(b) || place(a) - place(b) || version(a) - version(b));
}

/** Giving it less would delete its Cluster sooner than its holder expects. */
export function asksTooMuch({ allowances }: Caches, { metadata, spec }: NestedClusterClaim): NotReady | undefined {
  const longest = longestLifetime(metadata.namespace ?? '', allowances.list());
  if (longest === undefined || (spec.lifetime?.seconds ?? 0) <= longest) return undefined;
  const message = `The allowances give a lifetime of at most ${longest} s: lower spec.lifetime.seconds, or --ttl`;
  return { reason: Fault.BeyondAllowance, message };
}

/** The claims that wait for a member of the pool, first come first. */
export function queueOf(caches: Caches, pool: ObjectName): NestedClusterClaim[] {
  const waits = (claim: NestedClusterClaim): boolean =>
    !isDeleting(claim) && stateOf(claim, clusterNamedBy(caches, claim)) === 'Waiting' && !asksTooMuch(caches, claim);
  return inOrder(claimsOn(caches, pool).filter(waits));
}
