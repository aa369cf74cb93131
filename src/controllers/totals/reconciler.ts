import { type Cluster, nameIn } from '../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import { isPoolMember, POOL_LABEL } from '../../api/labels.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { oldestFirst } from '../../kube/objects.js';
import { type Caches, clusterOf, controlPlaneOf, infrastructureOf } from '../caches.js';
import { claimOf } from '../claim/binding.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { grantFor } from '../rights/grant.js';
import { patchStatusField } from '../status-writer.js';
import { admit, type Applicant } from './admission.js';
import { needsAdmission } from './bounds.js';

// All tenants are admitted under one key, and each decision is stored before the next is made. So two never get the same room.

const ALL = { name: 'all' };

export function watchForTotals({ caches }: Context, controller: Controller): void {
  controller
    .watchGroups(caches.allowances, () => [ALL])
    .watchGroups(caches.nestedClusters, () => [ALL])
    .watchGroups(caches.clusters, () => [ALL])
    .enqueue(ALL);
}

/** Several Clusters can refer to one NestedCluster, but it admits only its own. */
function ownInfrastructure(caches: Caches, cluster: Cluster): NestedCluster | undefined {
  const found = infrastructureOf(caches, cluster);
  return found && clusterOf(caches, found)?.metadata.uid === cluster.metadata.uid ? found : undefined;
}

function applicantOf(caches: Caches, cluster: Cluster, object: NestedCluster | undefined): Applicant {
  const { namespace = '', labels = {} } = cluster.metadata;
  const pool = caches.pools.get({ namespace, name: labels[POOL_LABEL] ?? '' });
  const hasRun = !!controlPlaneOf(caches, cluster)?.status?.initialization?.controlPlaneInitialized;
  return {
    namespace,
    isProvisioned: object ? !!object.status?.initialization?.provisioned : hasRun,
    hasRun,
    isPooled: (!!pool && isPoolMember(cluster)) || !!claimOf(caches, cluster),
    lifetime: object?.spec?.lifetime,
    quota: object ? grantFor(namespace, { spec: { quota: object.spec?.quota } }, caches.allowances.list()).quota : {},
    previous: object?.status?.admission,
  };
}

export async function reconcileTotals(context: Context): Promise<Result> {
  const { caches } = context;
  const allowances = caches.allowances.list();
  const isBounded = ({ metadata }: Cluster | NestedCluster): boolean =>
    needsAdmission(metadata.namespace ?? '', allowances);
  const tenants = oldestFirst(caches.clusters.list().filter(isBounded)).flatMap((cluster) => {
    const object = ownInfrastructure(caches, cluster);
    const applicant = applicantOf(caches, cluster, object);
    return object || applicant.hasRun ? { object, applicant } : [];
  });
  const records = admit(
    tenants.map(({ applicant }) => applicant),
    allowances,
  );
  const released = caches.nestedClusters.list().filter((one) => one.status?.admission && !isBounded(one));
  const writes = [
    ...tenants.map(({ object }, index) => ({ object, record: records[index] })),
    ...released.map((object) => ({ object, record: undefined })),
  ];
  // One tenant whose status cannot be written must not hold up those of other teams.
  let failure: unknown;
  for (const { object, record } of writes) {
    if (!object || !passesFilter(context, object)) continue;
    await patchStatusField(context, caches.nestedClusters, object, 'admission', record).catch(
      (error: unknown) => (failure ??= error),
    );
  }
  if (failure) throw failure;
  return DONE;
}

/** Why a new tenant may not start yet. */
export function whyNotAdmitted(caches: Caches, cluster: Cluster): NotReady | undefined {
  if (!needsAdmission(cluster.metadata.namespace ?? '', caches.allowances.list())) return undefined;
  const object = ownInfrastructure(caches, cluster);
  const { admission, initialization } = object?.status ?? {};
  if (admission?.admitted || initialization?.provisioned) return undefined;
  if (admission) return { reason: Fault.NotAdmitted, message: `The tenant is not started: ${admission.message}` };
  const reference = cluster.spec?.infrastructureRef;
  if (reference && !nameIn(reference, NESTED_CLUSTERS))
    return {
      reason: Fault.NotAdmitted,
      message: "Only a Cluster with a NestedCluster fits this namespace's totals",
    };
  return { reason: Progress.WaitingForAdmission, message: "The Cluster's NestedCluster has yet to be admitted" };
}
