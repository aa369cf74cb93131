import { type Cluster, nameIn } from '../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import { etcdName } from '../../api/names.js';
import { type Admission, NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { type KubeObject, oldestFirst } from '../../kube/objects.js';
import type { StatefulSet } from '../../kube/resources.js';
import { type Caches, clusterOf, infrastructureOf, labelledCluster } from '../caches.js';
import { claimOf } from '../claim/binding.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { isInPool } from '../pool/members.js';
import { grantFor } from '../rights/grant.js';
import { patchStatusField } from '../status-writer.js';
import { admit, type Applicant } from './admission.js';
import { needsAdmission } from './bounds.js';
import { copyOn, writeCopy } from './record.js';

// All tenants are admitted under one key, and each decision is stored before the next is made. So two never get the same room.

const ALL = { name: 'all' };

export function watchForTotals({ caches }: Context, controller: Controller): void {
  controller
    .watchGroups(caches.allowances, () => [ALL])
    .watchGroups(caches.nestedClusters, () => [ALL])
    .watchGroups(caches.statefulSets, () => [ALL])
    .watchGroups(caches.clusters, () => [ALL])
    .enqueue(ALL);
}

/** Any of these may be missing. An etcd whose Cluster was removed by force still takes its share. */
interface Tenant {
  readonly namespace: string;
  readonly cluster?: Cluster;
  readonly object?: NestedCluster;
  readonly etcd?: StatefulSet;
}

function tenantOf(caches: Caches, cluster: Cluster): Tenant {
  const { namespace = '', name, uid } = cluster.metadata;
  const found = infrastructureOf(caches, cluster);
  // Several Clusters can refer to one NestedCluster, but it serves only its own.
  const object = found && clusterOf(caches, found)?.metadata.uid === uid ? found : undefined;
  return { namespace, cluster, object, etcd: caches.statefulSets.get({ namespace, name: etcdName(name) }) };
}

function admissionOf({ cluster, object }: Tenant): Admission | undefined {
  const admission = object?.status?.admission;
  return admission?.clusterName === cluster?.metadata.name ? admission : undefined;
}

function applicantOf(caches: Caches, tenant: Tenant): Applicant {
  const { namespace, cluster, object, etcd } = tenant;
  const stored = admissionOf(tenant);
  return {
    namespace,
    hasStarted: !!etcd,
    isPooled: !!cluster && (isInPool(caches, cluster) || !!claimOf(caches, cluster)),
    lifetime: object?.spec?.lifetime,
    quota: object ? grantFor(namespace, { spec: { quota: object.spec?.quota } }, caches.allowances.list()).quota : {},
    previous: stored?.admitted ? stored : copyOn(etcd),
  };
}

export async function reconcileTotals(context: Context): Promise<Result> {
  const { caches } = context;
  const allowances = caches.allowances.list();
  const isBounded = ({ metadata }: KubeObject): boolean => needsAdmission(metadata.namespace ?? '', allowances);
  const isStray = (etcd: StatefulSet): boolean => !caches.clusters.get(labelledCluster(etcd) ?? etcd.metadata);
  const tenants: Tenant[] = [
    ...oldestFirst(caches.clusters.list().filter(isBounded)).map((cluster) => tenantOf(caches, cluster)),
    ...caches.statefulSets
      .list()
      .filter((one) => isBounded(one) && isStray(one))
      .map((etcd) => ({ namespace: etcd.metadata.namespace ?? '', etcd })),
  ].filter(({ object, etcd }: Tenant) => object ?? etcd);
  const records = admit(
    tenants.map((tenant) => applicantOf(caches, tenant)),
    allowances,
  );

  // One tenant whose status cannot be written must not hold up those of other teams.
  let failure: unknown;
  const attempt = (write: Promise<void>): Promise<unknown> => write.catch((error: unknown) => (failure ??= error));
  for (const [index, { cluster, object, etcd }] of tenants.entries()) {
    const record = records[index];
    if (!object || !record || !passesFilter(context, object)) continue;
    const admission = { ...record, clusterName: cluster?.metadata.name };
    await attempt(patchStatusField(context, caches.nestedClusters, object, 'admission', admission));
    if (etcd) await attempt(writeCopy(context, etcd, record));
  }
  for (const object of caches.nestedClusters.list().filter((one) => one.status?.admission && !isBounded(one)))
    await attempt(patchStatusField(context, caches.nestedClusters, object, 'admission', undefined));
  for (const etcd of caches.statefulSets.list().filter((one) => !isBounded(one) && copyOn(one)))
    await attempt(writeCopy(context, etcd, undefined));
  if (failure) throw failure;
  return DONE;
}

/** Why a part of the Cluster may not be set up yet. A part that has been set up does not ask. */
export function whyNotAdmitted(caches: Caches, cluster: Cluster): NotReady | undefined {
  if (!needsAdmission(cluster.metadata.namespace ?? '', caches.allowances.list())) return undefined;
  const admission = admissionOf(tenantOf(caches, cluster));
  if (admission?.admitted) return undefined;
  if (admission) return { reason: Fault.NotAdmitted, message: `The tenant is not started: ${admission.message}` };
  const reference = cluster.spec?.infrastructureRef;
  if (reference && !nameIn(reference, NESTED_CLUSTERS))
    return { reason: Fault.NotAdmitted, message: "Only a Cluster with a NestedCluster fits this namespace's totals" };
  return { reason: Progress.WaitingForAdmission, message: "The Cluster's NestedCluster has yet to be admitted" };
}
