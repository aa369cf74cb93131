import type { KubeObject } from '../kube/objects.js';
import { parseQuantity } from '../kube/quantity.js';

export interface Usage {
  readonly cpu?: string;
  readonly memory?: string;
}

/** A PodMetrics or a NodeMetrics. */
export interface Metrics extends KubeObject {
  timestamp?: string;
  window?: string;
  usage?: Usage;
  containers?: { name: string; usage: Usage }[];
}

export function totalUsage(items: readonly Metrics[]): Usage {
  const usages = items.flatMap(({ usage, containers = [] }) => usage ?? containers.map((one) => one.usage));
  const total = (resource: keyof Usage): number =>
    usages.reduce((sum, usage) => sum + parseQuantity(usage[resource] ?? 0), 0);
  const inUnits = (amount: number, unit: string): string => (amount > 0 ? `${amount}${unit}` : '0');
  return {
    cpu: inUnits(Math.round(total('cpu') * 1e9), 'n'),
    memory: inUnits(Math.round(total('memory') / 1024), 'Ki'),
  };
}

/** The version of Table that a client prefers to the objects themselves, if it does. */
export function tableVersion(accept = ''): string | undefined {
  const parameters =
    accept
      .split(',')[0]
      ?.split(';')
      .map((part) => part.trim()) ?? [];
  const version = ['v1', 'v1beta1'].find((one) => parameters.includes(`v=${one}`));
  return version && parameters.includes('as=Table') ? `meta.k8s.io/${version}` : undefined;
}

const column = (name: string, format: string): object => ({
  name,
  type: 'string',
  format,
  description: '',
  priority: 0,
});

/** With metrics-server's columns. */
export function metricsTable(apiVersion: string, items: readonly Metrics[], includeObject?: string): object {
  const objectOf = (item: Metrics): object | null => {
    if (includeObject === 'None') return null;
    return includeObject === 'Object' ? item : { apiVersion, kind: 'PartialObjectMetadata', metadata: item.metadata };
  };
  return {
    apiVersion,
    kind: 'Table',
    metadata: {},
    columnDefinitions: [
      column('Name', 'name'),
      column('cpu', 'quantity'),
      column('memory', 'quantity'),
      column('Window', 'duration'),
    ],
    rows: items.map((item) => {
      const { cpu, memory } = totalUsage([item]);
      return { cells: [item.metadata.name, cpu, memory, item.window], object: objectOf(item) };
    }),
  };
}
