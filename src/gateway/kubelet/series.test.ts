import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { NOW, pod, SEEDED, there } from '../../syncer/syncer.fixture.js';
import { cpuCounters } from './node-usage.js';
import type { PlacedPod } from './placed-pods.js';
import { placed, readings } from './readings.fixture.js';
import { nodeSeries } from './series.js';
import { formatSample, parseSample } from './text-format.js';

const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'kept' } }];
const running = {
  containerStatuses: [{ name: 'app', image: '', imageID: '', ready: true, restartCount: 0, state: { running: {} } }],
};
const web = placed(pod({ volumes }, {}, running));
const db = placed(pod({ volumes }, { name: 'db', uid: 'uid-2' }), 'host-b');

const about = (name: string) => `namespace="workloads",pod="${there(name)}"`;
const samplesIn = (text: string, prefix: string) => text.split('\n').filter((line) => line.startsWith(prefix));

test.each([
  ['id="/kubepods/podhost-web/c1",name="c1"', 'id="/kubepods/poduid-1/c1",name="c1"'],
  ['id="/kubepods.slice/kubepods-podhost_web.slice"', 'id="/kubepods.slice/kubepods-poduid_1.slice"'],
  [`name="k8s_app_${there('web')}_workloads_host-web_0"`, 'name="k8s_app_web_shop_uid-1_0"'],
  ['container="app",pod_uid="host-web"', 'container="app",pod_uid="uid-1"'],
  ['container="app",pod_uid="an-earlier-one"', undefined],
  ['container="injected"', undefined],
])("a series with %s has the tenant's names, or is dropped", (labels, wanted) => {
  const text = nodeSeries(
    '/metrics/probes',
    readings([web], { 'host-a': [`a{${labels},${about('web')}} 1.5e+06 17`] }),
  );
  expect(text).toBe(wanted ? `a{${wanted},namespace="shop",pod="web"} 1.5e+06 17\n` : '');
});

test("a replaced pod's usage is not added to its successor's", () => {
  const [earlier, uid] = ['0', '1'].map((digit) => '00000000-0000-0000-0000-000000000000'.replaceAll('0', digit));
  const successor = { ...web, host: { ...web.host, uid: uid ?? '', created: 5000 } };
  const cadvisor = [
    `container_cpu_usage_seconds_total{id="/kubepods/pod${earlier}",${about('web')}} 3600 9000`,
    `container_cpu_usage_seconds_total{id="/kubepods-pod${earlier?.replaceAll('-', '_')}.slice",${about('web')}} 60 9000`,
    `container_cpu_usage_seconds_total{id="/kubepods/pod${earlier}/node/kubepods/pod${uid}",${about('web')}} 1 9000`,
  ];
  const values = (path: '/metrics/cadvisor' | '/metrics/resource', lines: string[]) =>
    nodeSeries(path, readings([successor], { 'host-a': lines }))
      .split('\n')
      .flatMap((line) => (/^\w+_cpu_usage/.test(line) ? Number(parseSample(line)?.value) : []));
  expect(Math.max(...values('/metrics/cadvisor', cadvisor))).toBe(1);
  expect(
    Math.max(...values('/metrics/resource', [`pod_cpu_usage_seconds_total{${about('web')}} 3600 4000`])),
  ).toBeLessThan(1);
  expect(values('/metrics/resource', [`pod_cpu_usage_seconds_total{${about('web')}} 2 6000`])).toContain(2);
});

test('no label value makes a series about another pod pass', () => {
  const piece = fc.constantFrom('"', '\\', ',', '}', '\n', ' 1', `,${about('web')}`, `pod="${there('web')}`, 'a');
  const escaped = (text: string) => text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  fc.assert(
    fc.property(fc.array(piece), fc.array(piece), (before, after) => {
      const line = (name: string) =>
        `a{image="${escaped(before.join(''))}",${about(name)},z="${escaped(after.join(''))}"} 1`;
      const own = parseSample(line('web'));
      expect(own && formatSample(own)).toBe(`${line('web')}\n`);
      expect(nodeSeries('/metrics/probes', readings([web], { 'host-a': [line('other'), line('web')] }))).toBe(
        `a{image="${own?.labels.image}",namespace="shop",pod="web",z="${own?.labels.z}"} 1\n`,
      );
    }),
    SEEDED,
  );
});

