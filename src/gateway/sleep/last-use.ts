import type { Logger } from 'pino';
import { type Clock, sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { lastUseName, type Requester } from '../../protocol/activator.js';
import type { Handover } from '../../protocol/handover.js';

const PAUSE_MILLISECONDS = 10_000;

export interface LastUseOptions {
  /** Writes a ConfigMap that goes with the tenant's hand-over. */
  readonly publish: (id: string, name: string, data: Record<string, string>) => Promise<void>;
  readonly now: Clock;
  readonly log: Logger;
}

/** Reports to the manager when each tenant with an idle time was last used, with one write in ten seconds at most. */
export class LastUse {
  readonly #options: LastUseOptions;
  readonly #stop = new AbortController();
  /** The ConfigMaps that are being written, by name. */
  readonly #busy = new Map<string, { open: number; isNew: boolean }>();

  constructor(options: LastUseOptions) {
    this.#options = options;
  }

  /** The use lasts until the returned function is called. */
  begin({ id, settings }: Handover, requester: Requester = 'user'): () => void {
    if (!settings.sleepsWhenIdle) return () => undefined;
    const name = lastUseName(id, requester);
    const known = this.#busy.get(name);
    const use = known ?? { open: 0, isNew: true };
    use.open++;
    if (!known) void this.#keepReporting(id, name, use);
    return () => {
      use.open--;
      use.isNew = true;
    };
  }

  close(): void {
    this.#stop.abort();
  }

  async #keepReporting(id: string, name: string, use: { open: number; isNew: boolean }): Promise<void> {
    const { publish, now, log } = this.#options;
    this.#busy.set(name, use);
    while ((use.isNew || use.open > 0) && !this.#stop.signal.aborted) {
      use.isNew = false;
      await publish(id, name, { time: now().toISOString() }).catch((error: unknown) => {
        use.isNew = true;
        log.warn({ secret: id, cause: messageOf(error) }, 'cannot record when a tenant was last used');
      });
      await sleep(PAUSE_MILLISECONDS, this.#stop.signal);
    }
    this.#busy.delete(name);
  }
}
