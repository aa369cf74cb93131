import { timestamp } from '../../../kube/clock.js';
import { findCondition } from '../../../kube/conditions.js';
import { type Amounts, amountsOf, requestsOf, RESIZABLE, sumOf } from '../../../kube/requests.js';
import type { Container, Node, Pod, PodStatus } from '../../../kube/resources.js';
import { isBuiltInCondition } from './status.js';
import { hasCurrentSpec } from './synced.js';
import { priorityOf } from './victims.js';

// The host's kubelet grants a resize if the host node has room. On a Machine, it must fit the Machine first.

export const RESIZE_PENDING = 'PodResizePending';

/** The reasons are the kubelet's. */
export interface PendingResize {
  readonly reason: 'Deferred' | 'Infeasible';
  readonly message: string;
}

export interface SizedPod {
  readonly pod: Pod;
  readonly wanted: Amounts;
  /** What its host pod has been given. */
  readonly granted: Amounts;
}

/** A resize that the host's kubelet has only deferred keeps its room, since it can be granted at any moment. */
function isInfeasible(host: Pod): boolean {
  const { reason, observedGeneration = host.metadata.generation } = findCondition(host, RESIZE_PENDING) ?? {};
  return reason === 'Infeasible' && observedGeneration === host.metadata.generation;
}

export function sizeOf(pod: Pod, host: Pod | undefined): SizedPod {
  const { metadata, spec = { containers: [] } } = pod;
  const wanted = requestsOf({ metadata, spec });
  if (!host?.spec) return { pod, wanted, granted: wanted };
  const held = [...(host.spec.initContainers ?? []), ...host.spec.containers];
  // Without what the host's LimitRange has added.
  const own = (asked: Container['resources'], given: Container['resources']): Container['resources'] => ({
    requests: Object.fromEntries(Object.entries(given?.requests ?? {}).filter(([name]) => asked?.requests?.[name])),
  });
  const asHeld = (one: Container): Container => ({
    ...one,
    resources: own(one.resources, held.find(({ name }) => name === one.name)?.resources),
  });
  const heldSpec = {
    ...spec,
    resources: own(spec.resources, host.spec.resources),
    containers: spec.containers.map(asHeld),
    initContainers: spec.initContainers?.map(asHeld),
  };
  const sent = requestsOf({ metadata, spec: heldSpec });
  if (!isInfeasible(host)) return { pod, wanted, granted: sent };
  const allocated = requestsOf({ metadata, spec: heldSpec, status: host.status });
  const granted = new Map([...allocated].filter(([name]) => sent.has(name)));
  return { pod, wanted: hasCurrentSpec(pod, host) ? granted : wanted, granted };
}

export const growingIn = ({ wanted, granted }: SizedPod): string[] =>
  RESIZABLE.filter((name) => (wanted.get(name) ?? 0) > (granted.get(name) ?? 0));

/** As a kubelet takes them: by priority, then the guaranteed ones, then those that have waited longest. */
function inTurn({ pod: a }: SizedPod, { pod: b }: SizedPod): number {
  const isGuaranteed = ({ status }: Pod): number => Number(status?.qosClass === 'Guaranteed');
  const since = (pod: Pod): string =>
    `${findCondition(pod, RESIZE_PENDING)?.lastTransitionTime ?? '9'} ${pod.metadata.uid}`;
  return priorityOf(b) - priorityOf(a) || isGuaranteed(b) - isGuaranteed(a) || (since(a) < since(b) ? -1 : 1);
}

function lackOfRoom(one: SizedPod, allocatable: Amounts, used: Amounts): PendingResize | undefined {
  const amounts = growingIn(one).map((name) => ({
    name,
    requested: one.wanted.get(name) ?? 0,
    others: (used.get(name) ?? 0) - (one.granted.get(name) ?? 0),
    capacity: allocatable.get(name) ?? 0,
  }));
  const tooLarge = amounts.find(({ requested, capacity }) => requested > capacity);
  const short = tooLarge ?? amounts.find(({ requested, others, capacity }) => others + requested > capacity);
  if (!short) return undefined;
  const { name, requested, others, capacity } = short;
  return tooLarge
    ? {
        reason: 'Infeasible',
        message: `Node didn't have enough capacity: ${name}, requested: ${requested}, capacity: ${capacity}`,
      }
    : {
        reason: 'Deferred',
        message: `Node didn't have enough resource: ${name}, requested: ${requested}, used: ${others}, capacity: ${capacity}`,
      };
}

/** Why a pod's resize must wait, once the Node's earlier resizes have had their turn. `all` includes the pod. */
export function pendingResize({ metadata }: Pod, node: Node, all: readonly SizedPod[]): PendingResize | undefined {
  const allocatable = amountsOf(node.status?.allocatable);
  const isGrowing = (one: SizedPod): boolean => growingIn(one).length > 0;
  let used = sumOf(all.map((one) => (isGrowing(one) ? one.granted : one.wanted)));
  for (const one of all.filter(isGrowing).sort(inTurn)) {
    const pending = lackOfRoom(one, allocatable, used);
    if (one.pod.metadata.uid === metadata.uid) return pending;
    const released = new Map([...one.granted].map(([name, amount]) => [name, -amount]));
    if (!pending) used = sumOf([used, released, one.wanted]);
  }
  return undefined;
}

/** A kubelet has seen the spec that it holds back, and drops the condition only as it takes the resize on. */
export function withPendingResize(
  fromHost: PodStatus,
  { pod, host }: { readonly pod: Pod; readonly host: Pod },
  pending: PendingResize | undefined,
  now: Date,
): PodStatus {
  const { generation } = pod.metadata;
  const earlier = pod.status?.conditions?.find(({ type }) => type === RESIZE_PENDING);
  const others = (fromHost.conditions ?? []).filter(({ type }) => type !== RESIZE_PENDING);
  if (!pending) {
    const { observedGeneration = host.metadata.generation } = host.status ?? {};
    const isOnItsWay = earlier && (observedGeneration !== host.metadata.generation || !hasCurrentSpec(pod, host));
    return isOnItsWay ? { ...fromHost, conditions: [...others, earlier] } : fromHost;
  }
  const observed = <T extends { observedGeneration?: number }>(one: T): T =>
    one.observedGeneration === undefined ? one : { ...one, observedGeneration: generation };
  const lastTransitionTime = earlier?.lastTransitionTime ?? timestamp(now);
  const condition = {
    ...pending,
    type: RESIZE_PENDING,
    status: 'True',
    observedGeneration: generation,
    lastTransitionTime,
  };
  const current = others.map((one) =>
    isBuiltInCondition(one.type) && one.type !== 'PodResizeInProgress' ? observed(one) : one,
  );
  return { ...observed(fromHost), conditions: [...current, condition] };
}
