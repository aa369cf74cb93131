import { Fault, type NotReady } from '../../api/conditions.js';
import { backoff, sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';

// A tenant decides how many there are, and how long a message is. Those left out get in at a later try.
const MOST_FAILURES = 20;

/** The lasting failures that no object in the tenant can show. The NestedCluster shows the oldest. */
export class UnshownFailures {
  readonly #messages = new Map<string, string>();

  get oldest(): NotReady | undefined {
    const [message] = this.#messages.values();
    return message === undefined ? undefined : { reason: Fault.SyncFailed, message };
  }

  set(key: string, message: string): void {
    if (this.#messages.has(key) || this.#messages.size < MOST_FAILURES) this.#messages.set(key, message.slice(0, 1024));
  }

  delete(key: string): void {
    this.#messages.delete(key);
  }
}

const LASTING_TRIES = 3;
// Some work takes as long as a sleep does. A try that outlasts a webhook's usual timeout has got past its failure.
const RECOVERED_MILLISECONDS = 12_000;

/**
 * Repeats work for a sleeping tenant until it succeeds, or until the signal.
 * @param effect What goes wrong for the user while it fails.
 */
export async function keepTrying(
  failures: UnshownFailures,
  effect: string,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  for (let tries = 1; !signal.aborted; await sleep(backoff(tries++, 500, 10_000), signal)) {
    const recovery = setTimeout(() => failures.delete(effect), RECOVERED_MILLISECONDS);
    try {
      await work();
      return failures.delete(effect);
    } catch (error) {
      if (tries >= LASTING_TRIES) failures.set(effect, `${effect}: ${messageOf(error)}`);
    } finally {
      clearTimeout(recovery);
    }
  }
}
