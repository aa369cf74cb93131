import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Controller, Outcome } from './controller.js';

/** One process's Prometheus metrics. */
export class Metrics {
  readonly registry = new Registry();
  readonly #controllers = new Set<Controller>();

  readonly leading = new Gauge({
    name: 'capn_leader',
    help: '1 while a manager runs the controllers, or a syncer its share of the tenants.',
    registers: [this.registry],
  });
  readonly #reconciles = new Counter({
    name: 'capn_reconciles_total',
    help: 'Reconciles, by how they ended.',
    labelNames: ['controller', 'outcome'],
    registers: [this.registry],
  });
  readonly #durations = new Histogram({
    name: 'capn_reconcile_duration_seconds',
    help: 'How long a reconcile took.',
    labelNames: ['controller'],
    registers: [this.registry],
  });
  readonly #requests = new Counter({
    name: 'capn_api_requests_total',
    help: 'Requests to the host and to tenants. Code 0 means no answer.',
    labelNames: ['target', 'method', 'code'],
    registers: [this.registry],
  });
  readonly #depths: Gauge = new Gauge({
    name: 'capn_queue_depth',
    help: 'Objects waiting to be reconciled.',
    labelNames: ['controller'],
    registers: [this.registry],
    collect: () => {
      this.#depths.reset();
      for (const { name, queueDepth } of this.#controllers) this.#depths.inc({ controller: name }, queueDepth);
    },
  });

  /** Counts a controller's queue for as long as it runs. */
  async tracking(controller: Controller, running: Promise<void>): Promise<void> {
    this.#controllers.add(controller);
    await running.finally(() => this.#controllers.delete(controller));
  }

  reconciles(controller: string): (outcome: Outcome, seconds: number) => void {
    return (outcome, seconds) => {
      this.#reconciles.inc({ controller, outcome });
      this.#durations.observe({ controller }, seconds);
    };
  }

  requests(target: string): (method: string, code: number) => void {
    return (method, code) => this.#requests.inc({ target, method, code });
  }
}
