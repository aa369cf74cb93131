import { conditionHolds } from './conditions.js';
import { isDeleting, type KubeObject, type Resource } from './objects.js';
import type { Pod } from './resources.js';

export const isPodReady = (pod: Pod): boolean => !isDeleting(pod) && conditionHolds(pod, 'Ready');

export const isFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** It is posted to a Pod, but is of a kind and a group of its own. */
export const EVICTIONS: Resource<KubeObject & { deleteOptions?: object }> = {
  apiVersion: 'v1',
  kind: 'Eviction',
  plural: 'pods',
};

/** A kubelet has taken it, so it may have run. */
export const hasStarted = ({ status }: Pod): boolean => status?.startTime !== undefined;

export function isDaemon({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ kind, controller }) => controller && kind === 'DaemonSet') ?? false;
}
