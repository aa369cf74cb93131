import { findCondition } from '../../../kube/conditions.js';
import { matchesTerm, selectsNode } from '../../../kube/node-affinity.js';
import { isDeleting, keyOf, type ObjectName } from '../../../kube/objects.js';
import { requestsOf, sumOf } from '../../../kube/requests.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { repels } from '../../../kube/taints.js';
import { isFinished } from '../../../kube/workloads.js';
import type { Tenant } from '../../tenant.js';
import { rejectionOf } from './admission.js';
import { disrupt } from './disruption.js';
import { referencesOf } from './references.js';
import { type Candidate, choosePreemption, priorityOf } from './victims.js';

// On the host, all of a tenant's pods have one priority, so that no tenant can outrank another. Where no scheduler of
// the tenant's places them, their order among themselves is ours to keep.

// The host's scheduler takes up to 10 s to look at a waiting pod again.
const SETTLE_MILLISECONDS = 20_000;
// Others may take the room, or the host may have a reason that we cannot see. Pods must not die for it for ever.
const MOST_ATTEMPTS = 3;

/** The Node on which room is being made for a pod that has none. */
export const nominationOf = (pod: Pod | undefined): string | undefined =>
  pod?.spec?.nodeName ? undefined : pod?.status?.nominatedNodeName;

/** The Nodes on which room is being made for another pod that is at least as important. */
export function reservedAgainst({ caches }: Tenant, pod: Pod): string[] {
  const nominees = caches.pods.lookUp('nomination', 'waiting').filter((one) => priorityOf(one) >= priorityOf(pod));
  return nominees
    .flatMap(({ status }) => status?.nominatedNodeName ?? [])
    .filter((node) => node !== pod.status?.nominatedNodeName);
}

/** Rules about other pods may be what keeps it off a node, and we cannot tell. */
const dependsOnPods = ({ spec }: Pod): boolean =>
  !!spec?.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ||
  [spec?.affinity?.podAffinity, spec?.affinity?.podAntiAffinity].some(
    (rules) => rules?.requiredDuringSchedulingIgnoredDuringExecution?.length,
  );

/**
 * Where a pod that the host has no room for could preempt. We do not see what else a host node runs, so the victims
 * alone must free all that the pod requests.
 */
export function hostCandidates({ caches, shared, hostCaches }: Tenant, pod: Pod, host: Pod): Candidate[] {
  const { reason, message = '' } = findCondition(host, 'PodScheduled') ?? {};
  // With a mapped class, the host may be making room itself.
  if (reason !== 'Unschedulable' || nominationOf(host) || dependsOnPods(pod)) return [];
  const lacking = [...requestsOf(host)].filter(([name]) =>
    message.includes(name === 'pods' ? 'Too many pods' : `Insufficient ${name}`),
  );
  if (lacking.length === 0) return [];
  const volumeTerms = referencesOf(host).claims.map((name) => {
    const claim = hostCaches.claims.get({ namespace: host.metadata.namespace, name });
    return shared.volumes.get({ name: claim?.spec?.volumeName ?? '' })?.spec?.nodeAffinity?.required?.nodeSelectorTerms;
  });
  return caches.nodes.list().flatMap((node) => {
    const { name } = node.metadata;
    const pods = caches.pods.lookUp('node', name).filter((one) => !isFinished(one));
    const hostNode = pods.some((one) => priorityOf(one) < priorityOf(pod)) && shared.nodes.get({ name });
    if (!hostNode || !selectsNode(host.spec ?? {}, hostNode.metadata)) return [];
    const reachesVolumes = volumeTerms.every(
      (terms) => terms?.some((term) => matchesTerm(term, hostNode.metadata)) ?? true,
    );
    if (!reachesVolumes || repels(hostNode.spec?.taints, host.spec?.tolerations)) return [];
    const fits = (remaining: readonly Pod[]): boolean => {
      const freed = sumOf(pods.filter((one) => !remaining.includes(one)).map(requestsOf));
      return (
        lacking.every(([resource, amount]) => (freed.get(resource) ?? 0) >= amount) &&
        !rejectionOf(pod, node, remaining)
      );
    };
    return { node: name, pods, fits };
  });
}

export interface Preemptor {
  /** Makes room for a pod that has no Node, if it can. Returns whether to call again soon. */
  readonly makeRoom: (pod: Pod, candidates: () => readonly Candidate[]) => Promise<boolean>;
  /** Called after each reconcile of a pod. */
  readonly tidy: (name: ObjectName) => void;
}

interface Attempt {
  readonly uid: string | undefined;
  readonly count: number;
  /** Undefined once it is over. */
  readonly node?: string;
  /** When its victims were last seen. */
  readonly busyAt: number;
}

export function createPreemptor(tenant: Tenant): Preemptor {
  const { api, caches } = tenant;
  const attempts = new Map<string, Attempt>();

  function isProtected({ metadata: { namespace, labels } }: Pod): boolean {
    return caches.budgets
      .list()
      .some(
        ({ metadata, spec, status }) =>
          metadata.namespace === namespace &&
          !status?.disruptionsAllowed &&
          spec?.selector &&
          matches(spec.selector, labels),
      );
  }

  async function nominate({ metadata }: Pod, nominatedNodeName: string | null): Promise<void> {
    const patch = { metadata: { uid: metadata.uid }, status: { nominatedNodeName } };
    caches.pods.remember(await api.patch(PODS, metadata, patch, { subresource: 'status' }));
  }

  async function makeRoom(pod: Pod, candidates: () => readonly Candidate[]): Promise<boolean> {
    const [key, { uid }, now] = [keyOf(pod.metadata), pod.metadata, tenant.now().getTime()];
    const last = attempts.get(key)?.uid === uid ? attempts.get(key) : undefined;
    const count = last?.count ?? 0;
    const nominated = pod.status?.nominatedNodeName;
    if (nominated) {
      const isBusy = caches.pods.lookUp('node', nominated).some((one) => isDeleting(one) && !isFinished(one));
      const busyAt = isBusy || !last ? now : last.busyAt;
      const isOver = now - busyAt > SETTLE_MILLISECONDS;
      attempts.set(key, { uid, count, node: isOver ? undefined : nominated, busyAt });
      if (isOver) await nominate(pod, null);
      return true;
    }
    if (count >= MOST_ATTEMPTS) return false;
    const taken = [...attempts].flatMap(([other, { node }]) => (other === key ? [] : node));
    const choice = choosePreemption(
      pod,
      candidates().filter(({ node }) => !taken.includes(node)),
      isProtected,
    );
    if (!choice) return false;
    attempts.set(key, { uid, count: count + 1, node: choice.node, busyAt: now });
    // First, so that the victims' replacements keep off that Node.
    await nominate(pod, choice.node);
    const message = `Preempted by pod ${uid} on Node ${choice.node}`;
    for (const { metadata } of choice.victims) {
      const victim = caches.pods.get(metadata);
      if (!victim || victim.metadata.uid !== metadata.uid || isDeleting(victim)) continue;
      await disrupt(tenant, victim, 'PreemptionByScheduler', message);
      await tenant.record(victim, { type: 'Normal', reason: 'Preempted', message });
    }
    return true;
  }

  return {
    makeRoom,
    tidy: (name) => {
      const pod = caches.pods.get(name);
      if (!pod || pod.spec?.nodeName || attempts.get(keyOf(name))?.uid !== pod.metadata.uid)
        attempts.delete(keyOf(name));
    },
  };
}
