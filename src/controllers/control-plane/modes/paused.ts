import { ConditionType, Fault, type NotReady, Progress, type Reason } from '../../../api/conditions.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { findCondition } from '../../../kube/conditions.js';
import { retryAfter } from '../../../kube/controller.js';
import { controlPlaneOf } from '../../caches.js';
import { Conditions } from '../../conditions.js';
import { FAULT_RETRY_MILLISECONDS, isDeletedForMove } from '../../lifecycle.js';
import { API_SERVER } from '../components/api-server.js';
import { ETCD } from '../components/etcd.js';
import { deployedClients } from '../components/reconcile.js';
import { COMPONENTS } from '../components/table.js';
import { observe } from '../components/workloads.js';
import { isMeantToRun } from '../health/monitor.js';
import { whyUnreachable } from '../health/probe.js';
import { keepSafeguardsWhilePaused } from '../safeguards/reconcile.js';
import { replacePredecessor } from '../safeguards/replacement.js';
import type { BaseScope, ControlPlaneOutcome } from '../scope.js';
import { wakeWhilePaused } from '../sleep/paused-wake.js';
import { setAvailability, setComponentConditions, statusOf } from '../status.js';

const { Available, EtcdMembersReady, EtcdSpaceAvailable, SafeguardsReady } = ConditionType;

/** A paused control plane gets no change of its spec. Its data stays safe, it wakes, and its availability is reported. */
export async function reconcilePaused(scope: BaseScope): Promise<ControlPlaneOutcome> {
  const { context, desired, object, cluster, maintenance } = scope;
  await maintenance.cancel(desired.reference.uid);
  const isInUse = controlPlaneOf(context.caches, cluster)?.metadata.uid === object.metadata.uid;
  if (!isInUse || isDeletedForMove(object)) return {};
  const inherited = !desired.initialized && (await replacePredecessor(scope));
  if (inherited) return { status: inherited };

  // SafeguardsReady is not written, since only a part of the safeguards is reconciled.
  const safeguards = new Conditions();
  await safeguards.phase(SafeguardsReady, () => keepSafeguardsWhilePaused(scope));
  const outcome = (await wakeWhilePaused(scope)) ?? (isMeantToRun(object) ? await observeWhilePaused(scope) : {});
  return { ...outcome, error: safeguards.error };
}

const REPORTED: readonly string[] = [Available, EtcdMembersReady, ...COMPONENTS.map(({ condition }) => condition)];

/** The causes whose end shows in the pods or to the monitor. */
const OBSERVABLE: readonly string[] = [
  Progress.Starting,
  Progress.WaitingForEtcd,
  Progress.WaitingForAPIServer,
  Fault.PodNotCreated,
  Fault.ClaimNotBound,
  Fault.Unschedulable,
  Fault.ImagePullFailed,
  Fault.ContainerFailing,
  Fault.APIUnreachable,
  Fault.EtcdUnreachable,
  Fault.LeaseNotRenewed,
];

/** A recorded cause, such as a full etcd, whose end only a whole reconcile could detect. It stays until the pause ends. */
export function unverifiableProblem(object: NestedControlPlane, type: string): NotReady | undefined {
  const condition = REPORTED.includes(type) || type === EtcdSpaceAvailable ? findCondition(object, type) : undefined;
  if (condition?.status !== 'False' || OBSERVABLE.includes(condition.reason)) return undefined;
  return { reason: condition.reason as Reason, message: condition.message };
}

/** Sets the conditions from the pods as they are, and changes none. */
async function observeWhilePaused(scope: BaseScope): Promise<ControlPlaneOutcome> {
  const { context, desired, object, conditions } = scope;
  const [etcd, apiServer, ...clients] = await Promise.all([
    observe(scope, ETCD),
    observe(scope, API_SERVER),
    ...deployedClients(context, desired).map((client) => observe(scope, client)),
  ]);
  const unreachable = apiServer.serving ? await whyUnreachable(scope) : undefined;
  const state = { etcd, apiServer, unreachable, clients, isApplied: false, heldBack: [] };

  const observed = new Conditions();
  const types = [etcd, apiServer, ...clients].map(({ component }) => component.condition);
  for (const type of [...types, EtcdMembersReady, EtcdSpaceAvailable])
    observed.set(type, unverifiableProblem(object, type));
  setComponentConditions(observed, state);
  setAvailability(observed, state, context.outages.get(desired.reference.uid));

  // Only those that change: a condition that is written takes the present generation, which has not been applied.
  for (const { type, reason, message } of observed.list()) {
    const stored = findCondition(object, type);
    if (REPORTED.includes(type) && (stored?.reason !== reason || stored.message !== message))
      conditions.set(type, observed.whyFalse(type));
  }
  const { replicas, readyReplicas, availableReplicas } = statusOf(desired, state);
  return {
    status: { replicas, readyReplicas, availableReplicas },
    result: REPORTED.every((type) => observed.isTrue(type)) ? undefined : retryAfter(FAULT_RETRY_MILLISECONDS),
  };
}
