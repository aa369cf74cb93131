import type { DisruptionBudget } from '../../../kube/resources.js';
import { hostMetadata, type HostScope, hostSelector } from '../../naming.js';
import { allowOnly } from '../../refusal.js';

/**
 * The host cannot see a pod's Deployment, so it can only be given a number of pods to keep. The tenant's own
 * controller works that out. Undefined until it has, and for a budget with no selector, which covers nothing.
 */
export function translateBudget(
  hostScope: HostScope,
  { metadata, spec = {}, status }: DisruptionBudget,
): DisruptionBudget | undefined {
  const passed = allowOnly(
    'spec',
    spec,
    ['unhealthyPodEvictionPolicy'],
    ['selector', 'minAvailable', 'maxUnavailable'],
  );
  const counted = status?.observedGeneration === metadata.generation ? status?.desiredHealthy : undefined;
  const minAvailable = typeof spec.minAvailable === 'number' ? spec.minAvailable : counted;
  if (!spec.selector || minAvailable === undefined) return undefined;
  const selector = hostSelector(spec.selector, [metadata.namespace ?? '']);
  return { metadata: hostMetadata(hostScope, metadata), spec: { ...passed, minAvailable, selector } };
}
