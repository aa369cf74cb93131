import { parseQuantity } from '../../kube/quantity.js';
import type { Node } from '../../kube/resources.js';
import type { CountCpu } from './node-usage.js';
import type { SeriesPath } from './paths.js';
import type { PlacedPod } from './placed-pods.js';
import { Exposition, family, type Labels, type Sample, sampleReader } from './text-format.js';

/** One of the tenant's Nodes, and what the host's kubelets say about its pods. */
export interface NodeReadings {
  readonly node: Node;
  readonly pods: readonly PlacedPod[];
  /** For each host node that answered, its lines about the workload namespace. */
  readonly hostNodes: readonly { readonly name: string; readonly lines: () => readonly string[] }[];
  /** Some host node did not answer. */
  readonly isPartial: boolean;
  readonly countCpu: CountCpu;
  readonly now: Date;
}

// How runtimes name a pod's own cgroup and its sandbox.
const NO_CONTAINER = ['', 'POD'];

/** A cgroup's path has the pod's UID in it. CRI-O and Docker put that and its names into a container's name. */
function renamed(text: string, pod: PlacedPod, hostNamespace: string): string {
  const underscored = (uid: string): string => uid.replaceAll('-', '_');
  return text
    .replace(`_${pod.host.name}_${hostNamespace}_`, `_${pod.name}_${pod.namespace}_`)
    .replaceAll(pod.host.uid, pod.uid)
    .replaceAll(underscored(pod.host.uid), underscored(pod.uid));
}

/** Some series name their pod's UID, cAdvisor's have it in a cgroup's path, and the rest tell only their time. */
function isOfEarlierPod({ labels: { uid, pod_uid, id = '' }, time }: Sample, { host }: PlacedPod): boolean {
  const inPath = /^.*pod([0-9a-f]{8}(?:[-_][0-9a-f]{4,12}){4})/.exec(id)?.[1]?.replaceAll('_', '-');
  const named = uid ?? pod_uid ?? inPath;
  return named === undefined ? Number(time) < host.created : named !== host.uid;
}

function podLabels(sample: Sample, pod: PlacedPod): Labels | undefined {
  const { labels } = sample;
  const { container = '', namespace = '' } = labels;
  if (!NO_CONTAINER.includes(container) && !pod.host.containers.includes(container)) return undefined;
  if (isOfEarlierPod(sample, pod)) return undefined;
  const translated: Record<string, string> = { ...labels, namespace: pod.namespace, pod: pod.name };
  for (const key of ['id', 'name', 'uid', 'pod_uid']) {
    const value = labels[key];
    if (value) translated[key] = renamed(value, pod, namespace);
  }
  return translated;
}

/** Returns the function that gives a host series the tenant's names, or drops it unless it is about one of these pods. */
function translator(pods: readonly PlacedPod[]): (sample: Sample) => { labels?: Labels; pod?: PlacedPod } {
  const byName = new Map(pods.map((pod) => [pod.host.name, pod]));
  const claims = new Map<string | undefined, Labels>();
  for (const { namespace, volumes } of pods) {
    for (const { claim, hostClaim } of volumes)
      if (claim && hostClaim) claims.set(hostClaim, { namespace, persistentvolumeclaim: claim });
  }
  return (sample) => {
    const { labels } = sample;
    const pod = byName.get(labels.pod ?? '');
    return pod ? { labels: podLabels(sample, pod), pod } : { labels: claims.get(labels.persistentvolumeclaim) };
  };
}

const CPU_HELP = "CPU time of this cluster's pods on the Node, in seconds";
const MEMORY_HELP = "Working set of this cluster's pods on the Node, in bytes";
const FAILED_HELP = "1 if a host node that runs some of the Node's pods did not answer";

