import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments, stringify } from 'yaml';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { stockFile } from '../../support/monitoring.js';
import { IN_LAB } from '../../support/site.js';
import { claimSpec, keepingData } from '../../support/workloads/manifests.js';
import { WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { shared, type Target } from '../../support/workloads/target.js';

// The example's two other jobs send every request to a blackbox exporter at example.com.
const JOBS = ['kubernetes-apiservers', 'kubernetes-nodes', 'kubernetes-cadvisor'];
/** These are kept to one namespace, or they would send requests to every other test's pods. */
const POD_JOBS = ['kubernetes-pods', 'kubernetes-service-endpoints'];

async function runPrometheus(space: Space): Promise<core.Pod> {
  const example = await stockFile('prometheus-kubernetes.yml');
  // The lab's own kubelets sign their certificates themselves, and for that the example has this line.
  const text =
    space.target.name === 'plain' ? example.replaceAll('# insecure_skip_verify', 'insecure_skip_verify') : example;
  const all = parse(text).scrape_configs as { job_name: string; kubernetes_sd_configs: object[] }[];
  const jobs = all.filter(({ job_name }) => [...JOBS, ...POD_JOBS].includes(job_name));
  for (const job of jobs.filter(({ job_name }) => POD_JOBS.includes(job_name)))
    job.kubernetes_sd_configs = job.kubernetes_sd_configs.map((one) => ({
      ...one,
      namespaces: { names: [space.name] },
    }));
  const config = stringify({ global: { scrape_interval: '15s' }, scrape_configs: jobs });
  const rbac = parseAllDocuments(
    (await stockFile('rbac-setup.yml')).replaceAll('namespace: default', `namespace: ${space.name}`),
  );
  await space.kubectl(['apply', '-f', '-'], {
    input: rbac.map((document) => JSON.stringify(document.toJS())).join('\n'),
  });
  await space.create(core.CONFIG_MAPS, 'prometheus', { data: { 'prometheus.yml': config } });
  await space.create(core.SERVICES, 'prometheus', {
    spec: { selector: { app: 'prometheus' }, ports: [{ port: 9090 }] },
  });
  const prometheus = {
    name: 'prometheus',
    image: 'prom/prometheus:v2.34.0',
    args: ['--config.file=/etc/prometheus/prometheus.yml', '--storage.tsdb.path=/prometheus'],
    ports: [{ containerPort: 9090 }],
    volumeMounts: [
      { name: 'config', mountPath: '/etc/prometheus' },
      { name: 'data', mountPath: '/prometheus' },
    ],
  };
  const volumes = [
    { name: 'config', configMap: { name: 'prometheus' } },
    { name: 'data', emptyDir: {} },
  ];
  return space.runPod('prometheus', { serviceAccountName: 'prometheus', containers: [prometheus], volumes });
}

export function monitoring(target: () => Target): void {
  const watched = shared(async () => {
    const space = await target().namespace();
    await space.create(core.CLAIMS, 'kept', { spec: claimSpec() });
    const pod = await space.runPod('watched', keepingData('kept'));
    return { space, pod, node: pod.spec?.nodeName ?? '' };
  });

  async function expectOnlyOwn(namespaces: readonly (string | undefined)[]): Promise<void> {
    const own = (await target().client.list(core.NAMESPACES)).map(({ metadata }) => metadata.name);
    expect(own).toEqual(expect.arrayContaining([...new Set(namespaces)]));
  }

  (IN_LAB ? test.concurrent : test.skip)(
    "Prometheus' example jobs scrape the API server, Nodes, pods and Services",
    async () => {
      const { space, pod, node } = await watched();
      const prometheus = await runPrometheus(space);
      const ask = async (path: string) =>
        JSON.parse(
          await target().client.text(`/api/v1/namespaces/${space.name}/pods/prometheus:9090/proxy/api/v1/${path}`),
        ).data;
      const query = async (expression: string): Promise<Record<string, string>[]> =>
        (await ask(`query?query=${encodeURIComponent(expression)}`)).result.map(
          ({ metric }: { metric: object }) => metric,
        );

      await eventually(async () => {
        const { activeTargets } = (await ask('targets?state=active')) as {
          activeTargets: { labels: Record<string, string>; health: string; lastError: string }[];
        };
        const nodes = (await target().client.list(core.NODES)).map(({ metadata }) => metadata.name);
        const found = activeTargets
          .filter(({ labels }) => JOBS.includes(labels.job ?? ''))
          .map(({ labels: { job, instance }, health, lastError }) =>
            [job, job === JOBS[0] ? [] : instance, lastError || health].flat().join(' '),
          );
        const wanted = [JOBS[0], ...JOBS.slice(1).flatMap((job) => nodes.map((name) => `${job} ${name}`))];
        expect(new Set(found)).toEqual(new Set(wanted.map((one) => `${one} up`)));
        expect(await query('prometheus_build_info')).toEqual(
          expect.arrayContaining([
            expect.objectContaining({ job: POD_JOBS[0], namespace: space.name, pod: 'prometheus' }),
            expect.objectContaining({ job: POD_JOBS[1], namespace: space.name, service: 'prometheus' }),
          ]),
        );
        const own = `namespace="${space.name}", pod="watched", container="main"`;
        expect(await query(`container_memory_working_set_bytes{${own}} > 0`)).toEqual([
          expect.objectContaining({ instance: node, id: expect.stringContaining(pod.metadata.uid ?? '-') }),
        ]);
        expect(await query(`kubelet_running_pods{instance="${node}"} > 0`)).toHaveLength(1);
        expect(await query(`machine_cpu_cores{instance="${node}"} > 0`)).toHaveLength(1);
        const namespaces = await query('count by (namespace) (container_last_seen{namespace!=""})');
        await expectOnlyOwn(namespaces.map(({ namespace }) => namespace));
      }, WAIT_SECONDS);
      await target().client.delete(core.PODS, prometheus);
      await space.kubectl(['delete', 'clusterrole,clusterrolebinding', 'prometheus']);
    },
  );

  test.concurrent("a Node's pods, stats and resource metrics are served through the API server", async () => {
    const { space, pod, node } = await watched();
    const path = (end: string) => `/api/v1/nodes/${node}/proxy/${end}`;
    const get = (end: string) => target().client.text(path(end));
    const podRef = { namespace: space.name, name: 'watched', uid: pod.metadata.uid };
    await eventually(async () => {
      const summary = JSON.parse(await get('stats/summary'));
      const pods = summary.pods as { podRef: typeof podRef }[];
      expect(summary.node).toMatchObject({ nodeName: node, memory: { workingSetBytes: expect.any(Number) } });
      expect(pods.find((one) => one.podRef.uid === podRef.uid)).toMatchObject({
        podRef,
        containers: [{ name: 'main', cpu: { usageCoreNanoSeconds: expect.any(Number) } }],
      });
      await expectOnlyOwn(pods.map((one) => one.podRef.namespace));
      const series = await get('metrics/resource');
      expect(series).toContain(
        `container_cpu_usage_seconds_total{container="main",namespace="${space.name}",pod="watched"} `,
      );
      expect(series).toMatch(/^node_memory_working_set_bytes [1-9]/m);
    }, WAIT_SECONDS);
    await eventually(async () => {
      const { items } = JSON.parse(await get('pods')) as { items: core.Pod[] };
      expect(items.map(({ metadata }) => metadata)).toContainEqual(expect.objectContaining(podRef));
      expect(new Set(items.map(({ spec }) => spec?.nodeName))).toEqual(new Set([node]));
      expect(await get('healthz')).toBe('ok');
      expect(JSON.parse(await get('configz')).kubeletconfig.clusterDomain).toBe(target().domain);
    }, WAIT_SECONDS);
    await expect(space.kubectl(['get', '--as=nobody', '--raw', path('pods')])).rejects.toThrow(/forbidden/i);
  });

  (IN_LAB ? test.concurrent : test.skip)(
    'PodMetrics and NodeMetrics have columns, and the labels of their objects',
    async () => {
      const { space, node } = await watched();
      const rows = async (...args: string[]) =>
        (await space.kubectl(['get', ...args]))
          .trim()
          .split('\n')
          .map((line) => line.split(/\s+/));
      const usage = [/^\d+[num]?$/, /^[1-9]\d*[KMG]i$/, /s$/].map((pattern) => expect.stringMatching(pattern));
      await eventually(async () => {
        expect(await rows('podmetrics', '--selector=app=watched', '--show-labels')).toEqual([
          ['NAME', 'CPU', 'MEMORY', 'WINDOW', 'LABELS'],
          ['watched', ...usage, expect.stringContaining('app=watched')],
        ]);
        expect(await rows('nodemetrics', node, '--label-columns=kubernetes.io/hostname')).toEqual([
          ['NAME', 'CPU', 'MEMORY', 'WINDOW', 'HOSTNAME'],
          [node, ...usage, node],
        ]);
      }, WAIT_SECONDS);
    },
  );
}
