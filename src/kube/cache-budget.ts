export interface Usage {
  readonly objects: number;
  /** As JSON. */
  readonly bytes: number;
}

export const NO_USAGE: Usage = { objects: 0, bytes: 0 };

export const plus = (a: Usage, b: Usage, sign: 1 | -1 = 1): Usage => ({
  objects: a.objects + sign * b.objects,
  bytes: a.bytes + sign * b.bytes,
});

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
