/** Keys waiting for work. A key waits at most once, and is never handed to two workers at a time. */
export class WorkQueue {
  readonly #waiting = new Set<string>();
  readonly #active = new Set<string>();
  readonly #changedWhileActive = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #idleWorkers: ((key: string | undefined) => void)[] = [];
  #closed = false;

  get depth(): number {
    return this.#waiting.size;
  }

  add(key: string): void {
    if (this.#closed) return;
    if (this.#active.has(key)) {
      this.#changedWhileActive.add(key);
      return;
    }
    const worker = this.#idleWorkers.shift();
    if (worker) worker(this.#start(key));
    else this.#waiting.add(key);
  }

  /** Adds the key after a delay, unless it is worked on before then. Replaces any earlier delay. */
  addAfter(key: string, milliseconds: number): void {
    if (this.#closed) return;
    clearTimeout(this.#timers.get(key));
    // A longer delay would overflow and fire at once, and a negative one would put a warning in the log.
    this.#timers.set(
      key,
      setTimeout(() => this.add(key), Math.min(Math.max(milliseconds, 0), 2 ** 31 - 1)),
    );
  }

  /** The next key, or undefined once the queue is closed. Call `finish` when done with it. */
  take(): Promise<string | undefined> {
    if (this.#closed) return Promise.resolve(undefined);
    const [key] = this.#waiting;
    if (key !== undefined) return Promise.resolve(this.#start(key));
    return new Promise((resolve) => this.#idleWorkers.push(resolve));
  }

  finish(key: string): void {
    this.#active.delete(key);
    if (this.#changedWhileActive.delete(key)) this.add(key);
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.#waiting.clear();
    for (const worker of this.#idleWorkers.splice(0)) worker(undefined);
  }

  #start(key: string): string {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#waiting.delete(key);
    this.#active.add(key);
    return key;
  }
}

/** Returns a function that runs pieces of work with the same key one after another. */
export function serializeByKey(): <Value>(key: string, work: () => Promise<Value>) => Promise<Value> {
  const latest = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const turn = (latest.get(key) ?? Promise.resolve()).then(work, work).finally(() => {
      if (latest.get(key) === turn) latest.delete(key);
    });
    latest.set(key, turn);
    return turn;
  };
}
