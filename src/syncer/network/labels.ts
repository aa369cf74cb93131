import { DOMAIN } from '../../api/labels.js';
import type { LabelSelector, NetworkPolicy, Pod } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';

// Policies only add, so what we allow by default must leave out each pod that a tenant's own policy selects.
// No selector can say that, so the pod carries it in a label for each direction.

const DIRECTIONS = ['Ingress', 'Egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

const labelFor = (direction: Direction): string => `${DOMAIN}/${direction.toLowerCase()}`;

export const governs = ({ spec }: NetworkPolicy, direction: Direction): boolean =>
  spec?.policyTypes?.includes(direction) ?? false;

/** @param policies Those of the pod's namespace. */
export function policyLabels({ metadata }: Pod, policies: readonly NetworkPolicy[]): Record<string, string> {
  const selecting = policies.filter(({ spec }) => matches(spec?.podSelector, metadata.labels));
  return Object.fromEntries(
    DIRECTIONS.map((direction) => [
      labelFor(direction),
      selecting.some((one) => governs(one, direction)) ? 'by-policy' : 'default',
    ]),
  );
}

export const ungoverned = (direction: Direction): LabelSelector => ({
  matchLabels: { [labelFor(direction)]: 'default' },
});
