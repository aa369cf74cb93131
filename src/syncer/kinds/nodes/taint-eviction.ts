import { type Result, retryAfter } from '../../../kube/controller.js';
import { isDeleting, keyOf, namesOf, type ObjectName } from '../../../kube/objects.js';
import type { Node, Pod, Toleration } from '../../../kube/resources.js';
import { type Taint, tolerates } from '../../../kube/taints.js';
import { isMirrored } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import { disrupt } from '../pods/disruption.js';
import { editsOf, isOurNode } from './edits.js';

// This is not left to the tenant's controller manager, because turning it on there would restart every control plane.

// A timer cannot wait for as long as a toleration can last.
const LONGEST_WAIT_MILLISECONDS = 3_600_000;

const evicts = ({ effect }: Taint): boolean => effect === 'NoExecute';

/** The host evicts for its own taints, by the host pod's tolerations, which may be more than the tenant's. */
export function evictingTaints(node: Node | undefined): Taint[] {
  if (!node?.spec?.taints?.some(evicts) || !isOurNode(node)) return [];
  return (isMirrored(node) ? editsOf(node).taints : node.spec.taints).filter(evicts);
}

/** How long a pod may stay, which is for ever if nothing limits it. The first toleration of each taint counts. */
export function toleratedSeconds(taints: readonly Taint[], tolerations: readonly Toleration[] = []): number {
  const seconds = taints.map((taint) => {
    const toleration = tolerations.find((one) => tolerates(one, taint));
    return toleration ? Math.max(0, toleration.tolerationSeconds ?? Number.POSITIVE_INFINITY) : 0;
  });
  return Math.min(...seconds);
}

export function taintEvictionLoop(tenant: Tenant): Loop {
  const { caches } = tenant;
  /** When each pod's time began to run. As in a controller manager, it begins again after a restart. */
  const started = new Map<string, { readonly uid: string | undefined; readonly at: number }>();
  const taintsOn = ({ spec }: Pod): Taint[] => evictingTaints(caches.nodes.get({ name: spec?.nodeName ?? '' }));
  const record = (pod: Pod, message: string): Promise<boolean> =>
    tenant.record(pod, { type: 'Normal', reason: 'TaintManagerEviction', message });

  async function evict(pod: Pod): Promise<void> {
    const message = `Deleting the pod, because Node ${pod.spec?.nodeName} has a NoExecute taint`;
    await disrupt(tenant, pod, 'DeletionByTaintManager', message);
    await record(pod, message);
  }

  async function reconcile(name: ObjectName): Promise<Result | void> {
    const key = keyOf(name);
    const pod = caches.pods.get(name);
    const before = started.get(key);
    started.delete(key);
    if (!pod || isDeleting(pod)) return;
    const { uid } = pod.metadata;
    const since = before?.uid === uid ? before?.at : undefined;
    const seconds = toleratedSeconds(taintsOn(pod), pod.spec?.tolerations);
    if (seconds === Number.POSITIVE_INFINITY) {
      if (since !== undefined) await record(pod, 'The deletion for a NoExecute taint is cancelled');
      return;
    }
    const now = tenant.now().getTime();
    const at = since ?? now;
    started.set(key, { uid, at });
    const wait = at + seconds * 1000 - now;
    return wait > 0 ? retryAfter(Math.min(wait, LONGEST_WAIT_MILLISECONDS)) : evict(pod);
  }

  const podsOn = (node: Node): ObjectName[] =>
    evictingTaints(node).length > 0 ? namesOf(caches.pods.lookUp('node', node.metadata.name)) : [];
  const ifAffected = (pod: Pod): ObjectName[] =>
    started.has(keyOf(pod.metadata)) || taintsOn(pod).length > 0 ? [pod.metadata] : [];
  return {
    name: 'taint-eviction',
    subject: (name) => caches.pods.get(name),
    reconcile,
    watch: (controller) => controller.watch(caches.nodes, podsOn).watch(caches.pods, ifAffected),
  };
}
