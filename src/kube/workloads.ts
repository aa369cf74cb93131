import type { Deployment, StatefulSet } from './resources.js';

export type Workload = Deployment | StatefulSet;

/** Whether every pod is of the current template and ready, with no old one left. */
export function isRolledOut({ metadata, spec, status }: Workload): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas];
  return status?.observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas);
}
