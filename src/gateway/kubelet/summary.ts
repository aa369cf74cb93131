import { timestamp } from '../../kube/clock.js';
import { parseQuantity } from '../../kube/quantity.js';
import type { PlacedPod } from './placed-pods.js';
import type { NodeReadings } from './series.js';

interface Stats {
  readonly cpu?: { readonly usageNanoCores?: number; readonly usageCoreNanoSeconds?: number };
  readonly memory?: { readonly usageBytes?: number; readonly workingSetBytes?: number; readonly rssBytes?: number };
}

export interface PodStats extends Stats {
  readonly podRef: { readonly namespace: string; readonly name: string; readonly uid: string };
  readonly containers?: readonly (Stats & { readonly name: string })[];
  readonly volume?: readonly { readonly name: string; readonly pvcRef?: object }[];
}

// A field that a later kubelet adds could name something of the host's.
const CPU_AND_MEMORY = ['name', 'startTime', 'cpu', 'memory', 'swap'];
const ALL_FIELDS = [...CPU_AND_MEMORY, 'io', 'network', 'rootfs', 'logs', 'ephemeral-storage', 'process_stats'];

function podStats(stats: PodStats, { namespace, name, uid, volumes, host }: PlacedPod, isBrief: boolean): PodStats {
  const fields = isBrief ? CPU_AND_MEMORY : ALL_FIELDS;
  const known = (from: object): Stats =>
    Object.fromEntries(Object.entries(from).filter(([key]) => fields.includes(key)));
  const volume = (stats.volume ?? []).flatMap((one) => {
    const own = volumes.find((candidate) => candidate.name === one.name);
    return own && !isBrief ? { ...one, pvcRef: own.claim ? { name: own.claim, namespace } : undefined } : [];
  });
  return {
    podRef: { name, namespace, uid },
    ...known(stats),
    containers: (stats.containers ?? [])
      .filter((container) => host.containers.includes(container.name))
      .map((container) => ({ name: container.name, ...known(container) })),
    volume: volume.length > 0 ? volume : undefined,
  };
}

/** A Node's `/stats/summary`. Its own usage is that of its pods. */
export function nodeSummary(readings: NodeReadings, onlyCpuAndMemory: boolean): { node: object; pods: PodStats[] } {
  const { node, hostNodes, countCpu, now } = readings;
  const byHostUid = new Map(readings.pods.map((pod) => [pod.host.uid, pod]));
  const pods = hostNodes.flatMap(({ name, lines }) =>
    lines().flatMap((line) => {
      const stats = JSON.parse(line) as PodStats;
      const pod = byHostUid.get(stats.podRef.uid);
      return pod?.host.node === name ? podStats(stats, pod, onlyCpuAndMemory) : [];
    }),
  );
  const total = (of: (pod: PodStats) => number | undefined): number =>
    pods.reduce((sum, pod) => sum + (of(pod) ?? 0), 0);
  const used = pods.flatMap(({ podRef, cpu }) =>
    cpu?.usageCoreNanoSeconds ? [[podRef.uid, cpu.usageCoreNanoSeconds] as const] : [],
  );
  const [time, workingSetBytes] = [timestamp(now), total(({ memory }) => memory?.workingSetBytes)];
  return {
    node: {
      nodeName: node.metadata.name,
      startTime: node.metadata.creationTimestamp,
      cpu: {
        time,
        usageNanoCores: total(({ cpu }) => cpu?.usageNanoCores),
        usageCoreNanoSeconds: countCpu(readings.pods, new Map(used)),
      },
      memory: {
        time,
        availableBytes: Math.max(0, Math.round(parseQuantity(node.status?.capacity?.memory ?? 0)) - workingSetBytes),
        usageBytes: total(({ memory }) => memory?.usageBytes),
        workingSetBytes,
        rssBytes: total(({ memory }) => memory?.rssBytes),
      },
    },
    pods,
  };
}
