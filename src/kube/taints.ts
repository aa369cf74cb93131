import type { Node, Toleration } from './resources.js';

export type Taint = NonNullable<NonNullable<Node['spec']>['taints']>[number];

/** What a cordoned Node has besides `spec.unschedulable`. */
export const CORDON_TAINT: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** A Node has at most one taint with each. */
export const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

export function tolerates({ key, effect, operator, value = '' }: Toleration, taint: Taint): boolean {
  if ((key && key !== taint.key) || (effect && effect !== taint.effect)) return false;
  // These compare the taint's value with the toleration's.
  if (operator === 'Gt') return Number(taint.value || Number.NaN) > Number(value);
  if (operator === 'Lt') return Number(taint.value || Number.NaN) < Number(value);
  return operator === 'Exists' || value === (taint.value ?? '');
}

export function untolerated(taints: readonly Taint[] = [], tolerations: readonly Toleration[] = []): Taint[] {
  return taints.filter((taint) => !tolerations.some((toleration) => tolerates(toleration, taint)));
}

/** Whether a scheduler must keep a pod off a Node with these taints. */
export const repels = (taints: readonly Taint[] | undefined, tolerations: readonly Toleration[] | undefined): boolean =>
  untolerated(taints, tolerations).some(({ effect }) => effect !== 'PreferNoSchedule');

export function withCordonTaint(taints: readonly Taint[], isCordoned: boolean): Taint[] {
  const isCordon = (taint: Taint): boolean => taintId(taint) === taintId(CORDON_TAINT);
  if (!isCordoned) return taints.filter((taint) => !isCordon(taint));
  return taints.some(isCordon) ? [...taints] : [...taints, CORDON_TAINT];
}
