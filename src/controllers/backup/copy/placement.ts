import type { VolumeCopy } from '../../../api/backup-volumes.js';
import { isListed } from '../../../isolation/patterns.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { matchesTerm, type NodeTerm } from '../../../kube/node-affinity.js';
import type { LabelSelector, Node, Toleration } from '../../../kube/resources.js';
import { matches, requirementsOf } from '../../../kube/selectors.js';
import { repels } from '../../../kube/taints.js';
import type { Placement } from './copy-job.js';

// Where the Jobs that copy volumes run. A new volume is made where its Job does, so this also places restored data.

export type NodeSelector = NonNullable<VolumeCopy['nodeAffinity']>;

/** The host's nodes, and which of them the tenant may use. */
export interface NodeRights {
  readonly nodes: readonly Node[];
  readonly selector: LabelSelector | undefined;
  readonly allowedTaints: readonly string[];
}

// A pod that tolerated these would stay for ever on a node that is lost.
const NODE_LOST = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];

const nodesOf = (nodes: readonly Node[], { nodeSelectorTerms }: NodeSelector): Node[] =>
  nodes.filter(({ metadata }) => nodeSelectorTerms.some((term) => matchesTerm(term, metadata)));

function tolerating(nodes: readonly Node[], applies: (key: string) => boolean): Toleration[] {
  const keys = new Set(nodes.flatMap(({ spec }) => spec?.taints ?? []).map(({ key }) => key));
  return [...keys]
    .filter((key) => !NODE_LOST.includes(key) && applies(key))
    .map((key) => ({ key, operator: 'Exists' }));
}

/** Past the scheduler, since the volume is on that node whether or not it takes new pods. */
export function onNode(nodes: readonly Node[], nodeName: string): Placement {
  return {
    nodeName,
    tolerations: tolerating(
      nodes.filter(({ metadata }) => metadata.name === nodeName),
      () => true,
    ),
  };
}

const byName = (operator: 'In' | 'NotIn', { metadata }: Node): NonNullable<NodeTerm['matchFields']>[number] => ({
  key: 'metadata.name',
  operator,
  values: [metadata.name],
});

/** Any of the tenant's nodes that passes one of the terms. */
export function amongNodes(
  { nodes, selector, allowedTaints }: NodeRights,
  required: readonly NodeTerm[] = [{}],
  preferred: readonly NodeTerm[] = [],
): Placement {
  const nodeSelectorTerms = required
    .map((term) => ({ ...term, matchExpressions: [...(term.matchExpressions ?? []), ...requirementsOf(selector)] }))
    .filter((term) => term.matchExpressions.length > 0 || term.matchFields);
  const nodeAffinity = {
    ...(nodeSelectorTerms.length > 0 && { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } }),
    preferredDuringSchedulingIgnoredDuringExecution: preferred.map((preference) => ({ weight: 100, preference })),
  };
  return { affinity: { nodeAffinity }, tolerations: tolerating(nodes, (key) => isListed(key, allowedTaints)) };
}

/** For a volume that no pod uses. */
export function nearVolume(rights: NodeRights, affinity: NodeSelector | undefined): Placement {
  const [only, ...others] = affinity ? nodesOf(rights.nodes, affinity) : [];
  return only && others.length === 0 ? onNode(rights.nodes, only.metadata.name) : amongNodes(rights);
}

/** A volume that this restore has made already. */
export interface Placed {
  readonly before: NodeSelector | undefined;
  readonly now: NodeSelector | undefined;
}

/**
 * Volumes that were together stay together, since one pod may need them all. A volume goes back to where it was if it
 * can. Otherwise those that were apart are kept apart, since their pods may refuse to share a node.
 * @param isSameClass Whether the class is known to make volumes where the old one was.
 */
export function forNewVolume(
  rights: NodeRights,
  before: NodeSelector | undefined,
  placed: readonly Placed[],
  isSameClass: boolean,
): Placement {
  const companion = placed.find((one) => sameJson(one.before, before));
  if (companion) return amongNodes(rights, companion.now?.nodeSelectorTerms);
  const { tolerations } = amongNodes(rights);
  const usable = rights.nodes.filter(
    (node) =>
      isConditionTrue(node, 'Ready') &&
      matches(rights.selector, node.metadata.labels) &&
      !repels(node.spec?.taints, tolerations),
  );
  if (before && nodesOf(usable, before).length > 0) {
    const terms = before.nodeSelectorTerms;
    return isSameClass ? amongNodes(rights, terms) : amongNodes(rights, undefined, terms);
  }
  const taken = placed.flatMap(({ now }) => (now ? nodesOf(usable, now) : []));
  return amongNodes(
    rights,
    undefined,
    taken.length > 0 ? [{ matchFields: taken.map((one) => byName('NotIn', one)) }] : [],
  );
}

export const selectorOfNode = (name: string): NodeSelector => ({
  nodeSelectorTerms: [{ matchFields: [byName('In', { metadata: { name } })] }],
});
