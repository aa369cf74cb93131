import { matchesTerm, type NodeAffinity, type NodeTerm } from '../../../kube/node-affinity.js';
import type { Pod, PodSpec } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { repels, type Taint, untolerated } from '../../../kube/taints.js';

// The host's scheduler cannot see what the tenant has set on a mirrored Node. So we judge those Nodes ourselves, and
// tell it the result by naming them.

export interface HostNodeName {
  readonly name: string;
  /** Its hostname label on the host, if no other node has the same. */
  readonly hostname?: string;
}

export interface EditedNode extends HostNodeName {
  /** All that it has in the tenant, and the keys of those that the host node lacks or has another value for. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly ownKeys?: readonly string[];
  /** Those that were set in the tenant, with the one for a cordon. */
  readonly taints?: readonly Taint[];
  /** The extended resources that were set in the tenant. */
  readonly resources?: readonly string[];
  /** A user has registered a Node of their own under its name, or room is being made there for another pod. */
  readonly isTaken?: boolean;
}

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';

export const onlyNode = (name: string): NodeTerm => ({
  matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }],
});

/** By label where it can, since a test of the name takes only one value. */
function noneOf(nodes: readonly HostNodeName[]): NodeTerm {
  const hostnames = nodes.flatMap(({ hostname }) => hostname ?? []);
  return {
    matchExpressions: hostnames.length > 0 ? [{ key: HOSTNAME_LABEL, operator: 'NotIn', values: hostnames }] : [],
    matchFields: nodes.flatMap(({ name, hostname }) =>
      hostname ? [] : { key: 'metadata.name', operator: 'NotIn', values: [name] },
    ),
  };
}

const isEmpty = (term: NodeTerm): boolean => !term.matchExpressions?.length && !term.matchFields?.length;

function both(a: NodeTerm, b: NodeTerm): NodeTerm {
  const matchFields = [...(a.matchFields ?? []), ...(b.matchFields ?? [])];
  return {
    matchExpressions: [...(a.matchExpressions ?? []), ...(b.matchExpressions ?? [])],
    matchFields: matchFields.length > 0 ? matchFields : undefined,
  };
}

/** Terms are alternatives, so ours goes into each. An empty term matches no node, and must not start to. */
export function narrowed(affinity: NodeAffinity | undefined, ours: NodeTerm): NodeAffinity | undefined {
  if (isEmpty(ours)) return affinity;
  const terms = affinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms.map((term) =>
    isEmpty(term) ? term : both(term, ours),
  );
  const nodeSelectorTerms = terms ?? [both({}, ours)];
  return { ...affinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

/** Alternatives that together match on the host the nodes that the term matches in the tenant. No two overlap. */
function relabelled(term: NodeTerm, edited: readonly EditedNode[]): NodeTerm[] {
  const differing = edited.filter(({ ownKeys }) => term.matchExpressions?.some(({ key }) => ownKeys?.includes(key)));
  if (differing.length === 0) return [term];
  const matching = differing.filter((node) => matchesTerm(term, node));
  return [both(term, noneOf(differing)), ...matching.map(({ name }) => onlyNode(name))];
}

/** A pod's node selector and node affinity, with the labels, taints and cordons of the tenant's Nodes worked in. */
export function nodeRules(
  { spec }: Pod,
  edited: readonly EditedNode[],
): Pick<PodSpec, 'nodeSelector'> & { nodeAffinity: NodeAffinity | undefined } {
  if (edited.length === 0) return { nodeSelector: spec?.nodeSelector, nodeAffinity: spec?.affinity?.nodeAffinity };
  const isOwn = (key: string): boolean => edited.some(({ ownKeys }) => ownKeys?.includes(key));
  // A node selector has no alternatives, so it becomes part of the affinity.
  const moves = Object.keys(spec?.nodeSelector ?? {}).some(isOwn);
  const matchExpressions = moves ? requirementsOf({ matchLabels: spec?.nodeSelector }) : [];
  const asked = narrowed(spec?.affinity?.nodeAffinity, { matchExpressions });
  const required = asked?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;

  const shut = edited.filter(({ taints, isTaken }) => isTaken || repels(taints, spec?.tolerations));
  const avoided = edited.filter(
    (node) => !shut.includes(node) && untolerated(node.taints, spec?.tolerations).length > 0,
  );
  const preferred = [
    ...(asked?.preferredDuringSchedulingIgnoredDuringExecution ?? []).flatMap(({ weight, preference: term }) =>
      relabelled(term, edited).map((preference) => ({ weight, preference })),
    ),
    ...(avoided.length > 0 ? [{ weight: 100, preference: both({}, noneOf(avoided)) }] : []),
  ];
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: required && {
      nodeSelectorTerms: required.flatMap((term) => relabelled(term, edited)),
    },
    preferredDuringSchedulingIgnoredDuringExecution: preferred.length > 0 ? preferred : undefined,
  };
  return { nodeSelector: moves ? undefined : spec?.nodeSelector, nodeAffinity: narrowed(nodeAffinity, noneOf(shut)) };
}
