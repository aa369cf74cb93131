import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import type { Deployment } from '../../kube/resources.js';
import type { PlannedPod } from './pod.js';
import type { PlannedWorkload } from './rollout.js';

/** For a component of which only one works at a time, one standby is enough. */
export const withStandby = ({ replicas = 1 }: NestedControlPlaneSpec): number => Math.min(replicas, 2);

/** An old pod goes only once its successor is ready, so even one replica is replaced without a gap. */
export function deploymentOf(
  name: string,
  labels: Record<string, string>,
  replicas: number,
  { template, inputs }: PlannedPod,
): PlannedWorkload<Deployment> {
  const strategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  const spec = { replicas, revisionHistoryLimit: 1, strategy, selector: { matchLabels: labels }, template };
  return { inputs, object: { metadata: { name, labels }, spec } };
}
