import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { addPoolGauges } from '../../controllers/pool/metrics.js';
import { addTenantGauges } from '../../controllers/tenant-metrics.js';
import { Metrics } from '../../kube/metrics.js';
import { addTenantsGauge } from '../../syncer/sharing/ownership.js';
import { managerCommand } from './manager-command.js';
import { syncerCommand } from './syncer-command.js';

const manual = readFileSync('docs/reference/processes.md', 'utf8');
const documented = (pattern: RegExp) => [...manual.matchAll(pattern)].map(([, name]) => name);

test('the manual lists every flag, and no other', () => {
  const flags = [managerCommand(), syncerCommand()].flatMap(({ options }) => options.map(({ long }) => long));
  expect(new Set(documented(/^\| `(--[-a-z]+)/gm))).toEqual(new Set(flags));
});

test('and every metric', () => {
  const { registry } = new Metrics();
  addTenantGauges(
    registry,
    () => [],
    () => [],
  );
  addPoolGauges(registry, () => []);
  addTenantsGauge(registry);
  const metrics = registry.getMetricsAsArray().map(({ name }) => name);
  expect(new Set(documented(/^\| `(capn_\w+)/gm))).toEqual(new Set(metrics));
});
