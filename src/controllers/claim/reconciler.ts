import { type Cluster, CLUSTERS } from '../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady, Progress } from '../../api/conditions.js';
import { CLAIM_LABEL, isPoolMember, whyHeld } from '../../api/labels.js';
import { firstToEnd } from '../../api/lifetime.js';
import { secretName } from '../../api/names.js';
import { type ClaimStatus, NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { findCondition } from '../../kube/conditions.js';
import { type Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import {
  groupOf,
  isDeleting,
  keyOf,
  type KubeObject,
  namesOf,
  newestFirst,
  type ObjectName,
  parseKey,
} from '../../kube/objects.js';
import { CUSTOM_DEFINITIONS } from '../../kube/resources.js';
import { isPodReady } from '../../kube/workloads.js';
import { type Caches, clusterOf, controlPlaneOf, infrastructureOf } from '../caches.js';
import { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { addFinalizer, FAULT_RETRY_MILLISECONDS, hasFinalizer, passesFilter, removeFinalizer } from '../lifecycle.js';
import { announceLifetime, nextPlan } from '../lifetime/expiry.js';
import { planLifetime } from '../lifetime/plan.js';
import { claimableIn, whyNotReady } from '../pool/members.js';
import { requestWake } from '../pool/sleep.js';
import { patchStatus } from '../status-writer.js';
import { longestLifetime } from '../totals/bounds.js';
import { apiServersOf, grantAccess, revokeAccess } from './access.js';
import { clusterNamedBy, isBound, stateOf } from './binding.js';
import { asksTooMuch, claimsOn, poolNameOf, queueOf } from './queue.js';

// The pool's reconciler binds a claim. This one does all that comes before and after.

const { Ready, Deleting } = ConditionType;

export function watchForClaims({ caches }: Context, controller: Controller): void {
  const labelled = ({ metadata: { namespace, labels } }: KubeObject): ObjectName[] =>
    labels?.[CLAIM_LABEL] ? [{ namespace, name: labels[CLAIM_LABEL] }] : [];
  const ofPart = (part: KubeObject): ObjectName[] => [clusterOf(caches, part) ?? []].flat().flatMap(labelled);
  const unbound = (pool: ObjectName): ObjectName[] =>
    namesOf(claimsOn(caches, pool).filter(({ status }) => !status?.boundAt));
  controller
    .watch(caches.clusterClaims)
    .watchGroups(
      caches.clusterClaims,
      (pool) => unbound(parseKey(pool)),
      (claim) => keyOf(poolNameOf(claim)),
    )
    .watch(caches.pools, ({ metadata }) => unbound(metadata))
    .watch(caches.clusters, labelled)
    .watch(caches.holderRoles, labelled)
    .watch(caches.holderBindings, labelled)
    .watch(caches.controlPlanes, ofPart)
    .watch(caches.nestedClusters, ofPart)
    .watch(caches.pods, ofPart)
    .watchGroups(caches.allowances, () => namesOf(caches.clusterClaims.list()));
}

export async function reconcileClaim(context: Context, name: ObjectName): Promise<Result> {
  const { caches } = context;
  const claim = caches.clusterClaims.get(name);
  if (!claim) return DONE;
  const cluster = clusterNamedBy(caches, claim);
  // Someone who makes a claim need not know which manager has the pool.
  if (!passesFilter(context, cluster ?? caches.pools.get(poolNameOf(claim)) ?? claim) && !isOrphan(claim, cluster))
    return DONE;

  // One that was written with the name of its Cluster, as from a backup, has not been through the pool's reconciler.
  if (isBound(claim, cluster) && !isDeleting(claim) && !hasFinalizer(claim))
    return addFinalizer(context, caches.clusterClaims, claim).then(() => DONE);

  const conditions = new Conditions();
  const status: ClaimStatus = {};
  let result = DONE;
  if (isDeleting(claim)) {
    if (!hasFinalizer(claim)) return DONE;
    const remaining = (await conditions.phase(Ready, () => release(context, claim))) ?? conditions.whyFalse(Ready);
    if (!remaining) return removeFinalizer(context, NESTED_CLUSTER_CLAIMS, claim).then(() => DONE);
    conditions.set(Ready, remaining);
    conditions.set(Deleting, { status: 'True', ...remaining });
    result = retryAfter(FAULT_RETRY_MILLISECONDS);
  } else if (stateOf(claim, cluster) === 'Bound' || stateOf(claim, cluster) === 'Lost') {
    const own = isBound(claim, cluster) ? cluster : undefined;
    await conditions.phase(Ready, () =>
      own ? serve(context, claim, own, conditions, status) : lose(context, claim, conditions),
    );
    // Whatever else has failed, or a claim that cannot be served would never end.
    result = await runLifetime(context, claim, own, status);
    if (conditions.whyFalse(Ready)?.reason === Fault.NameTaken) result = retryAfter(FAULT_RETRY_MILLISECONDS);
    Object.assign(status, { position: undefined, ...(!own && { apiServerPods: undefined }) });
  } else {
    const waiting = whyWaiting(caches, claim, cluster);
    // A write now would only conflict with the one that binds it.
    if (!waiting) return retryAfter(1000);
    conditions.set(Ready, waiting);
    status.position = waiting.position;
  }
  await patchStatus(context, { informer: caches.clusterClaims, summary: Ready }, claim, conditions, status, true);
  if (conditions.error) throw conditions.error;
  return result;
}

/** With its Cluster, a claim loses the label that says whose it is, so any manager may let it go. */
const isOrphan = (claim: NestedClusterClaim, cluster: Cluster | undefined): boolean =>
  !!claim.spec.clusterName && !cluster;

/** Undefined if it is about to be bound. */
function whyWaiting(
  caches: Caches,
  claim: NestedClusterClaim,
  reserved: Cluster | undefined,
): (NotReady & { position?: number }) | undefined {
  const { poolName } = claim.spec;
  const pool = caches.pools.get(poolNameOf(claim));
  if (!pool || isDeleting(pool)) {
    const state = pool ? 'is being deleted' : 'does not exist in this namespace';
    return { reason: Fault.PoolMissing, message: `NestedClusterPool ${poolName} ${state}` };
  }
  const refusal = asksTooMuch(caches, claim);
  if (refusal) return refusal;
  const position = queueOf(caches, pool.metadata).indexOf(claim) + 1;
  const { status, reason, message } = findCondition(pool, Ready) ?? {};
  const isNext = stateOf(claim, reserved) === 'Reserved' || position <= claimableIn(caches, pool).length;
  if (isNext && reason !== Fault.ReconcileFailed) return undefined;
  const cause = status === 'False' && reason !== Progress.Filling ? `. The pool reports ${reason}: ${message}` : '';
  return {
    reason: Progress.WaitingForMember,
    message: `Pool ${poolName} has no Cluster to hand out, and this claim is number ${position || 1} in its queue${cause}`,
    position: position || 1,
  };
}

async function serve(
  context: Context,
  claim: NestedClusterClaim,
  cluster: Cluster,
  conditions: Conditions,
  status: ClaimStatus,
): Promise<void> {
  const { caches } = context;
  const { boundAt, wokenFor } = claim.status ?? {};
  const { wakeAfter } = claim.spec;
  const controlPlane = controlPlaneOf(caches, cluster);
  const needsWake = boundAt ? wakeAfter !== undefined && wakeAfter !== wokenFor : true;
  if (controlPlane?.spec.sleep && needsWake) await requestWake(context, controlPlane);
  Object.assign(status, {
    boundAt: boundAt ?? context.now().toISOString(),
    wokenFor: wakeAfter,
    kubeconfigSecretName: secretName(cluster.metadata.name, 'kubeconfig'),
    apiServerPods: newestFirst(apiServersOf(caches, cluster).filter(isPodReady)).map(({ metadata }) => metadata.name),
  } satisfies ClaimStatus);
  await (isDeleting(cluster) ? revokeAccess(context, claim) : grantAccess(context, claim, cluster));
  conditions.set(
    Ready,
    whyNotReady(caches, cluster) ?? { status: 'True', message: `The claim has Cluster ${cluster.metadata.name}` },
  );
}

async function lose(context: Context, claim: NestedClusterClaim, conditions: Conditions): Promise<void> {
  await revokeAccess(context, claim);
  const message = `Cluster ${claim.spec.clusterName} was deleted, or no longer has the label ${CLAIM_LABEL}. A claim gets no second Cluster: delete it, and make a new one`;
  conditions.set(Ready, { reason: Fault.ClusterLost, message });
}

async function runLifetime(
  context: Context,
  claim: NestedClusterClaim,
  cluster: Cluster | undefined,
  status: ClaimStatus,
): Promise<Result> {
  const { boundAt, lifetime: previous } = claim.status ?? {};
  const longest = longestLifetime(claim.metadata.namespace ?? '', context.caches.allowances.list());
  const { lifetime: spec } = claim.spec;
  const { admission, lifetime: own } = (cluster && infrastructureOf(context.caches, cluster)?.status) ?? {};
  // A new allowance gives no end to a claim that had none.
  const isBounded = previous || admission?.needsLifetime || (!boundAt && spec?.seconds);
  const plan = planLifetime({
    spec,
    previous,
    longestSeconds: isBounded ? longest : undefined,
    heldBy: whyHeld(cluster),
    now: context.now(),
  });
  await announceLifetime(context, cluster ? [claim, cluster] : [claim], previous, plan);
  status.lifetime = plan.status;
  status.timeLeft = firstToEnd(plan.status, own)?.timeLeft;
  if (plan.isOver) await context.host.delete(NESTED_CLUSTER_CLAIMS, claim, { ifUnchanged: true });
  return nextPlan(context, plan);
}

/** Deleting the CRD deletes every claim at once. As with the provider's other CRDs, that must destroy no tenant. */
async function isKindDeleted({ host }: Context): Promise<boolean> {
  const { plural, apiVersion } = NESTED_CLUSTER_CLAIMS;
  const definition = await host.get(CUSTOM_DEFINITIONS, { name: `${plural}.${groupOf(apiVersion)}` });
  return !definition || isDeleting(definition);
}

/** Returns what is left. */
async function release(context: Context, claim: NestedClusterClaim): Promise<NotReady | undefined> {
  const { namespace } = claim.metadata;
  const { clusterName: name } = claim.spec;
  await revokeAccess(context, claim);
  const cluster = name ? await context.host.get(CLUSTERS, { namespace, name }) : undefined;
  // A member that was only reserved goes too, since the write that binds it may be on its way.
  if (!cluster || !(isPoolMember(cluster) || isBound(claim, cluster))) return undefined;
  if (isDeleting(cluster)) return { reason: Progress.WaitingForDeletion, message: `Cluster ${name} is being deleted` };
  if (await isKindDeleted(context)) return undefined;
  const held = whyHeld(cluster);
  if (held) {
    const message = `Cluster ${name} stays while ${held}. To keep it and let the claim go, remove its label ${CLAIM_LABEL}`;
    return { reason: Fault.DeletionHeld, message };
  }
  await context.host.delete(CLUSTERS, cluster, { ifUnchanged: true });
  return { reason: Progress.WaitingForDeletion, message: `Cluster ${name} is being deleted` };
}
