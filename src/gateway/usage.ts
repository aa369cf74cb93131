import type { KubeObject } from '../kube/objects.js';
import { parseQuantity } from '../kube/quantity.js';
import type { Pod } from '../kube/resources.js';
import { containersOf } from '../syncer/kinds/pods/references.js';

interface Usage {
  readonly cpu?: string;
  readonly memory?: string;
}

interface Sample extends KubeObject {
  timestamp?: string;
  window?: string;
}

export interface PodMetrics extends Sample {
  containers: { name: string; usage: Usage }[];
}

export interface NodeMetrics extends Sample {
  usage: Usage;
}

/** A host pod's metrics as the tenant's pod's, without what the host has put in it. */
export function podMetrics(pod: Pod, { timestamp, window, containers }: PodMetrics): PodMetrics {
  const { namespace, name } = pod.metadata;
  const own = containersOf(pod).map((container) => container.name);
  return {
    metadata: { namespace, name, creationTimestamp: timestamp },
    timestamp,
    window,
    containers: containers.filter((container) => own.includes(container.name)),
  };
}

/** What the tenant's own pods use of a Node. The host node's total would expose other tenants' use. */
export function nodeMetrics(name: string, pods: readonly PodMetrics[], now: string): NodeMetrics {
  const usages = pods.flatMap(({ containers }) => containers.map(({ usage }) => usage));
  const total = (resource: keyof Usage): number =>
    usages.reduce((sum, usage) => sum + parseQuantity(usage[resource] ?? 0), 0);
  const usage = { cpu: `${Math.round(total('cpu') * 1e9)}n`, memory: `${Math.round(total('memory') / 1024)}Ki` };
  return {
    metadata: { name, creationTimestamp: now },
    timestamp: pods[0]?.timestamp ?? now,
    window: pods[0]?.window ?? '0s',
    usage,
  };
}
