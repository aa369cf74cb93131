import type { KubeObject } from '../../../kube/objects.js';
import type { Affinity, LabelSelector, Pod, PodSpec } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { allowOnly } from '../../refusal.js';
import type { SchedulingTarget } from './scheduling.js';
import { translatePodRules, translateSpread } from './spreading.js';

type NodeAffinity = NonNullable<Affinity['nodeAffinity']>;
type NodeTerm = NonNullable<
  NodeAffinity['requiredDuringSchedulingIgnoredDuringExecution']
>['nodeSelectorTerms'][number];

export interface PlacementInputs {
  readonly target: SchedulingTarget;
  /** The host nodes that the tenant may use. */
  readonly allowedNodes: LabelSelector | undefined;
  /** Mirrored Nodes that are cordoned in the tenant. */
  readonly cordoned: readonly string[];
  readonly hasBoundClaim: boolean;
  readonly namespaces: () => readonly KubeObject[];
}

type Placement = Pick<PodSpec, 'nodeSelector' | 'affinity' | 'tolerations' | 'topologySpreadConstraints'>;

const byName = (operator: string, node: string): NonNullable<NodeTerm['matchFields']>[number] => ({
  key: 'metadata.name',
  operator,
  values: [node],
});

/** Terms are alternatives, so ours goes into each. An empty term matches no node, and must not start to. */
function narrowed(
  affinity: NodeAffinity | undefined,
  { matchExpressions = [], matchFields = [] }: NodeTerm,
): NodeAffinity | undefined {
  if (matchExpressions.length + matchFields.length === 0) return affinity;
  const narrow = (term: NodeTerm): NodeTerm => ({
    matchExpressions: [...(term.matchExpressions ?? []), ...matchExpressions],
    matchFields: [...(term.matchFields ?? []), ...matchFields],
  });
  const terms = affinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms.map((term) =>
    term.matchExpressions?.length || term.matchFields?.length ? narrow(term) : term,
  );
  return { ...affinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms ?? [narrow({})] } };
}

function toleratesCordon({ spec }: Pod): boolean {
  const tolerations = spec?.tolerations ?? [];
  return tolerations.some(
    ({ key, effect }) => (!key || key === 'node.kubernetes.io/unschedulable') && (!effect || effect === 'NoSchedule'),
  );
}

export function translatePlacement(pod: Pod, inputs: PlacementInputs): Placement {
  const { target, namespaces, hasBoundClaim } = inputs;
  const { affinity, nodeSelector, tolerations } = pod.spec ?? {};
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
    const preference = preferred.length > 0 && { weight: 100, preference: { matchExpressions: preferred } };
    const nodeAffinity = preference ? { preferredDuringSchedulingIgnoredDuringExecution: [preference] } : undefined;
    return {
      ...amongPods(narrowed(nodeAffinity, { matchExpressions })),
      nodeSelector: hasBoundClaim ? undefined : target.placement.nodeSelector,
      tolerations: target.placement.tolerations,
    };
  }
  // By affinity and not by nodeName, so that the host's scheduler still checks taints and room.
  if (target.node) {
    const pinned = narrowed(undefined, { matchExpressions, matchFields: [byName('In', target.node)] });
    return { ...amongPods(pinned), tolerations };
  }
  const matchFields = toleratesCordon(pod) ? [] : inputs.cordoned.map((node) => byName('NotIn', node));
  return {
    ...amongPods(narrowed(affinity?.nodeAffinity, { matchExpressions, matchFields })),
    nodeSelector,
    tolerations,
  };
}
