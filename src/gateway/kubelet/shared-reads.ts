import { LRUCache } from 'lru-cache';

export type SharedRead<Value> = (key: string, load: () => Promise<Value>) => Promise<Value>;

type Outcome<Value> = { readonly value: Value } | { readonly error: unknown };

export interface ReadLimits<Value> {
  readonly milliseconds: number;
  readonly bytes: number;
  /** Default: its length as JSON. */
  readonly sizeOf?: (value: Value) => number;
}

// An entry's key, timer and wrappers.
const ENTRY_BYTES = 512;

/** Loads each key once for all who ask within the time. A failure is shared too, so that it is not retried faster. */
export function sharedReads<Value>(limits: ReadLimits<Value>): SharedRead<Value> {
  const { milliseconds, bytes, sizeOf = (value) => JSON.stringify(value ?? '').length } = limits;
  const cache = new LRUCache<string, Outcome<Value>, () => Promise<Value>>({
    ttl: milliseconds,
    ttlAutopurge: true,
    maxSize: bytes,
    sizeCalculation: (outcome) => ENTRY_BYTES + ('value' in outcome ? sizeOf(outcome.value) : 0),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: load }) =>
      load().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      ),
  });
  return async (key, load) => {
    const outcome = await cache.forceFetch(key, { context: load });
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  };
}
