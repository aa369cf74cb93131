import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { type CacheBudget, NO_USAGE, plus, sizeOf, type Usage } from './cache-budget.js';
import type { Client, ListOptions } from './client.js';
import { aborted, backoff, sleep, eventLoopYielder } from './clock.js';
import { ApiError, hasCode, messageOf } from './errors.js';
import { keyOf, type KubeObject, type ObjectName, type Resource } from './objects.js';
import { type Indexer, Store } from './store.js';

export interface InformerOptions<T> extends Omit<ListOptions, 'signal'> {
  readonly log: Logger;
  readonly indexes?: Readonly<Record<string, Indexer<T>>>;
  /** Cuts an object down to what is needed, before it is cached. */
  readonly trim?: (object: T) => T;
  readonly budget?: CacheBudget;
}

/** Called with the object's last known state, deletions included, and the state before if there was one. */
export type Listener<T> = (object: T, previous: T | undefined) => void;

const versionOf = (object: KubeObject): bigint => BigInt(object.metadata.resourceVersion ?? 0);

/** A cache of one kind that lists, then watches, and recovers from anything until it is stopped. */
export class Informer<T extends KubeObject> {
  readonly resource: Resource<T>;
  /** Resolves after the first complete list. */
  readonly synced: Promise<void>;
  readonly #client: Client;
  readonly #options: InformerOptions<T>;
  #store: Store<T>;
  readonly #listeners = new Set<Listener<T>>();
  readonly #recoveryListeners = new Set<() => void>();
  #markSynced: () => void = () => undefined;
  /** How far the watch has come; undefined before the first list. */
  #position: bigint | undefined;
  #version = 0n;
  #listDue = true;
  #usage = NO_USAGE;
  readonly #takeTurns = eventLoopYielder();
  readonly #sizes = new WeakMap<T, number>();
  #writtenWhileListing: T[] | undefined;

  constructor(client: Client, resource: Resource<T>, options: InformerOptions<T>) {
    this.resource = resource;
    this.#client = client;
    this.#options = options;
    this.#store = new Store(options.indexes);
    this.synced = new Promise((resolve) => {
      this.#markSynced = resolve;
    });
  }

  /** That of the last list, or of the newest change since. It is kept when the informer has stopped. */
  get version(): bigint {
    return this.#version;
  }

  /** False before the first list, and from a lost connection until the next list. */
  get isCurrent(): boolean {
    return !this.#listDue;
  }

  /** Whether this one has seen all that another, of the same objects, had at that version. */
  hasReached(version: bigint): boolean {
    return this.#position !== undefined && this.#position >= version;
  }

  /** Cached objects are shared: never change one. */
  get(name: ObjectName): T | undefined {
    return this.#store.get(keyOf(name));
  }

  list(): T[] {
    return this.#store.list();
  }

  lookUp(index: string, value: string): T[] {
    return this.#store.lookUp(index, value);
  }

  has(index: string, value: string): boolean {
    return this.#store.has(index, value);
  }

  /** Returns the function that ends the subscription. */
  onChange(listener: Listener<T>): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Called when the server answers again after an outage. Returns the function that ends the subscription. */
  onRecovery(listener: () => void): () => void {
    this.#recoveryListeners.add(listener);
    return () => this.#recoveryListeners.delete(listener);
  }

