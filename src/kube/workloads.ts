import { isConditionTrue } from './conditions.js';
import { isDeleting, type KubeObject } from './objects.js';
import { type Deployment, type Pod, resource, type StatefulSet } from './resources.js';

export type Workload = Deployment | StatefulSet;

/** Whether every pod is of the current template and ready, with no old one left. */
export function isRolledOut({ metadata, spec, status }: Workload): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas];
  return status?.observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas);
}

export const isPodReady = (pod: Pod): boolean => !isDeleting(pod) && isConditionTrue(pod, 'Ready');

export const isFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** It is posted to a Pod, but is of a kind and a group of its own. */
export const EVICTIONS = resource<KubeObject & { deleteOptions?: object }>('v1', 'Eviction', 'pods');

/** A kubelet has taken it, so it may have run. */
export const hasStarted = ({ status }: Pod): boolean => status?.startTime !== undefined;

export function isDaemon({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ kind, controller }) => controller && kind === 'DaemonSet') ?? false;
}
