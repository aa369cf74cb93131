import { Gauge, type Registry } from 'prom-client';

export function addShareGauge(registry: Registry): Gauge {
  return new Gauge({
    name: 'capn_syncer_tenants',
    help: 'The tenants that this replica of the syncer is in charge of.',
    registers: [registry],
  });
}
