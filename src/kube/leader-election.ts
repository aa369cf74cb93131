import type { Logger } from 'pino';
import type { Client } from './client.js';
import { aborted, type Clock, microTimestamp, sleep } from './clock.js';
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
    let deadline: NodeJS.Timeout | undefined;
    const claim = async (): Promise<boolean> => {
      const asked = performance.now();
      const outcome = await this.#claim();
      if (outcome === 'held' && !renewals.signal.aborted) {
        clearTimeout(deadline);
        deadline = setTimeout(() => lost.abort(), asked + (this.#leaseSeconds * 2000) / 3 - performance.now());
      }
      if (outcome === 'taken' && deadline) lost.abort();
      return outcome === 'held';
    };
    const period = (this.#leaseSeconds * 1000) / 7;
    while (!(await claim())) {
      await sleep(period, signal);
      if (signal.aborted) return 'stopped';
    }
    this.#options.log.info({ identity: this.#options.identity }, 'became the leader');

    const renewing = (async () => {
      for (await sleep(period, renewals.signal); !renewals.signal.aborted; await sleep(period, renewals.signal)) {
        await claim();
      }
    })();
    void aborted(signal).then(() => term.abort());
    try {
      // Renewal goes on while `lead` winds down, so that no successor overlaps with it.
      await Promise.race([lead(term.signal), aborted(lost.signal)]);
    } finally {
      term.abort();
      renewals.abort();
      clearTimeout(deadline);
    }
    if (lost.signal.aborted) return 'lost';
    await renewing;
    await this.#release();
    return 'stopped';
  }

  async #claim(): Promise<'held' | 'taken' | 'unknown'> {
    const { client, lease: name, identity, now, log } = this.#options;
    try {
      const lease = await client.get(LEASES, name);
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
      if (!isConflict(error)) log.warn({ cause: messageOf(error) }, 'cannot claim the leader Lease');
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
