import type { LabelSelector } from './resources.js';

export type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

/** A selector as one list of tests. */
export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  const labels = Object.entries(selector?.matchLabels ?? {});
  return [
    ...labels.map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(selector?.matchExpressions ?? []),
  ];
}

/** What all of them select. */
export const allOf = (...selectors: readonly (LabelSelector | undefined)[]): LabelSelector => ({
  matchExpressions: selectors.flatMap(requirementsOf),
});

/** No selector matches everything. */
export function matches(selector: LabelSelector | undefined, labels: Readonly<Record<string, string>> = {}): boolean {
  return requirementsOf(selector).every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
    return (value !== undefined && values.includes(value)) === (operator === 'In');
  });
}
