import { LRUCache } from 'lru-cache';

/** Enough for the tenants that are being reconciled at one time. */
const MOST_ENTRIES = 128;

/** For a pure reader of PEM. Each reconcile reads the same certificates and keys, and OpenSSL is slow at that. */
export function memoize<Value extends object>(read: (pem: string) => Value): (pem: string) => Value {
  const cache = new LRUCache<string, Value>({ max: MOST_ENTRIES, memoMethod: read });
  return (pem) => cache.memo(pem);
}
