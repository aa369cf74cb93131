import { isConditionTrue } from '../../../kube/conditions.js';
import { isDeleting, keyOf, type ObjectName } from '../../../kube/objects.js';
import { type Node, NODES, type Pod } from '../../../kube/resources.js';
import { repels } from '../../../kube/taints.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { counterpart } from '../../engine.js';
import { isMirrored, originUid } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { type Rejection, rejectionOf } from './admission.js';
import { disrupt } from './disruption.js';
import { reservedAgainst } from './preemption.js';
import { growingIn, type PendingResize, pendingResize, type SizedPod, sizeOf } from './resize.js';
import { hasCurrentSpec } from './synced.js';
import { type Candidate, choosePreemption, priorityOf } from './victims.js';

const CRITICAL_PRIORITY = 2_000_000_000;

/** Gives out the room on a tenant's Nodes. Pods start side by side, so it remembers what the caches do not show yet. */
export interface Occupancy {
  /** Lets a pod onto the Node that it is bound to, or says why not. */
  readonly admit: (pod: Pod, node: string) => Promise<Rejection | undefined>;
  /** The mirrored Nodes that have these resources, which the host does not know, and that a scheduler would consider. */
  readonly candidates: (pod: Pod, resources: readonly string[]) => Candidate[];
  /** Gives the pod the first that has room. */
  readonly choose: (pod: Pod, candidates: readonly Candidate[]) => string | undefined;
  /** Why the resize of a pod on a Machine may not go to the host yet. */
  readonly pendingResize: (pod: Pod, host: Pod) => PendingResize | undefined;
  /** Called after each reconcile of a pod. */
  readonly tidy: (name: ObjectName) => void;
}

export function createOccupancy(tenant: Tenant): Occupancy {
  const { api, caches, hostCaches } = tenant;
  const places = new Map<string, { readonly pod: Pod; readonly node: string }>();

  /** The spec of each pod whose resize was last let through. Its host pod may not show that yet. */
  const resizes = new Map<string, string>();
  const versionOf = ({ metadata }: Pod): string => `${metadata.uid} ${metadata.generation}`;
  const sizeNow = (pod: Pod, host: Pod | undefined): SizedPod => {
    const isOnItsWay = resizes.get(keyOf(pod.metadata)) === versionOf(pod) && !(host && hasCurrentSpec(pod, host));
    return sizeOf(pod, isOnItsWay ? undefined : host);
  };

  function placeOf({ metadata }: Pod): string | undefined {
    const place = places.get(keyOf(metadata));
    return place?.pod.metadata.uid === metadata.uid ? place?.node : undefined;
  }

  function isOnHost({ metadata }: Pod): boolean {
    const host = counterpart(tenant, hostCaches.pods, metadata);
    return !!host && originUid(host) === metadata.uid;
  }

  function othersOn(node: string, pod: Pod): Pod[] {
    const chosen = [...places.values()].flatMap((place) =>
      place.node === node && !place.pod.spec?.nodeName ? (caches.pods.get(place.pod.metadata) ?? []) : [],
    );
    return [...new Set([...caches.pods.lookUp('node', node), ...chosen])].filter(
      (one) =>
        one.metadata.uid !== pod.metadata.uid &&
        !isFinished(one) &&
        (hasStarted(one) || placeOf(one) === node || isOnHost(one)),
    );
  }

  function take(pod: Pod, node: Node): Rejection | undefined {
    const { name } = node.metadata;
    const rejection = rejectionOf(pod, node, othersOn(name, pod));
    if (!rejection) places.set(keyOf(pod.metadata), { pod, node: name });
    return rejection;
  }

  /** As a kubelet does, it evicts other pods to let a critical one in. Returns whether that has made room. */
  async function evictFor(pod: Pod, node: Node): Promise<boolean> {
    const { name } = node.metadata;
    const fits = (remaining: readonly Pod[]): boolean => !rejectionOf(pod, node, remaining);
    const choice = choosePreemption(pod, [{ node: name, pods: othersOn(name, pod), fits }], () => false);
    for (const victim of choice?.victims.filter((one) => !isDeleting(one)) ?? []) {
      const message = 'Preempted in order to admit a critical pod';
      await disrupt(tenant, victim, 'TerminationByKubelet', message);
      await tenant.record(victim, { type: 'Warning', reason: 'Preempting', message });
    }
    if (choice) places.set(keyOf(pod.metadata), { pod, node: name });
    return !!choice;
  }

  return {
    admit: async (pod, name) => {
      const cached = caches.nodes.get({ name });
      if (hasStarted(pod) || placeOf(pod) === name || !cached || !take(pod, cached)) return undefined;
      // A rejection is final, and the scheduler may have seen a newer Node than we have.
      const node = (await api.get(NODES, { name })) ?? cached;
      const rejection = take(pod, node);
      const mayEvict = rejection?.reason.startsWith('OutOf') && priorityOf(pod) >= CRITICAL_PRIORITY;
      return mayEvict && (await evictFor(pod, node)) ? undefined : rejection;
    },
    candidates: (pod, resources) => {
      const reserved = reservedAgainst(tenant, pod);
      const isOpen = (node: Node): boolean =>
        isMirrored(node) &&
        isConditionTrue(node, 'Ready') &&
        !reserved.includes(node.metadata.name) &&
        !repels(node.spec?.taints, pod.spec?.tolerations) &&
        resources.every((name) => node.status?.allocatable?.[name]);
      return caches.nodes
        .lookUp('state', 'edited')
        .filter(isOpen)
        .map((node) => ({
          node: node.metadata.name,
          pods: othersOn(node.metadata.name, pod),
          fits: (remaining) => !rejectionOf(pod, node, remaining),
        }));
    },
    choose: (pod, candidates) => {
      const node = candidates.find(({ pods, fits }) => fits(pods))?.node;
      if (node) places.set(keyOf(pod.metadata), { pod, node });
      return node;
    },
    pendingResize: (pod, host) => {
      const node = caches.nodes.get({ name: pod.spec?.nodeName ?? '' });
      if (!node || isMirrored(node) || isFinished(host) || hasCurrentSpec(pod, host)) return undefined;
      const own = sizeNow(pod, host);
      if (growingIn(own).length === 0) return undefined;
      const others = othersOn(node.metadata.name, pod);
      const sizes = others.map((one) => sizeNow(one, counterpart(tenant, hostCaches.pods, one.metadata)));
      const pending = pendingResize(pod, node, [own, ...sizes]);
      if (!pending) resizes.set(keyOf(pod.metadata), versionOf(pod));
      return pending;
    },
    tidy: (name) => {
      const pod = caches.pods.get(name);
      if (!pod || !placeOf(pod) || hasStarted(pod) || isFinished(pod)) places.delete(keyOf(name));
      if (!pod) resizes.delete(keyOf(name));
    },
  };
}
