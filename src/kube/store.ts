import { type KubeObject, keyOf } from './objects.js';

/** The values under which an object can be looked up. */
export type Indexer<T> = (object: T) => readonly string[];

/** Objects by key, with named secondary indexes. */
export class Store<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #indexes: ReadonlyMap<string, { indexer: Indexer<T>; keys: Map<string, Set<string>> }>;

  constructor(indexers: Readonly<Record<string, Indexer<T>>> = {}) {
    this.#indexes = new Map(Object.entries(indexers).map(([name, indexer]) => [name, { indexer, keys: new Map() }]));
  }

  get(key: string): T | undefined {
    return this.#objects.get(key);
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  lookUp(index: string, value: string): T[] {
    const keys = this.#indexes.get(index)?.keys;
    if (!keys) throw new Error(`there is no index named ${index}`);
    return [...(keys.get(value) ?? [])].flatMap((key) => this.#objects.get(key) ?? []);
  }

  has(index: string, value: string): boolean {
    return this.#indexes.get(index)?.keys.has(value) ?? false;
  }

  set(object: T): void {
    const key = keyOf(object.metadata);
    this.delete(key);
    this.#objects.set(key, object);
    for (const { indexer, keys } of this.#indexes.values()) {
      for (const value of indexer(object)) keys.set(value, (keys.get(value) ?? new Set<string>()).add(key));
    }
  }

  delete(key: string): void {
    const object = this.#objects.get(key);
    if (!object) return;
    this.#objects.delete(key);
    for (const { indexer, keys } of this.#indexes.values()) {
      for (const value of indexer(object)) {
        const bucket = keys.get(value);
        bucket?.delete(key);
        if (bucket?.size === 0) keys.delete(value);
      }
    }
  }
}
