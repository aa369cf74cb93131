import type { Usage } from '../api/nested-cluster.js';
import { parseQuantity } from '../kube/quantity.js';

// The syncer counts what a tenant uses, since it has the pods in its caches. The manager copies that to the NestedCluster.

/** A ConfigMap beside the hand-over Secret. Unlike the other reports, it exists while all is well. */
export const usageReportName = (id: string): string => `${id}-usage`;

export const usageTexts = (usage: Usage): Record<string, string> => ({ ...usage, pods: String(usage.pods) });

/** Undefined unless the data is a whole report. */
export function usageFrom(data: Readonly<Record<string, string>> = {}): Usage | undefined {
  const { pods = '', cpu = '', memory = '', storage = '' } = data;
  const isWhole = /^\d{1,9}$/.test(pods) && [cpu, memory, storage].every((amount) => parseQuantity(amount) >= 0);
  return isWhole ? { pods: Number(pods), cpu, memory, storage } : undefined;
}
