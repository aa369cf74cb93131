import type { NestedCluster } from '../../api/nested-cluster.js';
import { isConditionTrue, findCondition } from '../../kube/conditions.js';
import type { Lease, Node } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import { isMirrored } from '../../syncer/naming.js';
import { mirrorNode } from '../../syncer/kinds/nodes/translate.js';
import { type Check, failed, ok } from '../checks/check.js';
import { counted } from '../output.js';

export const SYNCER_ADVICE =
  'Start the syncer if it is down. Otherwise read its log: kubectl -n capn-system logs deployment/capn-syncer';

export interface NodeObservation {
  readonly infrastructure: NestedCluster;
  readonly hostNodes: readonly Node[];
  readonly tenantNodes: readonly Node[];
  readonly leases: readonly Lease[];
  readonly now: Date;
}

const UNHEALTHY_TAINTS = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];
// A few heartbeats, and room for a laptop's clock.
const STALE_MILLISECONDS = 120_000;

function difference(node: Node, host: Node | undefined): string | undefined {
  if (!host) return 'is no longer on the host';
  const wanted = Object.entries(mirrorNode(host, false).metadata.labels ?? {});
  const lacking = wanted.filter(([key, value]) => node.metadata.labels?.[key] !== value);
  if (lacking.length > 0) return `lacks the host's labels ${lacking.map((pair) => pair.join('=')).join(', ')}`;
  if (!findCondition(node, 'Ready') || !node.status?.nodeInfo?.kubeletVersion) return "lacks the host node's status";
  const stray = node.spec?.taints?.find(
    ({ key }) => UNHEALTHY_TAINTS.includes(key) && !host.spec?.taints?.some((taint) => taint.key === key),
  );
  if (stray) return `has the taint ${stray.key}, which the host's node does not have`;
  return isConditionTrue(node, 'Ready') === isConditionTrue(host, 'Ready')
    ? undefined
    : "has a different Ready status from the host's node";
}

export function nodeChecks({ infrastructure, hostNodes, tenantNodes, leases, now }: NodeObservation): Check[] {
  const mode = infrastructure.status?.nodeMode;
  const offered = hostNodes.filter(({ metadata }) => matches(infrastructure.spec?.nodes?.selector, metadata.labels));
  if (offered.length === 0) {
    const detail = "the NestedCluster's spec.nodes.selector matches no host node, so no pod can run";
    return [failed('Nodes', detail, 'Correct the selector, or label a host node')];
  }
  const named = <T extends Node | Lease>(all: readonly T[], { metadata }: Node): T | undefined =>
    all.find((one) => one.metadata.name === metadata.name);
  const problemOf = (node: Node): string | undefined => {
    const renewed = named(leases, node)?.spec?.renewTime;
    const isStale = renewed !== undefined && now.getTime() - Date.parse(renewed) > STALE_MILLISECONDS;
    const differing = isMirrored(node) ? difference(node, named(hostNodes, node)) : undefined;
    return differing ?? (isStale ? `has had no heartbeat since ${renewed}` : undefined);
  };
  const absent = mode === 'All' ? offered.filter((node) => !named(tenantNodes, node)) : [];
  const problems = [
    ...absent.map((node) => [node, 'is on the host but not in the tenant, though the node mode is All'] as const),
    ...tenantNodes.map((node) => [node, problemOf(node)] as const),
  ].flatMap(([{ metadata }, problem]) =>
    problem ? failed(`Node ${metadata.name}`, `it ${problem}`, SYNCER_ADVICE) : [],
  );
  if (problems.length > 0) return problems;
  const hint = mode === 'Used' ? ': only host nodes that run its pods. spec.nodes.mode: All shows every one.' : '';
  return [ok('Nodes', `${counted(tenantNodes.length, 'Node')} in mode ${mode}${hint}`)];
}
