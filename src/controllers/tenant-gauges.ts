import { Gauge, type Registry } from 'prom-client';
import type { TenantCondition } from './tenant-conditions.js';
import type { TenantTimes } from './tenant-times.js';

/** Each function is asked at every scrape, so a deleted tenant leaves no series behind. */
export function addTenantGauges(
  registry: Registry,
  conditions: () => readonly TenantCondition[],
  times: () => readonly TenantTimes[],
): void {
  const add = (name: string, help: string, labels: string[], fill: (gauge: Gauge) => void): void => {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['namespace', 'cluster', ...labels],
      registers: [],
      collect: () => {
        gauge.reset();
        fill(gauge);
      },
    });
    registry.registerMetric(gauge);
  };
  add('capn_tenant_condition', "1 while a tenant's condition is true, and 0 otherwise.", ['condition'], (gauge) => {
    for (const { isTrue, ...labels } of conditions()) gauge.set(labels, Number(isTrue));
  });
  add(
    'capn_tenant_certificate_expiry_timestamp_seconds',
    "When the first of a tenant's certificates of a kind ends.",
    ['kind'],
    (gauge) => {
      for (const { namespace, cluster, expiry } of times())
        for (const [kind, time] of Object.entries(expiry)) if (time) gauge.set({ namespace, cluster, kind }, time);
    },
  );
  add('capn_tenant_backup_timestamp_seconds', "When a tenant's newest completed backup was taken.", [], (gauge) => {
    for (const { namespace, cluster, backup } of times()) if (backup) gauge.set({ namespace, cluster }, backup);
  });
}
