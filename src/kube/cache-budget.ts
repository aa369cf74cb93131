export interface Usage {
  readonly objects: number;
  /** As `sizeOf` counts them. */
  readonly bytes: number;
}

export const NO_USAGE: Usage = { objects: 0, bytes: 0 };

export const plus = (a: Usage, b: Usage, sign: 1 | -1 = 1): Usage => ({
  objects: a.objects + sign * b.objects,
  bytes: a.bytes + sign * b.bytes,
});

// What a field or an item costs in memory beyond its text.
const ENTRY_BYTES = 64;

/** Roughly the memory that a parsed object takes. Its length alone would be a tenth of that for many small fields. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  let size = 0;
  for (const key of Object.keys(value))
    size += ENTRY_BYTES + key.length + sizeOf((value as Record<string, unknown>)[key]);
  return size;
}

/** What several caches may hold together. Once it has been exceeded it takes nothing more, and they must stop. */
export class CacheBudget {
  readonly #most: Usage;
  readonly #held = new WeakMap<object, Usage>();
  readonly #stop = new AbortController();
  #total = NO_USAGE;

  constructor(most: Usage) {
    this.#most = most;
  }

  /** Its reason is the limit that was passed: `objects` or `bytes`. */
  get exceeded(): AbortSignal {
    return this.#stop.signal;
  }

  /** Records what one cache is about to hold in all. Throws if that does not fit. */
  claim(cache: object, usage: Usage): void {
    const total = plus(plus(this.#total, this.#held.get(cache) ?? NO_USAGE, -1), usage);
    const passed = (['objects', 'bytes'] as const).find((limit) => total[limit] > this.#most[limit]);
    if (passed) this.#stop.abort(passed);
    if (this.exceeded.aborted) throw new Error(`the caches are past their limit of ${String(this.exceeded.reason)}`);
    this.#held.set(cache, usage);
    this.#total = total;
  }
}
