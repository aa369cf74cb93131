import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { collectDefaultMetrics } from 'prom-client';
import { parse, parseAllDocuments } from 'yaml';
import { ConditionType } from '../../src/api/conditions.js';
import { releaseFiles } from '../../src/cli/install/repository.js';
import { addPoolGauges } from '../../src/controllers/pool/metrics.js';
import { addTenantGauges } from '../../src/controllers/tenant-metrics.js';
import { Metrics } from '../../src/kube/metrics.js';
import { addTenantsGauge } from '../../src/syncer/sharing/ownership.js';
import { alertQueries, dashboardQueries } from './sources.js';

const read = (path: string) => readFileSync(path, 'utf8');
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = '']) => name);

const components = releaseFiles('.', 'example.com/capn:v1').get('infrastructure-components.yaml') ?? '';
const released = parseAllDocuments(components).map((document) => document.toJS());
const pods = released.filter(({ kind }) => kind === 'Deployment').map(({ spec }) => spec.template);
const monitor = parse(read('config/monitoring/pod-monitor.yaml')).spec;
const jobs: string[] = pods.map(({ metadata }) => metadata.labels[monitor.jobLabel]);

/** Each series that a process serves, with its own labels and those that a scrape adds. */
function servedLabels(): Map<string, string[]> {
  const { registry } = new Metrics();
  collectDefaultMetrics({ register: registry });
  addTenantGauges(
    registry,
    () => [],
    () => [],
  );
  addPoolGauges(registry, () => []);
  addTenantsGauge(registry);
  // prom-client's types leave out labelNames, and have a number for the type.
  const metrics = registry.getMetricsAsArray() as unknown as { name: string; type: string; labelNames: string[] }[];
  return new Map(
    metrics.flatMap(({ name, type, labelNames }): [string, string[]][] => {
      const labels = [...labelNames, 'job', 'pod'];
      if (type !== 'histogram') return [[name, labels]];
      return [
        [`${name}_bucket`, [...labels, 'le']],
        [`${name}_sum`, labels],
        [`${name}_count`, labels],
      ];
    }),
  );
}
const served = servedLabels();

describe.each([...alertQueries(), ...dashboardQueries()])('$title', ({ expr, caption }) => {
  test('uses only metrics and labels that are served', () => {
    const selectors = [...expr.matchAll(/\b((?:capn|process|nodejs)_\w+)(\{.*?\})?/g)];
    expect(selectors).not.toEqual([]);
    const shared = [
      ...found(expr, /\b(?:by|on|without|ignoring) *\((.*?)\)/g).flatMap((list) => found(list, /(\w+)/g)),
      ...found(caption, /\{\{ *(?:\$labels\.)?(\w+)/g),
    ];
    for (const [, name = '', matchers = ''] of selectors) {
      expect([...served.keys()]).toContain(name);
      expect(served.get(name)).toEqual(expect.arrayContaining([...found(matchers, /(\w+) *[=!][=~]? *"/g), ...shared]));
    }
  });

  test('names only conditions and jobs that exist', () => {
    const unmatched = (label: string, values: string[]) =>
      found(expr, new RegExp(`\\b${label}[=!][=~]?"(.*?)"`, 'g'))
        .flatMap((pattern) => pattern.split('|'))
        .filter((pattern) => !values.some((value) => new RegExp(`^${pattern}$`).test(value)));
    expect([...unmatched('condition', Object.values(ConditionType)), ...unmatched('job', jobs)]).toEqual([]);
  });
});

test.each(alertQueries())('$title is in the manual, and has a case that fires and one that does not', ({ title }) => {
  expect(read('docs/how-to/monitoring.md')).toContain(`\`${title}\``);
  const { tests }: { tests: { alert_rule_test: { alertname: string; exp_alerts: unknown[] }[] }[] } = parse(
    read('hack/monitoring/alert-cases.yaml'),
  );
  const cases = tests.flatMap((one) => one.alert_rule_test).filter(({ alertname }) => alertname === title);
  expect(new Set(cases.map(({ exp_alerts }) => exp_alerts.length > 0))).toEqual(new Set([true, false]));
});

test('the PodMonitor finds the metrics port of every pod of a release', () => {
  const [{ key, values }] = monitor.selector.matchExpressions;
  expect(new Set(pods.map(({ metadata }) => metadata.labels[key]))).toEqual(new Set(values));
  for (const { spec } of pods) {
    expect(spec.containers[0].ports).toContainEqual({ name: monitor.podMetricsEndpoints[0].port, containerPort: 8080 });
  }
});

test('a release has none of this, since clusterctl init would then need the Prometheus Operator', () => {
  expect(components).not.toMatch(/monitoring\.coreos\.com|grafana/);
});
