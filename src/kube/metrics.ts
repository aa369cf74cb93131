import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Controller, Outcome } from './controller.js';

export interface TenantCondition {
  readonly namespace: string;
  readonly cluster: string;
  readonly condition: string;
  readonly holds: boolean;
}

/** In seconds since 1970. */
export interface TenantTimes {
  readonly namespace: string;
  readonly cluster: string;
  readonly expiry: Readonly<Record<string, number | undefined>>;
  readonly backup: number | undefined;
}

/** One process's Prometheus metrics. */
export class Metrics {
  readonly registry = new Registry();
  readonly #controllers = new Set<Controller>();
  #readConditions: () => readonly TenantCondition[] = () => [];
  #countTenants: () => number = () => 0;
  #readTimes: () => readonly TenantTimes[] = () => [];

  readonly leading = new Gauge({
    name: 'capn_leader',
    help: '1 while this process runs the controllers.',
    registers: [this.registry],
  });
  readonly #tenants: Gauge = new Gauge({
    name: 'capn_syncer_tenants',
    help: 'The tenants that this replica of the syncer is in charge of.',
    registers: [this.registry],
    collect: () => this.#tenants.set(this.#countTenants()),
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
  readonly #conditions: Gauge = new Gauge({
    name: 'capn_tenant_condition',
    help: "1 while a tenant's condition is true, and 0 otherwise.",
    labelNames: ['namespace', 'cluster', 'condition'],
    registers: [this.registry],
    collect: () => {
      this.#conditions.reset();
      for (const { holds, ...labels } of this.#readConditions()) this.#conditions.set(labels, Number(holds));
    },
  });
  readonly #expiries: Gauge = new Gauge({
    name: 'capn_tenant_certificate_expiry_timestamp_seconds',
    help: "When the first of a tenant's certificates of a kind ends.",
    labelNames: ['namespace', 'cluster', 'kind'],
    registers: [this.registry],
    collect: () => {
      this.#expiries.reset();
      for (const { namespace, cluster, expiry } of this.#readTimes()) {
        for (const [kind, time] of Object.entries(expiry))
          if (time) this.#expiries.set({ namespace, cluster, kind }, time);
      }
    },
  });
  readonly #backups: Gauge = new Gauge({
    name: 'capn_tenant_backup_timestamp_seconds',
    help: "When a tenant's newest completed backup was taken.",
    labelNames: ['namespace', 'cluster'],
    registers: [this.registry],
    collect: () => {
      this.#backups.reset();
      for (const { namespace, cluster, backup } of this.#readTimes())
        if (backup) this.#backups.set({ namespace, cluster }, backup);
    },
  });

  reportTenants(count: () => number): void {
    this.#countTenants = count;
  }

  reportTimes(read: () => readonly TenantTimes[]): void {
    this.#readTimes = read;
  }

  /** `read` is asked at each scrape, so a deleted tenant leaves no series behind. */
  reportConditions(read: () => readonly TenantCondition[]): void {
    this.#readConditions = read;
  }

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
