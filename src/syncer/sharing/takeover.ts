import { aborted, sleep } from '../../kube/clock.js';
import type { Informer } from '../../kube/informer.js';
import type { KubeObject } from '../../kube/objects.js';

/** A sync's caches, under names that are the same in every replica. */
export type NamedCaches = Readonly<Record<string, Pick<Informer<KubeObject>, 'version' | 'hasReached'>>>;
export type CacheVersions = Readonly<Record<string, string>>;

const CATCH_UP_MILLISECONDS = 3000;

export function versionsOf(caches: NamedCaches): CacheVersions {
  return Object.fromEntries(Object.entries(caches).map(([name, { version }]) => [name, String(version)]));
}

/** Holds a sync back, with its caches filled, until the replica that has the tenant has released it. */
export class Takeover {
  readonly #onWarm: () => void;
  readonly #granted = new AbortController();
  #versions: CacheVersions = {};
  #isWarm = false;

  constructor(onWarm: () => void) {
    this.#onWarm = onWarm;
  }

  get isWarm(): boolean {
    return this.#isWarm;
  }

  get isGranted(): boolean {
    return this.#granted.signal.aborted;
  }

  /** @param versions Those of the predecessor's caches when it stopped. */
  grant(versions: CacheVersions): void {
    this.#versions = versions;
    this.#granted.abort();
  }

  /**
   * Resolves once the caches have seen all that the predecessor's had. With less, a host pod that it has just made
   * could seem to have no tenant pod. Throws if they do not get there.
   */
  async awaitStart(caches: NamedCaches, signal: AbortSignal): Promise<void> {
    this.#isWarm = true;
    this.#onWarm();
    await Promise.race([aborted(this.#granted.signal), aborted(signal)]);
    const deadline = performance.now() + CATCH_UP_MILLISECONDS;
    const isBehind = ([name, cache]: [string, NamedCaches[string]]): boolean => {
      const version = this.#versions[name];
      return version === undefined || !cache.hasReached(BigInt(version));
    };
    while (!signal.aborted) {
      const [behind] = Object.entries(caches).find(isBehind) ?? [];
      if (!behind) return;
      if (performance.now() > deadline)
        throw new Error(`the cache ${behind} has not caught up with the earlier replica's`);
      await sleep(5, signal);
    }
  }
}
