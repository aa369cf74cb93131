import { EventEmitter } from 'node:events';
import { LEAVING_ANNOTATION, SYNCER_LEASE_PREFIX } from '../protocol/handover.js';
import { sleep } from '../kube/clock.js';
import type { Informer } from '../kube/informer.js';
import type { Lease } from '../kube/resources.js';

// A syncer renews its Lease every two seconds, and stops its own work after eight without a renewal.
const SILENCE_MILLISECONDS = 10_000;
const CHECK_MILLISECONDS = 500;

type LeaseCache = Pick<Informer<Lease>, 'get' | 'onChange'>;

const isRenewal = ({ metadata, spec }: Lease, before: Lease | undefined): boolean =>
  metadata.name.startsWith(SYNCER_LEASE_PREFIX) &&
  !metadata.annotations?.[LEAVING_ANNOTATION] &&
  spec?.renewTime !== before?.spec?.renewTime;

/** Whether any syncer is at work. One is enough, since it takes over the tenants of any other that goes silent. */
export class SyncerLiveness extends EventEmitter<{ change: [] }> {
  readonly #leases: LeaseCache;
  #isAlive: boolean | undefined;

  constructor(leases: LeaseCache) {
    super();
    this.#leases = leases;
  }

  /** Undefined for the first seconds, until a renewal is seen or is overdue. */
  get isAlive(): boolean | undefined {
    return this.#isAlive;
  }

  /** @param list Reads the Leases from the API, so that a watch which lags is not taken for a silent syncer. */
  async run(list: () => Promise<Lease[]>, signal: AbortSignal): Promise<void> {
    // By our own clock, since the syncer's may differ.
    let renewedAt = performance.now();
    const unsubscribe = this.#leases.onChange((lease, before) => {
      if (!isRenewal(lease, before)) return;
      renewedAt = performance.now();
      this.#set(true);
    });
    const isOverdue = (): boolean => performance.now() - renewedAt > SILENCE_MILLISECONDS;
    for (; !signal.aborted; await sleep(CHECK_MILLISECONDS, signal)) {
      if (this.#isAlive === false || !isOverdue()) continue;
      const leases = await list().catch(() => undefined);
      if (leases?.some((lease) => isRenewal(lease, this.#leases.get(lease.metadata)))) renewedAt = performance.now();
      else if (leases && isOverdue()) this.#set(false);
    }
    unsubscribe();
  }

  #set(isAlive: boolean): void {
    if (isAlive === this.#isAlive) return;
    this.#isAlive = isAlive;
    this.emit('change');
  }
}
