import type { Logger } from 'pino';
import type { ReportTopic } from '../../protocol/handover.js';
import { Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import type { ObjectName } from '../../kube/objects.js';
import type { HostCaches } from '../caches.js';
import { kindsOfType } from '../kinds/table.js';
import type { ReportToManager } from '../limits.js';
import type { WithdrawalScope } from './scope.js';

// The loops narrow a host object when a right is taken back, but only while they can read the tenant, and only if the
// host accepts what the tenant has written. A tenant can see to it that neither is true. This needs nothing of it.

// Time for the loops to do it first, from what the tenant really wrote.
const HEAD_START_MILLISECONDS = 2000;

/** One part of a withdrawal. If it fails, it is retried by itself. */
export interface WithdrawalStep {
  /** Unique among the steps of all kinds. */
  readonly name: string;
  readonly run: (scope: WithdrawalScope) => Promise<Result | void>;
  /** Set it if the first run cannot wait for the loops' head start. */
  readonly runsAtStart?: true;
  /** Called with the new caches each time that the sync starts. It may never start. */
  readonly watch?: (hostCaches: HostCaches) => void;
}

/** What a kind's steps may keep for as long as this replica has the tenant. */
export interface WithdrawalContext {
  /** With the latest settings. */
  readonly scope: () => WithdrawalScope;
  /** Runs the steps of these names again. */
  readonly enqueue: (...names: string[]) => void;
  readonly reporter: (topic: ReportTopic) => ReportToManager;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Takes off the host whatever a tenant has there beyond its settings, by the steps in the table of kinds. */
export class Withdrawal {
  readonly #signal: AbortSignal;
  readonly #steps: readonly WithdrawalStep[];
  readonly #controller: Controller;
  #timer: NodeJS.Timeout | undefined;

  /** @param isInCharge False while another replica has the tenant. */
  constructor(context: Omit<WithdrawalContext, 'enqueue'>, isInCharge: () => boolean) {
    const enqueue = (...names: string[]): void => {
      for (const name of names) this.#controller.enqueue({ name });
    };
    this.#signal = context.signal;
    this.#steps = kindsOfType('to-host', 'custom').flatMap(({ withdrawal }) =>
      withdrawal === 'none' ? [] : withdrawal({ ...context, enqueue }),
    );
    const reconcile = async ({ name }: ObjectName): Promise<Result> => {
      if (!isInCharge()) return retryAfter(1000);
      const step = this.#steps.find((one) => one.name === name);
      if (!step) return { outcome: 'terminal', cause: 'no kind has a withdrawal step of this name' };
      return (await step.run(context.scope())) ?? DONE;
    };
    this.#controller = new Controller({ name: 'withdrawal', log: context.log, workers: this.#steps.length, reconcile });
  }

  /** Call it when the rights change, and when the loops stop with their work perhaps half done. */
  recheck(): void {
    if (this.#signal.aborted) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      for (const { name } of this.#steps) this.#controller.enqueue({ name });
    }, HEAD_START_MILLISECONDS);
  }

  watch(hostCaches: HostCaches): void {
    for (const step of this.#steps) step.watch?.(hostCaches);
  }

  async run(): Promise<void> {
    for (const { name, runsAtStart } of this.#steps) if (runsAtStart) this.#controller.enqueue({ name });
    this.recheck();
    await this.#controller.run(this.#signal);
    clearTimeout(this.#timer);
  }
}
