import type { NodeAffinity } from '../../../kube/node-affinity.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { LabelSelector, Pod, PodSpec } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { allowOnly } from '../../refusal.js';
import { type EditedNode, narrowed, nodeRules, onlyNode } from './node-rules.js';
import { containerPrivileges, podPrivileges, volumePrivileges } from './privileges.js';
import { containersOf } from './references.js';
import type { SchedulingTarget } from './scheduling.js';
import { translatePodRules, translateSpread } from './spreading.js';

export interface PlacementInputs {
  readonly target: SchedulingTarget;
  /** The host nodes that the tenant may use. */
  readonly allowedNodes: LabelSelector | undefined;
  /** The host nodes whose Node in the tenant says more than they do. */
  readonly editedNodes: readonly EditedNode[];
  /** The host node whose address the pod's Machine has. */
  readonly lender?: () => string | undefined;
  readonly hasBoundClaim: boolean;
  readonly namespaces: () => readonly KubeObject[];
}

type Placement = Pick<PodSpec, 'nodeSelector' | 'affinity' | 'tolerations' | 'topologySpreadConstraints'>;

/** Whether it uses its node's ports, files or processes, which it expects to share with the other pods of its Node. */
const usesNode = (pod: Pod): boolean =>
  podPrivileges(pod).length > 0 ||
  !!pod.spec?.volumes?.some((volume) => volumePrivileges(volume).length > 0) ||
  containersOf(pod).some((container) => containerPrivileges('', container).length > 0);

export function translatePlacement(pod: Pod, inputs: PlacementInputs): Placement {
  const { target, namespaces, hasBoundClaim } = inputs;
  const { affinity, tolerations } = pod.spec ?? {};
  allowOnly('spec.affinity', affinity ?? {}, ['nodeAffinity', 'podAffinity', 'podAntiAffinity']);
  const matchExpressions = requirementsOf(inputs.allowedNodes);
  const alreadyPlaced = target.node !== undefined;
  const amongPods = (nodeAffinity: NodeAffinity | undefined): Placement => ({
    affinity: {
      nodeAffinity,
      podAffinity: translatePodRules(pod, affinity?.podAffinity, namespaces, alreadyPlaced),
      podAntiAffinity: translatePodRules(pod, affinity?.podAntiAffinity, namespaces, alreadyPlaced),
    },
    topologySpreadConstraints: translateSpread(pod, alreadyPlaced),
  });

  if (target.on === 'machine') {
    // The tenant's scheduler knows nothing of volumes. A zonal one would strand a pod that had to follow its Machine.
    const preferred = hasBoundClaim ? requirementsOf({ matchLabels: target.placement.nodeSelector }) : [];
    // Only preferred, so that the pod still runs while that node is full or cordoned.
    const lender = usesNode(pod) ? inputs.lender?.() : undefined;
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
  const { nodeSelector, nodeAffinity } = nodeRules(pod, inputs.editedNodes);
  return { ...amongPods(narrowed(nodeAffinity, { matchExpressions })), nodeSelector, tolerations };
}
