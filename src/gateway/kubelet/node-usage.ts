import { LRUCache } from 'lru-cache';
import type { PlacedPod } from './placed-pods.js';

/** Takes the CPU time of each pod by its UID, and gives that of the Node. */
export type CountCpu = (pods: readonly PlacedPod[], used: ReadonlyMap<string, number>) => number;

interface Counter {
  readonly total: number;
  readonly last: ReadonlyMap<string, number>;
}

/**
 * A Node's CPU time is that of the tenant's pods on it, since the host node's would show other tenants' use. Their
 * plain sum would fall whenever a pod left, which reads as a restart of the Node. It starts at zero, so that a rate
 * has no spike when another syncer takes over.
 */
export function cpuCounters(): (key: string) => CountCpu {
  const counters = new LRUCache<string, Counter>({
    ttl: 600_000,
    ttlAutopurge: true,
    maxSize: 50_000,
    sizeCalculation: ({ last }) => 4 + last.size,
  });
  return (key) => (pods, used) => {
    const before = counters.get(key);
    const last = new Map<string, number>();
    let total = before?.total ?? 0;
    for (const { uid } of pods) {
      // What a pod had used before this count began never counts, however late its first reading is.
      const earlier = before ? (before.last.get(uid) ?? 0) : Infinity;
      // A pod has no reading while its host node does not answer.
      const now = used.get(uid) ?? earlier;
      if (now > earlier) total += now - earlier;
      last.set(uid, now);
    }
    counters.set(key, { total, last });
    return total;
  };
}
