import { Fault, type NotReady } from '../../api/conditions.js';
import type { NestedAllowance } from '../../api/nested-allowance.js';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { isDeleting, oldestFirst } from '../../kube/objects.js';
import { appliesTo } from '../totals/bounds.js';

/** What the allowances' totals leave of a pool's size. Older pools come first. */
export function allowedSize(
  pool: NestedClusterPool,
  pools: readonly NestedClusterPool[],
  allowances: readonly NestedAllowance[],
): { size: number; refusal?: NotReady } {
  const totals = allowances.flatMap((allowance) => {
    const left = allowance.spec.totals?.poolSize;
    return left === undefined ? [] : { allowance, left };
  });
  for (const { metadata, spec } of totals.length > 0 ? oldestFirst(pools.filter((one) => !isDeleting(one))) : []) {
    const applying = totals.filter(({ allowance }) => appliesTo(metadata.namespace ?? '', allowance));
    const [tightest] = applying.sort((a, b) => a.left - b.left);
    const size = Math.min(spec.size, tightest?.left ?? spec.size);
    for (const total of applying) total.left -= size;
    if (metadata.uid !== pool.metadata.uid || !tightest || size === spec.size) continue;
    const { metadata: allowance, spec: bounds } = tightest.allowance;
    const message = `The pool keeps ${size} members, since NestedAllowance ${allowance.name} allows pools of ${bounds.totals?.poolSize} in all`;
    return { size, refusal: { reason: Fault.BeyondAllowance, message } };
  }
  return { size: pool.spec.size };
}
