import { DOMAIN } from '../../../api/labels.js';
import { isLost, type MachineHealth, type MachineState } from '../../../protocol/machine-health.js';
import { timestamp } from '../../../kube/clock.js';
import { isConditionTrue, findCondition } from '../../../kube/conditions.js';
import { controllerOf, isDeleting } from '../../../kube/objects.js';
import type { Node, Pod } from '../../../kube/resources.js';
import { type Taint, withCordonTaint } from '../../../kube/taints.js';
import { hasStarted, isDaemon } from '../../../kube/workloads.js';

// The tenant has no node lifecycle controller, so the conditions and taints of a Machine's Node are ours to set.

type Conditions = NonNullable<Node['status']>['conditions'];

// Pods that have room elsewhere go there. The others come here, and make the host add a node.
const NO_HOST_NODE = { key: `${DOMAIN}/no-host-node`, effect: 'PreferNoSchedule' };

// With `Unknown`, Cluster API drains the Node without waiting for pods that no kubelet will ever stop.
const SHOWN: Readonly<Record<MachineState, { status: string; taint?: Taint }>> = {
  Ready: { status: 'True' },
  ScaledToZero: { status: 'True', taint: NO_HOST_NODE },
  NotReady: { status: 'False', taint: { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' } },
  Unreachable: { status: 'Unknown', taint: { key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' } },
  Removed: { status: 'Unknown', taint: NO_HOST_NODE },
};

const isSame = (a: Taint, b: Taint | undefined): boolean => a.key === b?.key && a.effect === b.effect;

/** Undefined for a Node that is only Ready, as a new one is: that does not say whether it ever had a host node. */
export function shownState(node: Node): MachineState | undefined {
  if (!isConditionTrue(node, 'Ready')) return 'Unreachable';
  return node.spec?.taints?.some((taint) => isSame(taint, NO_HOST_NODE)) ? 'ScaledToZero' : undefined;
}

export function conditionsFor(node: Node, { state, message }: MachineHealth, now: Date): Conditions {
  const { status } = SHOWN[state];
  const reason = isLost(state) ? 'NoReadyHostNode' : 'KubeletReady';
  return node.status?.conditions?.map((condition) => {
    if (condition.type !== 'Ready') return condition;
    if (condition.status === status && (status === 'True' || condition.message === message)) return condition;
    return {
      ...condition,
      status,
      reason,
      message: isLost(state) ? message : 'This Node is a share of the host',
      lastHeartbeatTime: timestamp(now),
      lastTransitionTime: condition.status === status ? condition.lastTransitionTime : timestamp(now),
    };
  });
}

export function taintsFor({ spec }: Node, state: MachineState): Taint[] {
  const { taint: desired } = SHOWN[state];
  const isOurs = (taint: Taint): boolean => Object.values(SHOWN).some((shown) => isSame(taint, shown.taint));
  const kept = withCordonTaint(spec?.taints ?? [], !!spec?.unschedulable).filter(
    (taint) => !isOurs(taint) || isSame(taint, desired),
  );
  return desired && !kept.some((taint) => isSame(taint, desired)) ? [...kept, desired] : kept;
}

// The scheduler may bind a pod in the moment before it sees the taint.
const SCHEDULER_LAG_MILLISECONDS = 2000;

/**
 * Whether a pod on a Node that is not ready is better off replaced: it has never run, the host cannot place it, and
 * a controller will make another. One that was made later came in spite of the taint, and so would its replacement.
 */
export function isStuck(node: Node, pod: Pod, hostPod: Pod | undefined): boolean {
  const lostAt = Date.parse(findCondition(node, 'Ready')?.lastTransitionTime ?? '');
  const isEarlier = Date.parse(pod.metadata.creationTimestamp ?? '') <= lostAt + SCHEDULER_LAG_MILLISECONDS;
  const isWaiting = !hostPod?.spec?.nodeName && findCondition(hostPod, 'PodScheduled')?.reason === 'Unschedulable';
  return isEarlier && isWaiting && !!controllerOf(pod) && !isDaemon(pod) && !isDeleting(pod) && !hasStarted(pod);
}