test("a Machine's host nodes share one header for each family, and a claim that both mount is shown once", () => {
  const lines = (name: string) => [
    '# TYPE log_bytes gauge',
    `log_bytes{${about(name)}} 1`,
    '# TYPE volume_bytes gauge',
    `volume_bytes{namespace="workloads",persistentvolumeclaim="${there('kept')}"} 2`,
    `volume_bytes{namespace="workloads",persistentvolumeclaim="${there('elsewhere')}"} 3`,
  ];
  const text = nodeSeries('/metrics', readings([web, db], { 'host-a': lines('web'), 'host-b': lines('db') }));
  expect(text.split('\n').filter((line) => !/^(# \w+ kubelet_|$)/.test(line))).toEqual([
    '# TYPE log_bytes gauge',
    'log_bytes{namespace="shop",pod="web"} 1',
    'log_bytes{namespace="shop",pod="db"} 1',
    '# TYPE volume_bytes gauge',
    'volume_bytes{namespace="shop",persistentvolumeclaim="kept"} 2',
    'kubelet_node_name{node="worker"} 1',
    'kubelet_running_pods 1',
    'kubelet_running_containers{container_state="running"} 1',
  ]);
});

test("a Node's CPU time is its pods', and neither falls when one goes nor jumps when a host node answers again", () => {
  const countCpu = cpuCounters()('worker');
  const total = (pods: PlacedPod[], seconds: Record<string, number>) => {
    const lines = pods.flatMap(({ name, host }) =>
      name in seconds ? [[host.node, [`pod_cpu_usage_seconds_total{${about(name)}} ${seconds[name]} 5`]]] : [],
    );
    return samplesIn(
      nodeSeries('/metrics/resource', readings(pods, Object.fromEntries(lines), { countCpu })),
      'node_cpu',
    );
  };
  const totals = [
    total([web, db], { web: 10, db: 20 }),
    total([web, db], { web: 11 }),
    total([web, db], { web: 12, db: 21 }),
    total([web], { web: 13 }),
  ];
  expect(totals.flat()).toEqual([0.000001, 1, 3, 4].map((seconds) => `node_cpu_usage_seconds_total ${seconds} 5`));
});

test("a Node's CPU time does not jump when a pod's first reading is late", () => {
  const countCpu = cpuCounters()('worker');
  const total = (...seconds: number[]) =>
    countCpu([web, db], new Map(seconds.map((used, index) => [[web, db][index].uid, used])));
  expect([total(10), total(11), total(12, 86_400), total(13, 86_402)]).toEqual([0, 1, 2, 5]);
});

test("cAdvisor's root counts each pod once, beside the Node's capacity", () => {
  const lines = ['container="",name=""', 'container="",name="sandbox"', 'container="app",name="c1"'].map(
    (labels, index) => `container_memory_working_set_bytes{${labels},${about('web')}} ${100 - index} 5`,
  );
  const text = nodeSeries('/metrics/cadvisor', readings([web], { 'host-a': lines }, { isPartial: true }));
  expect(text).toMatch(/^container_memory_working_set_bytes\{[^}]*id="\/"[^}]*\} 100 5$/m);
  expect([...samplesIn(text, 'machine_'), ...samplesIn(text, 'container_scrape')]).toEqual([
    'machine_cpu_cores 2',
    'machine_memory_bytes 1024',
    'container_scrape_error 1',
  ]);
});

test('an empty Node has a usage that metrics-server accepts', () => {
  expect(samplesIn(nodeSeries('/metrics/resource', readings([], {})), 'node_')).toEqual([
    `node_cpu_usage_seconds_total 0.000001 ${NOW.getTime()}`,
    `node_memory_working_set_bytes 1 ${NOW.getTime()}`,
  ]);
});
