import { timestamp } from '../../../kube/clock.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import type { Tenant } from '../../tenant.js';

const DISRUPTION = 'DisruptionTarget';

/** Deletes a tenant's pod with the condition by which a Job tells a disruption from a failure. */
export async function disrupt({ api, caches, now }: Tenant, pod: Pod, reason: string, message: string): Promise<void> {
  if (!isConditionTrue(pod, DISRUPTION)) {
    const others = pod.status?.conditions?.filter(({ type }) => type !== DISRUPTION) ?? [];
    const condition = { type: DISRUPTION, status: 'True', reason, message, lastTransitionTime: timestamp(now()) };
    const status = { ...pod.status, conditions: [...others, condition] };
    caches.pods.remember(await api.replace(PODS, { ...pod, status }, { subresource: 'status' }));
  }
  await api.delete(PODS, pod);
}
