import { randomUUID } from 'node:crypto';
import { onAbort, sleep } from '../../../kube/clock.js';
import { type Answer, MOST_CLIENTS, type Question, type Verdict } from '../../../protocol/web-activator.js';

/** Connections that come within this time share a question. */
const PAUSE_MILLISECONDS = 100;
/** A question that is asked again shows the manager that its clients still wait, and makes a late answer void. */
const REPEAT_MILLISECONDS = 10_000;

interface Waiter {
  readonly client: string;
  readonly settle: (verdict: Verdict | undefined) => void;
  /** That of the latest question which it is part of. */
  id?: string;
}

/** Asks the manager where each connection to one web activator may go, with one question open at a time. */
export class Questions {
  readonly #publish: (question: Question) => Promise<void>;
  readonly #waiters = new Set<Waiter>();
  #isAsking = false;
  #answeredId: string | undefined;

  constructor(publish: (question: Question) => Promise<void>) {
    this.#publish = publish;
  }

  /** Resolves with nothing at the signal. */
  ask(client: string, signal: AbortSignal): Promise<Verdict | undefined> {
    let unlink: () => void;
    return new Promise<Verdict | undefined>((resolve) => {
      const waiter: Waiter = {
        client,
        settle: (verdict) => {
          this.#waiters.delete(waiter);
          resolve(verdict);
        },
      };
      this.#waiters.add(waiter);
      // Even a client that leaves at once has asked for a wake.
      if (!this.#isAsking) void this.#keepAsking();
      unlink = onAbort(signal, () => waiter.settle(undefined));
    }).finally(() => unlink());
  }

  take({ id, verdicts }: Answer): void {
    this.#answeredId = id;
    for (const waiter of this.#waiters) {
      const verdict = waiter.id === id && verdicts[waiter.client];
      if (verdict) waiter.settle(verdict);
    }
  }

  async #keepAsking(): Promise<void> {
    this.#isAsking = true;
    while (this.#waiters.size > 0) {
      const id = randomUUID();
      const known = new Set(this.#waiters);
      const clients = [...new Set([...known].map(({ client }) => client))].slice(0, MOST_CLIENTS);
      for (const waiter of known) waiter.id = clients.includes(waiter.client) ? id : undefined;
      const wait = await this.#publish({ id, clients: clients.join(' ') }).then(
        () => REPEAT_MILLISECONDS,
        () => 1000,
      );
      const repeatAt = performance.now() + wait;
      // A new question voids this one, so the manager first gets the time to answer it.
      const isOutdated = (): boolean => {
        const waiters = [...this.#waiters];
        const hasNewcomer = waiters.some((one) => !known.has(one));
        return waiters.every((one) => one.id !== id) || (hasNewcomer && this.#answeredId === id);
      };
      do await sleep(PAUSE_MILLISECONDS);
      while (performance.now() < repeatAt && !isOutdated());
    }
    this.#isAsking = false;
  }
}
