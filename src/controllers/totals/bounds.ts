import type { NestedAllowance } from '../../api/nested-allowance.js';
import { isListed } from '../../isolation/patterns.js';

export const appliesTo = (namespace: string, { spec }: NestedAllowance): boolean =>
  isListed(namespace, spec.namespaces);

/** As with the other bounds on one Cluster, the most generous allowance counts. */
export function longestLifetime(namespace: string, allowances: readonly NestedAllowance[]): number | undefined {
  const stated = allowances.flatMap((one) =>
    appliesTo(namespace, one) ? (one.spec.longestLifetimeSeconds ?? []) : [],
  );
  return stated.length > 0 ? Math.max(...stated) : undefined;
}

/** Whether a new tenant has to be admitted before it starts. */
export const needsAdmission = (namespace: string, allowances: readonly NestedAllowance[]): boolean =>
  allowances.some((one) => {
    const { totals, longestLifetimeSeconds } = one.spec;
    return appliesTo(namespace, one) && (totals?.clusters ?? totals?.quota ?? longestLifetimeSeconds) !== undefined;
  });
