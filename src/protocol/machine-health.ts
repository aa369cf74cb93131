import { ZONE_LABEL } from '../api/labels.js';
import { findCondition } from '../kube/conditions.js';
import type { LabelSelector, Node, Toleration } from '../kube/resources.js';
import { matches } from '../kube/selectors.js';
import { repels } from '../kube/taints.js';

/** What the host has to run a Machine's pods on. The manager and the syncer each work it out, so neither needs the other. */
export type MachineState =
  | 'Ready'
  /** No host node, and none was lost. The Node stays Ready, since only a waiting pod makes the host add one. */
  | 'ScaledToZero'
  /** Its host nodes say that they are not ready. */
  | 'NotReady'
  /** Its host nodes are silent, or its whole zone has gone. */
  | 'Unreachable'
  /** Its host nodes were lost and have been deleted. The host may add another for a waiting pod. */
  | 'Removed';

export interface MachineHealth {
  readonly state: MachineState;
  readonly message: string;
}

export const isLost = (state: MachineState | undefined): boolean =>
  state === 'NotReady' || state === 'Unreachable' || state === 'Removed';

/** An autoscaler puts one of these on a node that it is about to remove. */
const SCALE_DOWN_TAINTS = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'karpenter.sh/disruption'];

const readiness = (node: Node): string => findCondition(node, 'Ready')?.status ?? 'False';
const isScalingDown = ({ spec }: Node): boolean => !!spec?.taints?.some(({ key }) => SCALE_DOWN_TAINTS.includes(key));

/** The host nodes that can take a Machine's pods. A taint for a node's health or a cordon will pass, and does not count. */
export function hostNodesFor(
  placement: { readonly nodeSelector?: Readonly<Record<string, string>>; readonly tolerations?: readonly Toleration[] },
  allowed: LabelSelector | undefined,
  hostNodes: readonly Node[],
): Node[] {
  return hostNodes.filter(({ metadata: { labels }, spec }) => {
    const lasting = spec?.taints?.filter(({ key }) => !key.startsWith('node.kubernetes.io/'));
    const isPlaced = matches(allowed, labels) && matches({ matchLabels: placement.nodeSelector }, labels);
    return isPlaced && !repels(lasting, placement.tolerations);
  });
}

/**
 * @param nodeSelector The Machine's placement, with its zone.
 * @param allowed The host nodes that the tenant may use.
 * @param before The last state that is known. Only that distinguishes a pool that was lost from one that is empty.
 */
export function machineHealth(
  nodeSelector: Readonly<Record<string, string>> | undefined,
  allowed: LabelSelector | undefined,
  hostNodes: readonly Node[],
  before: MachineState | undefined,
): MachineHealth {
  const placed = hostNodes.filter(
    ({ metadata: { labels } }) => matches(allowed, labels) && matches({ matchLabels: nodeSelector }, labels),
  );
  const staying = placed.filter((node) => !isScalingDown(node));
  if (staying.some((node) => readiness(node) === 'True')) return { state: 'Ready', message: '' };

  const labels = Object.entries(nodeSelector ?? {}).map(([key, value]) => `${key}=${value}`);
  const where = `this Machine's placement${labels.length > 0 ? ` (${labels.sort().join(', ')})` : ''}`;
  const advice = 'Bring one back, or replace the Machine with one that is placed elsewhere';
  const scaledToZero = {
    state: 'ScaledToZero',
    message: `The host has no Ready node in ${where}, so pods there wait until it adds one`,
  } as const;
  if (staying.length > 0) {
    const answers = staying.every((node) => readiness(node) === 'False');
    // A node that has just been added is not ready at first.
    if (answers && before === 'ScaledToZero') return scaledToZero;
    return { state: answers ? 'NotReady' : 'Unreachable', message: `No host node in ${where} is Ready. ${advice}` };
  }
  if (before === 'ScaledToZero' || placed.some((node) => readiness(node) === 'True')) return scaledToZero;
  const zone = nodeSelector?.[ZONE_LABEL];
  const message = `No host node is left in ${where}. ${advice}`;
  if (zone && !hostNodes.some((node) => node.metadata.labels?.[ZONE_LABEL] === zone && readiness(node) === 'True'))
    return { state: 'Unreachable', message };
  return before ? { state: 'Removed', message } : scaledToZero;
}