/** For the paths that have a Node's usage: the pods' series that it adds up, and how it is written. */
const USAGE = {
  '/metrics/resource': {
    from: { cpu: 'pod_cpu_usage_seconds_total', memory: 'pod_memory_working_set_bytes' },
    cpu: family('node_cpu_usage_seconds_total', 'counter', CPU_HELP),
    memory: family('node_memory_working_set_bytes', 'gauge', MEMORY_HELP),
    failed: family('resource_scrape_error', 'gauge', FAILED_HELP),
    labels: {},
  },
  '/metrics/cadvisor': {
    from: { cpu: 'container_cpu_usage_seconds_total', memory: 'container_memory_working_set_bytes' },
    cpu: family('container_cpu_usage_seconds_total', 'counter', 'CPU time, in seconds'),
    memory: family('container_memory_working_set_bytes', 'gauge', 'Working set, in bytes'),
    failed: family('container_scrape_error', 'gauge', FAILED_HELP),
    labels: { container: '', id: '/', image: '', name: '', namespace: '', pod: '' },
  },
} as const;
type Usage = (typeof USAGE)[keyof typeof USAGE];

// metrics-server takes a Node with a usage of zero for one that has failed.
const LEAST = { cpu: 1e-6, memory: 1 };

function addUsage(out: Exposition, usage: Usage, readings: NodeReadings, totals: readonly [PlacedPod, Sample][]): void {
  const cpu = new Map<string, number>();
  let [memory, newest] = [0, 0];
  for (const [{ uid }, { name, value, time }] of totals) {
    if (name === usage.from.cpu) cpu.set(uid, (cpu.get(uid) ?? 0) + Number(value));
    else memory += Number(value);
    newest = Math.max(newest, Number(time ?? 0));
  }
  const time = newest || readings.now.getTime();
  out.set(usage.cpu, Math.max(LEAST.cpu, readings.countCpu(readings.pods, cpu)), usage.labels, time);
  out.set(usage.memory, Math.max(LEAST.memory, memory), usage.labels, time);
  out.set(usage.failed, Number(readings.isPartial));
}

function addCapacity(out: Exposition, { status }: Node): void {
  const { cpu = 0, memory = 0 } = status?.capacity ?? {};
  out.set(family('machine_cpu_cores', 'gauge', "The Node's capacity of CPU"), parseQuantity(cpu));
  out.set(family('machine_memory_bytes', 'gauge', "The Node's capacity of memory"), parseQuantity(memory));
}

function addCounts(out: Exposition, { node, pods }: NodeReadings): void {
  const running = pods.flatMap(({ runningContainers }) => runningContainers ?? []);
  const containers = running.reduce((sum, count) => sum + count, 0);
  out.set(family('kubelet_node_name', 'gauge', "The Node's name"), 1, { node: node.metadata.name });
  out.set(family('kubelet_running_pods', 'gauge', 'Pods with a running container'), running.length);
  out.set(family('kubelet_running_containers', 'gauge', 'Containers by state'), containers, {
    container_state: 'running',
  });
}

/** A Node's series: the host's about its pods and their claims, and the Node's own, worked out from those. */
export function nodeSeries(path: SeriesPath, readings: NodeReadings): string {
  const out = new Exposition();
  const usage = path === '/metrics/resource' || path === '/metrics/cadvisor' ? USAGE[path] : undefined;
  const totals: [PlacedPod, Sample][] = [];
  const claimSeries = new Set<string>();
  for (const { name: hostNode, lines } of readings.hostNodes) {
    const [read, translate] = [sampleReader(), translator(readings.pods.filter(({ host }) => host.node === hostNode))];
    for (const line of lines()) {
      const found = read(line);
      const { labels, pod } = found ? translate(found.sample) : {};
      if (!found || !labels) continue;
      const { family, sample } = found;
      if (!pod) {
        // Several of a Machine's host nodes may have mounted the same claim.
        const key = `${sample.name} ${sample.labels.persistentvolumeclaim}`;
        if (claimSeries.has(key)) continue;
        claimSeries.add(key);
      }
      out.add(family, { ...sample, labels });
      const isTotal = sample.name === usage?.from.cpu || sample.name === usage?.from.memory;
      if (pod && isTotal && !labels.container && !labels.name) totals.push([pod, sample]);
    }
  }
  if (usage) addUsage(out, usage, readings, totals);
  if (path === '/metrics/cadvisor') addCapacity(out, readings.node);
  if (path === '/metrics') addCounts(out, readings);
  return out.text();
}