  /**
   * Takes in the result of our own write ahead of the watch, so that the next reconcile does not repeat it.
   * The object must match this informer's selectors.
   */
  remember(object: T): T {
    this.#writtenWhileListing?.push(object);
    // At or behind the watch, the cache knows better: the object may have been deleted since.
    if (this.#position !== undefined && versionOf(object) > this.#position) this.#advance(object);
    return object;
  }

  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    let lastCause: string | undefined;
    while (!signal.aborted) {
      const started = performance.now();
      try {
        if (this.#listDue) {
          await this.#relist(signal);
          if (lastCause) for (const listener of this.#recoveryListeners) listener();
          lastCause = undefined;
        }
        await this.#watch(signal);
        lastCause = undefined;
      } catch (error) {
        if (signal.aborted || this.#options.budget?.exceeded.aborted) return;
        // 410: our position has been compacted away. 504: it is ahead of the server's, as after a restore.
        // No answer: the server may return with restored data, and a watch from its future just stays silent.
        if (hasCode(error, 410, 504) || !(error instanceof ApiError)) this.#listDue = true;
        const cause = messageOf(error);
        const level = hasCode(error, 410) || cause === lastCause ? 'debug' : 'warn';
        lastCause = cause;
        this.#options.log[level]({ kind: this.resource.kind, cause }, 'watch interrupted');
      }
      // A watch that ends at once counts as a failure even when it ends cleanly, or we would spin.
      failures = performance.now() - started > 5000 ? 0 : failures + 1;
      if (failures > 0) await sleep(backoff(failures, 50, 3000), signal);
    }
  }

  /** Frees the cache of an informer that has stopped, and notifies no listener. */
  discard(): void {
    this.#store = new Store(this.#options.indexes);
  }

  async #relist(signal: AbortSignal): Promise<void> {
    const listed = new Map<string, T>();
    const written: T[] = [];
    let position = '0';
    let usage = NO_USAGE;
    this.#writtenWhileListing = written;
    try {
      for await (const page of this.#client.pages(this.resource, { ...this.#options, signal })) {
        for (const item of page.items.map((whole) => this.#trim(whole))) {
          usage = plus(usage, this.#usageOf(item));
          listed.set(keyOf(item.metadata), item);
          await this.#takeTurns();
        }
        // The list is about to replace what is cached, so the two are not added up.
        this.#options.budget?.claim(this, usage);
        position = page.metadata.resourceVersion;
      }
    } finally {
      this.#writtenWhileListing = undefined;
    }
    this.#position = BigInt(position);
    this.#version = this.#position;
    for (const object of written) {
      const key = keyOf(object.metadata);
      const known = listed.get(key);
      // Answers to concurrent writes arrive in any order.
      const isNewest = versionOf(object) > this.#position && (!known || versionOf(object) > versionOf(known));
      if (isNewest) listed.set(key, this.#trim(object));
    }
    for (const cached of this.#store.list()) if (!listed.has(keyOf(cached.metadata))) this.#remove(cached);
    for (const object of listed.values()) {
      const cached = this.get(object.metadata);
      // After a restore, one version can stand for two different states.
      if (!isDeepStrictEqual(cached, object)) this.#put(object, cached);
    }
    this.#listDue = false;
    this.#markSynced();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const seconds = 300 + Math.floor(Math.random() * 300);
    const options = { ...this.#options, resourceVersion: String(this.#position), seconds, signal };
    for await (const { type, object } of this.#client.watch(this.resource, options)) {
      this.#position = versionOf(object);
      if (type === 'DELETED') {
        const cached = this.get(object.metadata);
        if (cached && versionOf(cached) <= this.#position) this.#remove(this.#trim(object));
      } else if (type !== 'BOOKMARK') {
        this.#advance(object);
      }
      await this.#takeTurns();
    }
  }

  #advance(object: T): void {
    const cached = this.get(object.metadata);
    if (!cached || versionOf(cached) < versionOf(object)) this.#put(this.#trim(object), cached);
  }

  #put(object: T, previous: T | undefined): void {
    this.#account(previous, object);
    this.#store.set(object);
    this.#notify(object, previous);
  }

  #remove(object: T): void {
    const previous = this.get(object.metadata);
    this.#account(previous, undefined);
    this.#store.delete(keyOf(object.metadata));
    this.#notify(object, previous);
  }

  #usageOf(object: T | undefined): Usage {
    if (!object || !this.#options.budget) return NO_USAGE;
    const bytes = this.#sizes.get(object) ?? sizeOf(object);
    this.#sizes.set(object, bytes);
    return { objects: 1, bytes };
  }

  #account(gone: T | undefined, come: T | undefined): void {
    const usage = plus(plus(this.#usage, this.#usageOf(gone), -1), this.#usageOf(come));
    this.#options.budget?.claim(this, usage);
    this.#usage = usage;
  }

  #notify(object: T, previous: T | undefined): void {
    if (versionOf(object) > this.#version) this.#version = versionOf(object);
    for (const listener of this.#listeners) {
      try {
        listener(object, previous);
      } catch (error) {
        // One odd object must not cost the other listeners this change, nor the cache the rest of a list.
        const about = { kind: this.resource.kind, key: keyOf(object.metadata), cause: messageOf(error) };
        this.#options.log.error(about, 'a listener failed');
      }
    }
  }

  #trim(object: T): T {
    const { managedFields: _, ...metadata } = object.metadata;
    const lean = { ...object, metadata };
    return this.#options.trim?.(lean) ?? lean;
  }
}

interface Runnable {
  readonly synced: Promise<void>;
  run(signal: AbortSignal): Promise<void>;
  discard(): void;
}

/** Runs `work` once the informers are filled, unless the signal comes first. They run until `work` has ended. */
export async function withInformers(
  informers: readonly Runnable[],
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const watching = new AbortController();
  const runs = informers.map((informer) => informer.run(watching.signal));
  try {
    await Promise.race([Promise.all(informers.map(({ synced }) => synced)), aborted(signal)]);
    if (!signal.aborted) await work();
  } finally {
    watching.abort();
    await Promise.all(runs);
    // One stray reference, such as an error's stack, would keep all that they hold.
    for (const informer of informers) informer.discard();
  }
}
