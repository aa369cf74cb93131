import { LRUCache } from 'lru-cache';
import { digest } from '../kube/digest.js';

/** Enough for the certificates of about a hundred tenants. */
const MOST_ENTRIES = 1024;

/**
 * For a pure function of JSON values. Each reconcile checks the same certificates, and OpenSSL is slow to read them.
 * Only a digest of the arguments is kept, so no key stays in memory.
 */
export function memoize<Args extends unknown[], Value>(compute: (...args: Args) => Value): (...args: Args) => Value {
  const cache = new LRUCache<string, [Value]>({ max: MOST_ENTRIES });
  return (...args) => {
    const key = digest(args, 64);
    const entry = cache.get(key) ?? [compute(...args)];
    cache.set(key, entry);
    return entry[0];
  };
}
