import { type Cluster, nameIn } from '../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import { tenantId } from '../../api/names.js';
import { type Admission, NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { type KubeObject, namesOf, type ObjectName, oldestFirst } from '../../kube/objects.js';
import type { Secret } from '../../kube/resources.js';
import { type Caches, clusterOf, infrastructureOf, labelledCluster } from '../caches.js';
import { claimOf } from '../claim/binding.js';
import { type Context, handoverName } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { isInPool } from '../pool/members.js';
import { grantFor } from '../rights/grant.js';
import { patchStatusField } from '../status-writer.js';
import { admit, type Applicant } from './admission.js';
import { needsAdmission } from './bounds.js';
import { leftBehind } from './left-behind.js';
import { copyOn, writeCopy } from './record.js';

// All tenants are admitted under one key, and each decision is stored before the next is made. So two never get the same room.

const ALL = { name: 'all' };

export function watchForTotals({ caches }: Context, controller: Controller): void {
  controller
    .watchGroups(caches.allowances, () => [ALL])
    .watchGroups(caches.nestedClusters, () => [ALL])
    .watchGroups(caches.handovers, () => [ALL])
    .watchGroups(caches.clusters, () => [ALL])
    .enqueue(ALL);
}

/** Any of these may be missing. */
interface Tenant {
  readonly namespace: string;
  readonly cluster?: Cluster;
  readonly object?: NestedCluster;
  readonly handover?: Secret;
  readonly note?: string;
}

function tenantNamed(context: Context, { namespace = '', name }: ObjectName): Tenant {
  const { caches } = context;
  const cluster = caches.clusters.get({ namespace, name });
  const found = cluster && infrastructureOf(caches, cluster);
  // Several Clusters can refer to one NestedCluster, but it serves only its own.
  const object = found && clusterOf(caches, found) === cluster ? found : undefined;
  return {
    namespace,
    cluster,
    object,
    handover: caches.handovers.get(handoverName(context, tenantId(namespace, name))),
  };
}

function admissionOf({ cluster, object }: Tenant): Admission | undefined {
  const admission = object?.status?.admission;
  return admission?.clusterName === cluster?.metadata.name ? admission : undefined;
}

function applicantOf(caches: Caches, tenant: Tenant): Applicant {
  const { namespace, cluster, object, handover, note } = tenant;
  const stored = admissionOf(tenant);
  return {
    namespace,
    hasStarted: !!handover,
    isPooled: !!cluster && (isInPool(caches, cluster) || !!claimOf(caches, cluster)),
    lifetime: object?.spec?.lifetime,
    quota: object ? grantFor(namespace, { spec: { quota: object.spec?.quota } }, caches.allowances.list()).quota : {},
    previous: stored?.admitted ? stored : copyOn(handover),
    note,
  };
}

export async function reconcileTotals(context: Context): Promise<Result> {
  const { caches } = context;
  const allowances = caches.allowances.list();
  const isBounded = ({ metadata }: KubeObject): boolean => needsAdmission(metadata.namespace ?? '', allowances);
  const left = allowances.length > 0 ? leftBehind(context) : [];
  const tenants = [
    ...namesOf(oldestFirst(caches.clusters.list().filter(isBounded))).map((name) => tenantNamed(context, name)),
    ...left
      .filter(({ cluster }) => isBounded({ metadata: cluster }))
      .map(({ cluster, note }) => ({ ...tenantNamed(context, cluster), note })),
  ].filter(({ object, handover }) => object ?? handover);
  const records = admit(
    tenants.map((tenant) => applicantOf(caches, tenant)),
    allowances,
  );

  // One tenant whose status cannot be written must not hold up those of other teams.
  let failure: unknown;
  const attempt = (write: Promise<void>): Promise<unknown> => write.catch((error: unknown) => (failure ??= error));
  for (const [index, { cluster, object, handover }] of tenants.entries()) {
    const record = records[index];
    if (!object || !record || !passesFilter(context, object)) continue;
    const admission = { ...record, clusterName: cluster?.metadata.name };
    await attempt(patchStatusField(context, caches.nestedClusters, object, 'admission', admission));
    if (handover) await attempt(writeCopy(context, handover, record));
  }
  for (const object of caches.nestedClusters.list().filter((one) => one.status?.admission && !isBounded(one))) {
    const { handover } = tenantNamed(context, labelledCluster(object) ?? object.metadata);
    if (handover) await attempt(writeCopy(context, handover, undefined));
    await attempt(patchStatusField(context, caches.nestedClusters, object, 'admission', undefined));
  }
  if (failure) throw failure;
  return DONE;
}

/** Why a part of the Cluster may not be set up yet. A part that has been set up does not ask. */
export function whyNotAdmitted(context: Context, cluster: Cluster): NotReady | undefined {
  const { caches } = context;
  if (!needsAdmission(cluster.metadata.namespace ?? '', caches.allowances.list())) return undefined;
  const admission = admissionOf(tenantNamed(context, cluster.metadata));
  if (admission?.admitted) return undefined;
  if (admission) return { reason: Fault.NotAdmitted, message: `The tenant is not started: ${admission.message}` };
  const reference = cluster.spec?.infrastructureRef;
  if (reference && !nameIn(reference, NESTED_CLUSTERS))
    return { reason: Fault.NotAdmitted, message: "Only a Cluster with a NestedCluster fits this namespace's totals" };
  return { reason: Progress.WaitingForAdmission, message: "The Cluster's NestedCluster has yet to be admitted" };
}
