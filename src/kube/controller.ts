import type { Logger } from 'pino';
import { aborted, backoff, eventLoopYielder } from './clock.js';
import { isAbsent, isConflict, messageOf } from './errors.js';
import type { Informer } from './informer.js';
import { type KubeObject, keyOf, type ObjectName, parseKey } from './objects.js';
import { WorkQueue } from './queue.js';

/** How a reconcile ended. One that throws is tried again with backoff. */
export type Result =
  | { readonly outcome: 'done' }
  | { readonly outcome: 'retry'; readonly milliseconds: number }
  /** Trying again cannot help until the object changes. */
  | { readonly outcome: 'terminal'; readonly cause: string };

export const DONE: Result = { outcome: 'done' };
export const retryAfter = (milliseconds: number): Result => ({ outcome: 'retry', milliseconds });

export type Outcome = Result['outcome'] | 'conflict' | 'error';

export interface ControllerOptions {
  readonly name: string;
  /** It is given the number of its failures in a row for this object. */
  readonly reconcile: (name: ObjectName, failures: number) => Promise<Result>;
  readonly log: Logger;
  /** How many objects are reconciled at once. Default: 10. */
  readonly workers?: number;
  readonly observe?: (outcome: Outcome, seconds: number) => void;
}

const GROUP_MILLISECONDS = 50;

/** Runs a reconciler for each key that its informers report, until stopped. */
export class Controller {
  readonly name: string;
  readonly #options: ControllerOptions;
  readonly #queue = new WorkQueue();
  readonly #failures = new Map<string, number>();
  readonly #subscriptions: (() => void)[] = [];

  constructor(options: ControllerOptions) {
    this.name = options.name;
    this.#options = options;
  }

  get queueDepth(): number {
    return this.#queue.depth;
  }

  enqueue(name: ObjectName): void {
    this.#queue.add(keyOf(name));
  }

  /** Reconciles what `affected` names, for each object now cached and at each change. Default: the object itself. */
  watch<T extends KubeObject>(
    informer: Informer<T>,
    affected: (object: T) => readonly ObjectName[] = (object) => [object.metadata],
  ): this {
    const enqueue = (object: T, previous?: T): void => {
      const names = [...affected(object), ...(previous ? affected(previous) : [])];
      for (const key of new Set(names.map(keyOf))) this.#queue.add(key);
    };
    for (const object of informer.list()) enqueue(object);
    // What failed during an outage would otherwise wait for the rest of a long backoff.
    const retryFailed = (): void => {
      for (const key of this.#failures.keys()) this.#queue.add(key);
    };
    this.#subscriptions.push(informer.onChange(enqueue), informer.onRecovery(retryFailed));
    return this;
  }

  /**
   * For a change that affects many objects, which are being watched themselves. The changes of a moment are taken
   * together, by group, and what is cached at the start counts as no change.
   */
  watchGroups<T extends KubeObject>(
    informer: Informer<T>,
    affected: (group: string) => readonly ObjectName[],
    groupOf: (object: T) => string = () => '',
  ): this {
    const groups = new Set<string>();
    let timer: NodeJS.Timeout | undefined;
    const flush = (): void => {
      timer = undefined;
      for (const group of groups) {
        try {
          for (const name of affected(group)) this.enqueue(name);
        } catch (error) {
          // In a timer, one tenant's malformed object would end the process.
          this.#options.log.error({ controller: this.name, cause: messageOf(error) }, 'cannot queue objects');
        }
      }
      groups.clear();
    };
    const unsubscribe = informer.onChange((object) => {
      groups.add(groupOf(object));
      timer ??= setTimeout(flush, GROUP_MILLISECONDS);
    });
    this.#subscriptions.push(unsubscribe, () => clearTimeout(timer));
    return this;
  }

  /** Start it once the informers have synced. It resolves after the signal, when running reconciles have ended. */
  async run(signal: AbortSignal): Promise<void> {
    const workers = Array.from({ length: this.#options.workers ?? 10 }, () => this.#work(signal));
    await aborted(signal);
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#queue.close();
    await Promise.all(workers);
  }

  async #work(signal: AbortSignal): Promise<void> {
    const takeTurns = eventLoopYielder();
    for (let key = await this.#queue.take(); key !== undefined && !signal.aborted; key = await this.#queue.take()) {
      const started = performance.now();
      const outcome = await this.#reconcile(key, signal);
      this.#options.observe?.(outcome, (performance.now() - started) / 1000);
      this.#queue.finish(key);
      await takeTurns();
    }
  }

  async #reconcile(key: string, signal: AbortSignal): Promise<Outcome> {
    const { log, name: controller } = this.#options;
    try {
      const result = await this.#options.reconcile(parseKey(key), this.#failures.get(key) ?? 0);
      this.#failures.delete(key);
      if (result.outcome === 'retry') this.#queue.addAfter(key, result.milliseconds);
      if (result.outcome === 'terminal') log.warn({ controller, key, cause: result.cause }, 'cannot reconcile');
      return result.outcome;
    } catch (error) {
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      this.#queue.addAfter(key, backoff(failures, 50, 30_000));
      // Losing a race to a writer or a deleter is routine. Only the message is logged: errors can carry request bodies.
      const lostRace = isConflict(error) || isAbsent(error);
      log[lostRace || signal.aborted ? 'debug' : 'error'](
        { controller, key, cause: messageOf(error) },
        'reconcile failed',
      );
      return lostRace ? 'conflict' : 'error';
    }
  }
}
