import { type Cluster, CLUSTERS } from '../../api/cluster-api.js';
import { ConditionType, Fault, isFault, type NotReady, Progress } from '../../api/conditions.js';
import {
  CLAIM_LABEL,
  CLAIMED_AT_ANNOTATION,
  POOL_LABEL,
  READY_AT_ANNOTATION,
  TENANT_LABEL,
  whyHeld,
} from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import * as api from '../../api/nested-cluster-pool.js';
import { type Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { isDeleting, type KubeObject, namesOf, type ObjectName } from '../../kube/objects.js';
import { PODS } from '../../kube/resources.js';
import { isPodReady } from '../../kube/workloads.js';
import { hostLabels } from '../../syncer/naming.js';
import { clusterOf, controlPlaneOf, infrastructureOf } from '../caches.js';
import { clusterNamedBy } from '../claim/binding.js';
import { claimsOn, poolNameOf, queueOf } from '../claim/queue.js';
import { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { addFinalizer, FAULT_RETRY_MILLISECONDS, hasFinalizer, passesFilter, removeFinalizer } from '../lifecycle.js';
import { patchStatus } from '../status-writer.js';
import { handOut } from './hand-out.js';
import { membersOf, unclaimedOf } from './members.js';
import { type Member, MOST_HELD_AT_START, planPool, retryAt } from './plan.js';
import { allowedSize } from './size.js';
import { requestSleep, requestWake } from './sleep.js';
import { newMember, templateDigest } from './template.js';

// Only this reconciler hands out, deletes or puts to sleep a pool's members, so none of these can race with another.

const { Ready, Deleting, SettingsAllowed } = ConditionType;
/** A workload's pod is not watched. */
const DNS_POLL_MILLISECONDS = 500;

type Failure = api.PoolStatus['failure'];

interface PoolScope {
  readonly context: Context;
  readonly pool: api.NestedClusterPool;
  readonly conditions: Conditions;
  /** The phases change it, and it is written even if one fails. */
  failure: Failure;
}

export function watchForPools({ caches }: Context, controller: Controller): void {
  const labelled = ({ metadata: { namespace, labels } }: KubeObject): ObjectName[] =>
    labels?.[POOL_LABEL] && !labels[CLAIM_LABEL] ? [{ namespace, name: labels[POOL_LABEL] }] : [];
  const ofPart = (part: KubeObject): ObjectName[] => [clusterOf(caches, part) ?? []].flat().flatMap(labelled);
  const all = (): ObjectName[] => namesOf(caches.pools.list());
  controller
    .watch(caches.pools)
    // A pool's size bears on what the totals leave for the others.
    .watchGroups(caches.pools, () => (caches.allowances.list().some(({ spec }) => spec.totals) ? all() : []))
    .watchGroups(caches.allowances, all)
    .watchGroups(caches.resourceSets, all)
    .watch(caches.clusterClaims, (claim) => [poolNameOf(claim)])
    .watch(caches.clusters, labelled)
    .watch(caches.resourceSetBindings, ({ metadata }) => [caches.clusters.get(metadata) ?? []].flat().flatMap(labelled))
    .watch(caches.controlPlanes, ofPart)
    .watch(caches.nestedClusters, ofPart);
}

export async function reconcilePool(context: Context, name: ObjectName): Promise<Result> {
  const { pools } = context.caches;
  const found = pools.get(name);
  if (!found || !passesFilter(context, found) || (isDeleting(found) && !hasFinalizer(found))) return DONE;
  const pool = await addFinalizer(context, pools, found);
  const conditions = new Conditions();
  const earlier = pool.status?.failure;
  const scope = {
    context,
    pool,
    conditions,
    failure: earlier?.template === templateDigest(pool) ? earlier : undefined,
  };

  await conditions.phase(Ready, () => handOut(context, pool));
  const result = await conditions.phase(Ready, () => (isDeleting(pool) ? empty(scope) : maintain(scope)));
  if (isDeleting(pool) && result === DONE && !conditions.whyFalse(Ready))
    return removeFinalizer(context, api.NESTED_CLUSTER_POOLS, pool).then(() => DONE);
  await patchStatus(context, { informer: pools, summary: Ready }, pool, conditions, statusOf(scope), true);
  if (conditions.error) throw conditions.error;
  return result ?? retryAfter(FAULT_RETRY_MILLISECONDS);
}

/** Fails with a conflict if the member has changed, for example by being handed out. */
async function remove({ host, caches }: Context, cluster: Cluster): Promise<void> {
  await host.delete(CLUSTERS, cluster, { ifUnchanged: true });
  // Or the next reconcile could hand it out.
  const deleted = await host.get(CLUSTERS, cluster.metadata);
  if (deleted) caches.clusters.remember(deleted);
}

async function empty({ context, pool, conditions }: PoolScope): Promise<Result> {
  const left = unclaimedOf(context.caches, pool.metadata);
  if (left.length === 0) return DONE;
  for (const cluster of left) if (!isDeleting(cluster) && !whyHeld(cluster)) await remove(context, cluster);
  const held = left.find(whyHeld);
  const why = held
    ? { reason: Fault.DeletionHeld, message: `Cluster ${held.metadata.name} stays while ${whyHeld(held)}` }
    : { reason: Progress.WaitingForDeletion, message: `Waiting for the deletion of Cluster ${left[0]?.metadata.name}` };
  conditions.set(Deleting, { status: 'True', ...why });
  conditions.set(Ready, why);
  return retryAfter(FAULT_RETRY_MILLISECONDS);
}

/** CoreDNS is a tenant's first workload, so once it is ready, the tenant has shown that it can run a pod. */
async function runsDns({ host, caches }: Context, cluster: Cluster): Promise<boolean> {
  const namespace = infrastructureOf(caches, cluster)?.status?.workloadNamespace;
  const tenant = tenantId(cluster.metadata.namespace ?? '', cluster.metadata.name);
  const labelSelector = { ...hostLabels('kube-system', { 'k8s-app': 'kube-dns' }), [TENANT_LABEL]: tenant };
  return !!namespace && (await host.list(PODS, { namespace, labelSelector })).some(isPodReady);
}

const awaitsDns = ({ state, why }: Member): boolean => state === 'Starting' && !why;
const readyCount = (members: readonly Member[]): number =>
  members.filter(({ state, isCurrent }) => state === 'Ready' && isCurrent).length;
const causeOf = ({ why, cluster }: Member): string =>
  why?.message ?? `Cluster ${cluster.metadata.name}: CoreDNS is not ready`;

async function markReady(scope: PoolScope): Promise<void> {
  const { context, pool } = scope;
  for (const { cluster, isCurrent } of membersOf(context.caches, pool).filter(awaitsDns)) {
    if (!(await runsDns(context, cluster))) continue;
    const metadata = { uid: cluster.metadata.uid, annotations: { [READY_AT_ANNOTATION]: context.now().toISOString() } };
    context.caches.clusters.remember(await context.host.patch(CLUSTERS, cluster.metadata, { metadata }));
    if (isCurrent) scope.failure = undefined;
  }
}

function recordFailure(scope: PoolScope, message: string): void {
  const { context, pool, failure } = scope;
  const time = context.now().toISOString();
  scope.failure = {
    count: (failure?.count ?? 0) + 1,
    time,
    template: templateDigest(pool),
    message: message.slice(0, 1024),
  };
}

async function addMembers(scope: PoolScope, count: number): Promise<void> {
  const { host, caches } = scope.context;
  try {
    for (let made = 0; made < count; made++)
      caches.clusters.remember(await host.create(CLUSTERS, newMember(scope.pool)));
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    // Each try has another name, and each new message would be an event.
    recordFailure(scope, messageOf(error).replace(/^cannot create Cluster \S+/, 'The host refuses the Cluster'));
  }
}

async function maintain(scope: PoolScope): Promise<Result> {
  const { context, pool, conditions } = scope;
  const { caches } = context;
  const {
    asleep = 0,
    maxStarting = api.DEFAULT_MAX_STARTING,
    startTimeoutSeconds = api.DEFAULT_START_TIMEOUT_SECONDS,
  } = pool.spec;
  const { size, refusal } = allowedSize(pool, caches.pools.list(), caches.allowances.list());
  conditions.set(SettingsAllowed, refusal);
  await markReady(scope);
  const members = membersOf(caches, pool);
  const waitingClaims = queueOf(caches, pool.metadata).length;
  const unclaimed = unclaimedOf(caches, pool.metadata);
  const heldAtStart = unclaimed.filter((one) => whyHeld(one) && !one.metadata.annotations?.[READY_AT_ANNOTATION]);
  // With no member to start, nothing else would end the back-off.
  if (readyCount(members) >= size + waitingClaims) scope.failure = undefined;
  const plan = planPool({
    members,
    size,
    asleep,
    waitingClaims,
    claimedAt: claimsOn(caches, pool.metadata).map((claim) =>
      Date.parse(clusterNamedBy(caches, claim)?.metadata.annotations?.[CLAIMED_AT_ANNOTATION] ?? ''),
    ),
    isDeletingMember: unclaimed.some(isDeleting),
    heldAtStart: heldAtStart.length,
    maxStarting,
    startTimeoutSeconds,
    failure: scope.failure,
    now: context.now().getTime(),
  });

  const failed = plan.remove.find(({ cause }) => cause === 'Failed')?.member;
  for (const { member, cause } of plan.remove) {
    await remove(context, member.cluster);
    if (member === failed)
      recordFailure(scope, `A member was not ready after ${startTimeoutSeconds} s. ${causeOf(member)}`);
    const isFailure = cause === 'Failed' || cause === 'Broken';
    const message = `Deleted Cluster ${member.cluster.metadata.name}${isFailure ? `. ${causeOf(member)}` : ''}`;
    await context.record(pool, { type: isFailure ? 'Warning' : 'Normal', reason: `Member${cause}`, message });
  }
  await addMembers(scope, plan.create);
  for (const member of [...plan.sleep, ...plan.wake]) {
    const controlPlane = controlPlaneOf(caches, member.cluster);
    if (controlPlane) await (member.sleeps ? requestWake : requestSleep)(context, controlPlane);
  }

  conditions.set(Ready, whyNotFull(membersOf(caches, pool), size, scope.failure, heldAtStart) ?? refusal);
  const delay = Math.min(
    plan.dueAt - context.now().getTime(),
    members.some(awaitsDns) ? DNS_POLL_MILLISECONDS : Number.POSITIVE_INFINITY,
  );
  return Number.isFinite(delay) ? retryAfter(delay) : DONE;
}

function whyNotFull(
  members: readonly Member[],
  size: number,
  failure: Failure,
  heldAtStart: readonly Cluster[],
): NotReady | undefined {
  const ready = readyCount(members);
  const fault = members.find(({ why }) => isFault(why?.reason ?? ''))?.why;
  const [held] = heldAtStart;
  if (held && heldAtStart.length >= MOST_HELD_AT_START && ready < size) {
    const message = `No member is started while ${MOST_HELD_AT_START} are held that never were ready. Cluster ${held.metadata.name} stays while ${whyHeld(held)}`;
    return { reason: Fault.DeletionHeld, message };
  }
  if (failure) {
    const next = new Date(retryAt(failure)).toISOString();
    return { reason: Fault.MembersFailing, message: `${failure.message}. The next try begins at ${next}` };
  }
  if (fault || ready >= size) return fault;
  const addOn = members.find(({ why }) => why?.reason === Progress.WaitingForAddOns)?.why;
  return addOn ?? { reason: Progress.Filling, message: `${ready} of ${size} members are ready and up to date` };
}

function statusOf({ context: { caches }, pool, failure }: PoolScope): api.PoolStatus {
  const members = membersOf(caches, pool);
  const ready = members.filter(({ state }) => state === 'Ready');
  return {
    size: members.length,
    ready: ready.length,
    asleep: ready.filter(({ cluster }) => controlPlaneOf(caches, cluster)?.status?.sleep?.state === 'Asleep').length,
    upToDate: members.filter(({ isCurrent }) => isCurrent).length,
    claimed: claimsOn(caches, pool.metadata).filter((one) => one.status?.boundAt && !isDeleting(one)).length,
    waiting: queueOf(caches, pool.metadata).length,
    selector: `${POOL_LABEL}=${pool.metadata.name},!${CLAIM_LABEL}`,
    failure,
  };
}
