import { Gauge, type Registry } from 'prom-client';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { isDeleting } from '../../kube/objects.js';

const GAUGES: Readonly<Record<string, [help: string, value: (pool: NestedClusterPool) => number | undefined]>> = {
  capn_pool_size: ['How many members a pool is asked to keep.', ({ spec }) => spec.size],
  capn_pool_ready_members: ['How many members of a pool can be claimed.', ({ status }) => status?.ready],
  capn_pool_asleep_members: ['How many members of a pool are asleep.', ({ status }) => status?.asleep],
  capn_pool_bound_claims: ['How many claims have a Cluster from a pool.', ({ status }) => status?.claimed],
  capn_pool_waiting_claims: ['How many claims wait for a member of a pool.', ({ status }) => status?.waiting],
  capn_pool_start_failures: ['How many members in a row have failed to start.', ({ status }) => status?.failure?.count],
};

/** The function is asked at every scrape, so a deleted pool leaves no series behind. */
export function addPoolGauges(registry: Registry, pools: () => readonly NestedClusterPool[]): void {
  for (const [name, [help, valueOf]] of Object.entries(GAUGES)) {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['namespace', 'pool'],
      registers: [registry],
      collect: () => {
        gauge.reset();
        for (const pool of pools().filter((one) => !isDeleting(one)))
          gauge.set({ namespace: pool.metadata.namespace, pool: pool.metadata.name }, valueOf(pool) ?? 0);
      },
    });
  }
}
