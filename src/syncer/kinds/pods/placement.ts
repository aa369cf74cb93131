import type { NodeAffinity } from '../../../kube/node-affinity.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { LabelSelector, Pod, PodSpec } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { allowOnly } from '../../refusal.js';
import { type EditedNode, narrowed, nodeRules, onlyNode } from './node-rules.js';
import { containerPrivileges, podPrivileges, volumePrivileges } from './privileges.js';
import { containersOf } from './references.js';
import type { SchedulingTarget } from './scheduling.js';
import { refuseOwnTopology, translatePodRules, translateSpread } from './spreading.js';

/** The host node whose address a Machine has. */
export interface Lender {
  readonly name: string;
  /** Another Machine of the tenant has it too. */
  readonly isShared: boolean;
}

export interface PlacementInputs {
  readonly target: SchedulingTarget;
  /** The host nodes that the tenant may use. */
  readonly allowedNodes: LabelSelector | undefined;
  /** The host nodes whose Node in the tenant says more than they do. */
  readonly editedNodes: readonly EditedNode[];
  readonly lender?: () => Lender | undefined;
  readonly hasBoundClaim: boolean;
  readonly namespaces: () => readonly KubeObject[];
}

type Placement = Pick<PodSpec, 'nodeSelector' | 'affinity' | 'tolerations' | 'topologySpreadConstraints'>;

export const isWaitingForRoom = ({ status }: Pod): boolean => status?.reason === 'UnschedulableOnHost';

/** Whether it uses its node's ports, files or processes. */
const usesNode = (pod: Pod): boolean =>
  podPrivileges(pod).length > 0 ||
  !!pod.spec?.volumes?.some((volume) => volumePrivileges(volume).length > 0) ||
  containersOf(pod).some((container) => containerPrivileges('', container).length > 0);

/**
 * The pods of a Node expect to share its ports, files and `Local` Services. But replicas that are meant to be apart
 * must not be drawn together by two Machines with one lender.
 */
function preferredNode(pod: Pod, lender: Lender | undefined): string | undefined {
  const isKeptApart = !!pod.spec?.affinity?.podAntiAffinity || !!pod.spec?.topologySpreadConstraints?.length;
  return isWaitingForRoom(pod) || (lender?.isShared && isKeptApart && !usesNode(pod)) ? undefined : lender?.name;
}

export function translatePlacement(pod: Pod, inputs: PlacementInputs): Placement {
  const { target, namespaces, hasBoundClaim } = inputs;
  const { affinity, tolerations } = pod.spec ?? {};
  allowOnly('spec.affinity', affinity ?? {}, ['nodeAffinity', 'podAffinity', 'podAntiAffinity']);
  const matchExpressions = requirementsOf(inputs.allowedNodes);
  const alreadyPlaced = target.node !== undefined;
  const amongPods = (nodeAffinity: NodeAffinity | undefined): Placement => ({
    affinity: {
      nodeAffinity,
      podAffinity: translatePodRules(pod, 'podAffinity', namespaces, alreadyPlaced),
      podAntiAffinity: translatePodRules(pod, 'podAntiAffinity', namespaces, alreadyPlaced),
    },
    topologySpreadConstraints: translateSpread(pod, alreadyPlaced),
  });

  if (target.on === 'machine') {
    // The tenant's scheduler knows nothing of volumes. A zonal one would strand a pod that had to follow its Machine.
    const preferred = hasBoundClaim ? requirementsOf({ matchLabels: target.placement.nodeSelector }) : [];
    // Only preferred, so that the pod still runs while that node is full or cordoned.
    const lender = preferredNode(pod, inputs.lender?.());
    const preferences = [
      ...(preferred.length > 0 ? [{ matchExpressions: preferred }] : []),
      ...(lender ? [onlyNode(lender)] : []),
    ].map((preference) => ({ weight: 100, preference }));
    const nodeAffinity =
      preferences.length > 0 ? { preferredDuringSchedulingIgnoredDuringExecution: preferences } : undefined;
    return {
      ...amongPods(narrowed(nodeAffinity, { matchExpressions })),
      nodeSelector: hasBoundClaim ? undefined : target.placement.nodeSelector,
      tolerations: target.placement.tolerations,
    };
  }
  // By affinity and not by nodeName, so that the host's scheduler still checks taints and room.
  if (target.node) {
    const pinned = narrowed(undefined, { matchExpressions, ...onlyNode(target.node) });
    return { ...amongPods(pinned), tolerations };
  }
  refuseOwnTopology(pod, inputs.editedNodes);
  const { nodeSelector, nodeAffinity } = nodeRules(pod, inputs.editedNodes);
  return { ...amongPods(narrowed(nodeAffinity, { matchExpressions })), nodeSelector, tolerations };
}
