import { LRUCache } from 'lru-cache';
import { digest } from '../kube/digest.js';

/** Enough for about 5,000 tenants. With fewer than are in use, none would ever be found. */
const MOST_ENTRIES = 65_536;
/** Longer than the time between two reconciles of a sleeping tenant. */
const UNUSED_MILLISECONDS = 900_000;

/**
 * For a pure function of JSON values. Each reconcile checks the same certificates, and OpenSSL is slow to read them.
 * Only a digest of the arguments is kept, so no key stays in memory.
 */
export function memoize<Args extends unknown[], Value>(compute: (...args: Args) => Value): (...args: Args) => Value {
  // With `max`, it would take the room for all of them at once.
  const cache = new LRUCache<string, [Value]>({
    maxSize: MOST_ENTRIES,
    sizeCalculation: () => 1,
    ttl: UNUSED_MILLISECONDS,
    updateAgeOnGet: true,
  });
  let misses = 0;
  return (...args) => {
    const key = digest(args, 64);
    const known = cache.get(key);
    if (known) return known[0];
    // Not at each miss, since it visits every entry.
    if (++misses % 256 === 0) cache.purgeStale();
    const value = compute(...args);
    cache.set(key, [value]);
    return value;
  };
}

/**
 * For a result that holds a key. Only the latest is kept for each owner, and only for as long as the owner lives,
 * which is typically the cached Secret that the key came from. Without an owner, nothing is kept.
 */
export function memoizeFor<Args extends unknown[], Value>(
  compute: (...args: Args) => Value,
): (owner: object | undefined, ...args: Args) => Value {
  const cache = new WeakMap<object, { readonly key: string; readonly value: Value }>();
  return (owner, ...args) => {
    const key = digest(args, 64);
    const known = owner && cache.get(owner);
    if (known?.key === key) return known.value;
    const value = compute(...args);
    if (owner) cache.set(owner, { key, value });
    return value;
  };
}
