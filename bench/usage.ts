import type { Client } from '../src/kube/client.js';
import { sleep } from '../src/kube/clock.js';
import { isDeleting } from '../src/kube/objects.js';
import { NODES, PODS, type Pod } from '../src/kube/resources.js';
import { kubectl, until } from './lab.js';

export const MANAGER = 'capn-controller-manager';
export const SYNCER = 'capn-syncer';
export const PROVIDER_NAMESPACE = 'capn-system';

type Process = typeof MANAGER | typeof SYNCER;

interface ContainerUsage {
  readonly name: string;
  readonly memory?: { rssBytes?: number };
  readonly cpu?: { time: string; usageCoreNanoSeconds?: number };
}

interface Summary {
  readonly pods: {
    podRef: { namespace: string; name: string };
    containers?: ContainerUsage[];
  }[];
}

/** Time for garbage to be collected, and for the kubelet to look again. */
export const settle = (): Promise<void> => sleep(45_000);

async function containersIn(host: Client, namespace: string): Promise<ContainerUsage[]> {
  const containers: ContainerUsage[] = [];
  for (const { metadata } of await host.list(NODES)) {
    const { pods } = JSON.parse(await host.text(`/api/v1/nodes/${metadata.name}/proxy/stats/summary`)) as Summary;
    containers.push(...pods.flatMap((pod) => (pod.podRef.namespace === namespace ? (pod.containers ?? []) : [])));
  }
  return containers;
}

/** The containers' RSS in the kubelets' summaries, in MiB by container name. */
export async function containerMemory(host: Client, namespace: string): Promise<Record<string, number>> {
  const sizes: Record<string, number> = {};
  for (const { name, memory } of await containersIn(host, namespace))
    sizes[name] = (sizes[name] ?? 0) + (memory?.rssBytes ?? Number.NaN) / 2 ** 20;
  return sizes;
}

/**
 * The containers' processor time in milliseconds a minute, by container name. It takes two minutes, which is how often
 * an idle Go program collects its garbage, and holds two reconciles of each tenant that is awake.
 */
export async function containerTime(host: Client, ...namespaces: string[]): Promise<Record<string, number>> {
  const read = async (): Promise<ContainerUsage[]> =>
    (await Promise.all(namespaces.map((namespace) => containersIn(host, namespace)))).flat();
  const before = await read();
  await sleep(120_000);
  const rates = (await read()).map(({ name, cpu }) => {
    const first = before.find((one) => one.name === name)?.cpu;
    const spent = ((cpu?.usageCoreNanoSeconds ?? Number.NaN) - (first?.usageCoreNanoSeconds ?? Number.NaN)) / 1e6;
    // A kubelet's readings are some seconds old.
    return [name, (spent * 60_000) / (Date.parse(cpu?.time ?? '') - Date.parse(first?.time ?? ''))] as const;
  });
  return Object.fromEntries(rates);
}

export async function memoryOf(host: Client, process: Process): Promise<number> {
  return (await containerMemory(host, PROVIDER_NAMESPACE))[process === MANAGER ? 'manager' : 'syncer'] ?? Number.NaN;
}

export async function podsOf(host: Client, process: Process): Promise<Pod[]> {
  const pods = await host.list(PODS, {
    namespace: PROVIDER_NAMESPACE,
    labelSelector: `app.kubernetes.io/name=${process}`,
  });
  return pods.filter((pod) => !isDeleting(pod));
}

/** The sum of the series whose name and labels match, in one pod's metrics. */
export async function metricOf(host: Client, pod: Pod | undefined, series: RegExp): Promise<number> {
  const text = await host.text(
    `/api/v1/namespaces/${PROVIDER_NAMESPACE}/pods/${pod?.metadata.name}:8080/proxy/metrics`,
  );
  const lines = text.split('\n').filter((line) => !line.startsWith('#') && series.test(line));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** V8's heap after its next full collection, in MiB. The young generation is left out: it holds the garbage of our asking. */
export async function liveHeapOf(host: Client, pod: Pod | undefined): Promise<number> {
  const collections = (): Promise<number> => metricOf(host, pod, /^nodejs_gc_duration_seconds_count.*"major"/);
  const before = await collections();
  await until('a full garbage collection', async () => (await collections()) > before);
  return (await metricOf(host, pod, /^nodejs_heap_space_size_used_bytes\{space="(?!new)/)) / 2 ** 20;
}

/** Resolves when only new pods are left. A process that has been larger once stays larger for long. */
export async function restart(process: Process): Promise<void> {
  await kubectl(PROVIDER_NAMESPACE, 'delete', 'pods', `--selector=app.kubernetes.io/name=${process}`);
  await kubectl(PROVIDER_NAMESPACE, 'rollout', 'status', `deployment/${process}`);
}
