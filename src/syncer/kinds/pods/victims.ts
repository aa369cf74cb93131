import { isDeleting } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';

// Which pods make way for one of higher priority, by the scheduler's rules.

export const priorityOf = ({ spec }: Pod): number => spec?.priority ?? 0;

export interface Candidate {
  readonly node: string;
  /** The unfinished pods that it has. */
  readonly pods: readonly Pod[];
  /** Whether the waiting pod would fit if only these were left. */
  readonly fits: (remaining: readonly Pod[]) => boolean;
}

export interface Preemption {
  readonly node: string;
  readonly victims: readonly Pod[];
}

function compare(a: readonly number[], b: readonly number[]): number {
  return a.map((one, index) => one - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

function victimsOn(pod: Pod, { pods, fits }: Candidate, isProtected: (pod: Pod) => boolean): Pod[] {
  const kept = pods.filter((one) => priorityOf(one) >= priorityOf(pod));
  if (!fits(kept)) return [];
  const rank = (one: Pod): number[] => [
    Number(isDeleting(one)),
    -Number(isProtected(one)),
    -priorityOf(one),
    Date.parse(one.metadata.creationTimestamp ?? '') || 0,
  ];
  const lower = pods.filter((one) => priorityOf(one) < priorityOf(pod)).sort((a, b) => compare(rank(a), rank(b)));
  const victims: Pod[] = [];
  // Each is spared if there is room for it, the most important first.
  for (const one of lower) (fits([...kept, one]) ? kept : victims).push(one);
  return victims;
}

/** @param isProtected Whether a disruption budget forbids its eviction. That is honoured only where there is a choice. */
export function choosePreemption(
  pod: Pod,
  candidates: readonly Candidate[],
  isProtected: (pod: Pod) => boolean,
): Preemption | undefined {
  if (pod.spec?.preemptionPolicy === 'Never') return undefined;
  const cost = ({ victims }: Preemption): number[] => [
    victims.filter(isProtected).length,
    Math.max(...victims.map(priorityOf)),
    victims.length,
  ];
  return candidates
    .map((candidate) => ({ node: candidate.node, victims: victimsOn(pod, candidate, isProtected) }))
    .filter(({ victims }) => victims.length > 0)
    .sort((a, b) => compare(cost(a), cost(b)))[0];
}
