import { type Cluster, CLUSTERS } from '../../api/cluster-api.js';
import { whyHeld } from '../../api/labels.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { isDeleting, namesOf, type ObjectName } from '../../kube/objects.js';
import { clusterOf, infrastructureOf, referredTo } from '../caches.js';
import { claimOf, clusterNamedBy } from '../claim/binding.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { isInPool, unclaimedOf } from '../pool/members.js';
import { patchStatusField } from '../status-writer.js';
import { longestLifetime } from '../totals/bounds.js';
import { announceLifetime, nextPlan } from './expiry.js';
import { planLifetime } from './plan.js';

// Deletes a Cluster whose NestedCluster's lifetime has ended. It needs nothing of the tenant, so a broken one goes too.

const mayExpire = ({ spec, status }: NestedCluster): boolean =>
  !!(spec?.lifetime ?? status?.lifetime ?? status?.admission?.needsLifetime);

const infrastructureNames = (cluster: Cluster | undefined): ObjectName[] =>
  cluster ? referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS) : [];

export function watchForLifetimes({ caches }: Context, controller: Controller): void {
  controller
    .watch(caches.nestedClusters, (object) => (mayExpire(object) ? [object.metadata] : []))
    .watch(caches.clusters, infrastructureNames)
    .watch(caches.clusterClaims, (claim) => infrastructureNames(clusterNamedBy(caches, claim)))
    .watch(caches.pools, ({ metadata }) => unclaimedOf(caches, metadata).flatMap(infrastructureNames))
    .watchGroups(caches.allowances, () => namesOf(caches.nestedClusters.list().filter(mayExpire)));
}

export async function reconcileLifetime(context: Context, name: ObjectName): Promise<Result> {
  const { caches, host } = context;
  const object = caches.nestedClusters.get(name);
  if (!object || !mayExpire(object) || !passesFilter(context, object)) return DONE;
  const cluster = clusterOf(caches, object);
  if (!cluster || isDeleting(cluster) || infrastructureOf(caches, cluster) !== object) return DONE;

  const { lifetime: previous, admission } = object.status ?? {};
  // A member's lifetime begins when it is claimed. A claimed Cluster needs none of its own, since its claim has one.
  const isWaiting = isInPool(caches, cluster) || admission?.admitted === false;
  const isBound =
    admission?.needsLifetime && !isWaiting && (object.spec?.lifetime?.seconds || !claimOf(caches, cluster));
  const plan = planLifetime({
    spec: isWaiting ? undefined : object.spec?.lifetime,
    previous,
    longestSeconds: isBound ? longestLifetime(name.namespace ?? '', caches.allowances.list()) : undefined,
    heldBy: whyHeld(cluster),
    now: context.now(),
  });
  // An extension may not have reached the cache yet.
  const live = plan.isOver ? await host.get(NESTED_CLUSTERS, name) : object;
  if (live?.metadata.uid !== object.metadata.uid || !sameJson(live?.spec?.lifetime, object.spec?.lifetime)) return DONE;

  await announceLifetime(context, [cluster, object], previous, plan);
  await patchStatusField(context, caches.nestedClusters, object, 'lifetime', plan.status);
  if (plan.isOver) await host.delete(CLUSTERS, cluster, { ifUnchanged: true });
  return nextPlan(context, plan);
}
