import { selects, unappliedSource } from '../../api/add-ons.js';
import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, isFault, type NotReady, Progress } from '../../api/conditions.js';
import * as labels from '../../api/labels.js';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { ASLEEP, isAwake } from '../../api/sleep.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting, keyOf, type ObjectName, oldestFirst } from '../../kube/objects.js';
import { type Caches, controlPlaneOf, infrastructureOf } from '../caches.js';
import { claimsOn } from '../claim/queue.js';
import type { Member } from './plan.js';
import { tendsToSleep } from './sleep.js';
import { templateDigest } from './template.js';

const { Available, Ready } = ConditionType;

/** Undefined if the Cluster is Available. Our own conditions come first, since they name the cause. */
export function whyNotReady(caches: Caches, cluster: Cluster): NotReady | undefined {
  const { name } = cluster.metadata;
  if (isDeleting(cluster)) return { reason: Progress.WaitingForDeletion, message: `Cluster ${name} is being deleted` };
  const controlPlane = controlPlaneOf(caches, cluster);
  const parts = [findCondition(controlPlane, Available), findCondition(infrastructureOf(caches, cluster), Ready)];
  const unmet = [findCondition(cluster, 'TopologyReconciled'), ...parts, findCondition(cluster, Available)].find(
    (one) => one && one.status !== 'True',
  );
  if (unmet) {
    const { reason, message } = unmet;
    const ours = isFault(reason)
      ? reason
      : (Object.values(Progress).find((one) => one === reason) ?? Progress.Starting);
    return { reason: ours, message: `Cluster ${name}: ${message || reason}` };
  }
  // The conditions lag behind a sleep that has just begun.
  if (!isAwake(controlPlane)) return ASLEEP;
  const isKnown = parts.every(Boolean) && findCondition(cluster, Available);
  return isKnown ? undefined : { reason: Progress.Starting, message: `Cluster ${name} is starting` };
}

function missingAddOn({ resourceSets, resourceSetBindings }: Caches, cluster: Cluster): NotReady | undefined {
  for (const set of resourceSets.list().filter((one) => !isDeleting(one) && selects(one, cluster))) {
    const source = unappliedSource(set, resourceSetBindings.get(cluster.metadata));
    if (!source) continue;
    const message = `Cluster ${cluster.metadata.name} lacks ${source.kind} ${source.name} of ClusterResourceSet ${set.metadata.name}`;
    return { reason: Progress.WaitingForAddOns, message };
  }
  return undefined;
}

function memberOf(caches: Caches, cluster: Cluster, template: string): Member {
  const { annotations = {}, creationTimestamp } = cluster.metadata;
  const controlPlane = controlPlaneOf(caches, cluster);
  const timeOf = (time: string | undefined): number => Date.parse(time ?? '') || 0;
  const { state: sleepState, since: sleepSince } = controlPlane?.status?.sleep ?? {};
  const unavailable = sleepState === 'Asleep' ? undefined : whyNotReady(caches, cluster);
  const why = unavailable ?? missingAddOn(caches, cluster);
  const common = {
    cluster,
    why,
    isCurrent: annotations[labels.POOL_TEMPLATE_ANNOTATION] === template,
    sleeps: tendsToSleep(controlPlane),
  };
  if (!annotations[labels.READY_AT_ANNOTATION]) {
    const state = why?.reason === Fault.NotAdmitted ? 'NotAdmitted' : 'Starting';
    // This turns true when it is admitted, so the wait for that does not count.
    const allowed = findCondition(controlPlane, ConditionType.SettingsAllowed);
    return { ...common, state, since: timeOf(allowed?.lastTransitionTime ?? creationTimestamp) };
  }
  // A new ClusterResourceSet reaches a member where it is, and replacing it would not mend a broken set.
  if (!unavailable) return { ...common, state: why ? 'Updating' : 'Ready', since: timeOf(creationTimestamp) };
  const changes = [
    findCondition(cluster, Available),
    findCondition(controlPlane, Available),
    findCondition(infrastructureOf(caches, cluster), Ready),
  ];
  const since = Math.max(timeOf(sleepSince), ...changes.map((one) => timeOf(one?.lastTransitionTime)));
  return { ...common, state: 'Unavailable', since };
}

/** All that the pool has made and not handed out, oldest first, including those that are on their way out. */
export const unclaimedOf = ({ clusters }: Caches, pool: ObjectName): Cluster[] =>
  oldestFirst(clusters.lookUp('pool', keyOf(pool)).filter(labels.isPoolMember));

/** A member's marks alone do not make a pool responsible for it. */
export const isInPool = ({ pools }: Caches, cluster: Cluster): boolean =>
  labels.isPoolMember(cluster) &&
  !!pools.get({ ...cluster.metadata, name: cluster.metadata.labels?.[labels.POOL_LABEL] ?? '' });

/** One that somebody has paused or protected is left alone. */
export function membersOf(caches: Caches, pool: NestedClusterPool): Member[] {
  const reserved = new Set(claimsOn(caches, pool.metadata).map(({ spec }) => spec.clusterName));
  const template = templateDigest(pool);
  return unclaimedOf(caches, pool.metadata)
    .filter((one) => !isDeleting(one) && !labels.whyHeld(one) && !reserved.has(one.metadata.name))
    .map((cluster) => memberOf(caches, cluster, template));
}

/** In the order in which they are handed out: awake before asleep, and then up to date before outdated. */
export const claimableIn = (caches: Caches, pool: NestedClusterPool): Cluster[] =>
  membersOf(caches, pool)
    .filter(({ state }) => state === 'Ready')
    .sort((a, b) => Number(a.sleeps) - Number(b.sleeps) || Number(b.isCurrent) - Number(a.isCurrent))
    .map(({ cluster }) => cluster);
