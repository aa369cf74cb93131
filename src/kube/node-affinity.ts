import type { Affinity, Node, Pod } from './resources.js';
import { matches, type Requirement } from './selectors.js';

export type NodeAffinity = NonNullable<Affinity['nodeAffinity']>;
export type NodeTerm = NonNullable<
  NodeAffinity['requiredDuringSchedulingIgnoredDuringExecution']
>['nodeSelectorTerms'][number];

type Selectable = Pick<Node['metadata'], 'name' | 'labels'>;

function meets(requirement: Requirement, labels: Selectable['labels'] = {}): boolean {
  const { key, operator, values: [bound] = [] } = requirement;
  if (operator !== 'Gt' && operator !== 'Lt') return matches({ matchExpressions: [requirement] }, labels);
  const value = /^[+-]?\d+$/.test(labels[key] ?? '') ? Number(labels[key]) : Number.NaN;
  return operator === 'Gt' ? value > Number(bound) : value < Number(bound);
}

/** An empty term matches no Node. */
export function matchesTerm({ matchExpressions = [], matchFields = [] }: NodeTerm, node: Selectable): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((one) => meets(one, node.labels)) &&
    matchFields.every((one) => meets(one, { 'metadata.name': node.name }))
  );
}

/** Whether a pod's node selector and required node affinity allow a Node. */
export function selectsNode(
  spec: Pick<NonNullable<Pod['spec']>, 'nodeSelector' | 'affinity'>,
  node: Selectable,
): boolean {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return (
    matches({ matchLabels: spec.nodeSelector }, node.labels) && (terms?.some((one) => matchesTerm(one, node)) ?? true)
  );
}
