import type { Pod } from '../../kube/resources.js';

/** A kubelet has taken it, so it may have run. */
export const hasStarted = ({ status }: Pod): boolean => status?.startTime !== undefined;

export function isDaemon({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ kind, controller }) => controller && kind === 'DaemonSet') ?? false;
}
