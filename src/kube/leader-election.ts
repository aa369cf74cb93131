import type { Logger } from 'pino';
import type { Client } from './client.js';
import { aborted, type Clock, microTimestamp, onAbort, sleep } from './clock.js';
import { isConflict, messageOf } from './errors.js';
import type { ObjectName } from './objects.js';
import { LEASES, type Lease } from './resources.js';

export interface ElectionOptions {
  readonly client: Client;
  readonly lease: ObjectName;
  /** Unique to this process. */
  readonly identity: string;
  readonly now: Clock;
  readonly log: Logger;
  /** How long others wait for a silent leader, who itself gives up after two thirds of it. Default: 15. */
  readonly leaseSeconds?: number;
}

/** Lets one process at a time do some work, by holding a Lease. */
export class LeaderElection {
  readonly #options: ElectionOptions;
  readonly #leaseSeconds: number;
  /** The Lease's version and when we first saw it. Expiry is judged on our own clock, since the holder's may differ. */
  #seen = { version: '', at: 0 };

  constructor(options: ElectionOptions) {
    this.#options = options;
    this.#leaseSeconds = options.leaseSeconds ?? 15;
  }

  /**
   * Waits for the Lease and runs `lead`, whose signal aborts when `signal` does or the Lease is lost.
   * After a loss this resolves without waiting for `lead`, and the caller must cut its writes off at once.
   */
  async run(signal: AbortSignal, lead: (signal: AbortSignal) => Promise<void>): Promise<'stopped' | 'lost'> {
    const term = new AbortController();
    const renewals = new AbortController();
    const lost = new AbortController();
    const stopListening = onAbort(signal, () => term.abort());
    const stopped = aborted(term.signal);
    const period = (this.#leaseSeconds * 1000) / 7;
    let deadline: NodeJS.Timeout | undefined;
    const claim = async (): Promise<boolean> => {
      const goodUntil = performance.now() + (this.#leaseSeconds * 2000) / 3;
      const outcome = await this.#claim(renewals.signal);
      if (outcome === 'taken' && deadline) lost.abort();
      const left = goodUntil - performance.now();
      // An answer that comes late proves nothing: another may have taken over since.
      if (outcome !== 'held' || left <= 0 || renewals.signal.aborted) return false;
      clearTimeout(deadline);
      deadline = setTimeout(() => lost.abort(), left);
      return true;
    };
    const acquire = async (): Promise<void> => {
      while (!term.signal.aborted && !(await claim())) await sleep(period, term.signal);
    };
    const renew = async (): Promise<void> => {
      for (await sleep(period, renewals.signal); !renewals.signal.aborted; await sleep(period, renewals.signal)) {
        await claim();
      }
    };

    try {
      await Promise.race([acquire(), stopped]);
      if (term.signal.aborted) return 'stopped';
      this.#options.log.info({ identity: this.#options.identity }, 'became the leader');
      const renewing = renew();
      // Renewal goes on while `lead` winds down, so that no successor overlaps with it.
      await Promise.race([lead(term.signal), aborted(lost.signal)]);
      if (lost.signal.aborted) return 'lost';
      term.abort();
      renewals.abort();
      // A silent server holds up the exit only for as long as the Lease is ours anyway.
      await Promise.race([renewing.then(() => this.#release()), aborted(lost.signal)]);
      return 'stopped';
    } finally {
      term.abort();
      renewals.abort();
      clearTimeout(deadline);
      stopListening();
    }
  }

  async #claim(signal: AbortSignal): Promise<'held' | 'taken' | 'unknown'> {
    const { client, lease: name, identity, now, log } = this.#options;
    try {
      const lease = await client.get(LEASES, name);
      // A write after we have given up would only keep the successor waiting.
      if (signal.aborted) return 'unknown';
      if (lease && this.#isAnothers(lease)) return 'taken';
      const renewTime = microTimestamp(now());
      const ours = lease?.spec?.holderIdentity === identity;
      const spec = {
        holderIdentity: identity,
        leaseDurationSeconds: this.#leaseSeconds,
        renewTime,
        acquireTime: ours ? lease?.spec?.acquireTime : renewTime,
        leaseTransitions: (lease?.spec?.leaseTransitions ?? 0) + (ours || !lease ? 0 : 1),
      };
      await (lease ? client.replace(LEASES, { ...lease, spec }) : client.create(LEASES, { metadata: name, spec }));
      return 'held';
    } catch (error) {
      if (!isConflict(error) && !signal.aborted) log.warn({ cause: messageOf(error) }, 'cannot claim the leader Lease');
      return 'unknown';
    }
  }

  #isAnothers({ metadata, spec }: Lease): boolean {
    const version = metadata.resourceVersion ?? '';
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    if (!spec?.holderIdentity || spec.holderIdentity === this.#options.identity) return false;
    return performance.now() - this.#seen.at < (spec.leaseDurationSeconds ?? this.#leaseSeconds) * 1000;
  }

  /** Spares the successor the wait for expiry. */
  async #release(): Promise<void> {
    const { client, lease, identity, log } = this.#options;
    await client
      .patch(LEASES, lease, [
        { op: 'test', path: '/spec/holderIdentity', value: identity },
        { op: 'remove', path: '/spec/holderIdentity' },
      ])
      .catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'cannot release the leader Lease'));
  }
}
