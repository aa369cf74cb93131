import { isConditionTrue } from '../../../kube/conditions.js';
import { keyOf, type ObjectName } from '../../../kube/objects.js';
import { type Node, NODES, type Pod } from '../../../kube/resources.js';
import { repels } from '../../../kube/taints.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { counterpart } from '../../engine.js';
import { isMirrored, originUid } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { type Rejection, rejectionOf } from './admission.js';

/** Gives out the room on a tenant's Nodes. Pods start side by side, so it remembers what the caches do not show yet. */
export interface Occupancy {
  /** Lets a pod onto the Node that it is bound to, or says why not. */
  readonly admit: (pod: Pod, node: string) => Promise<Rejection | undefined>;
  /** Finds a mirrored Node with room for resources that the host does not know. Throws a refusal if there is none. */
  readonly choose: (pod: Pod, resources: readonly string[]) => string;
  /** Called after each reconcile of a pod. */
  readonly tidy: (name: ObjectName) => void;
}

export function createOccupancy(tenant: Tenant): Occupancy {
  const { api, caches, hostCaches } = tenant;
  const places = new Map<string, { readonly pod: Pod; readonly node: string }>();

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

  return {
    admit: async (pod, name) => {
      const cached = caches.nodes.get({ name });
      if (hasStarted(pod) || placeOf(pod) === name || !cached || !take(pod, cached)) return undefined;
      // A rejection is final, and the scheduler may have seen a newer Node than we have.
      return take(pod, (await api.get(NODES, { name })) ?? cached);
    },
    choose: (pod, resources) => {
      const isOpen = (node: Node): boolean =>
        isMirrored(node) &&
        isConditionTrue(node, 'Ready') &&
        !repels(node.spec?.taints, pod.spec?.tolerations) &&
        resources.every((name) => node.status?.allocatable?.[name]);
      for (const node of caches.nodes.lookUp('state', 'edited'))
        if (isOpen(node) && !take(pod, node)) return node.metadata.name;
      throw new Refusal(
        'Waiting',
        `No Node that this pod may use has room for it: Insufficient ${resources.join(', ')}`,
      );
    },
    tidy: (name) => {
      const pod = caches.pods.get(name);
      if (!pod || !placeOf(pod) || hasStarted(pod) || isFinished(pod)) places.delete(keyOf(name));
    },
  };
}
