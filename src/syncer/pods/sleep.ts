import type { TenantSettings } from '../../api/handover.js';
import { TENANT_LABEL } from '../../api/labels.js';
import type { Client } from '../../kube/client.js';
import { controllerOf, isDeleting } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import { PODS, type Pod } from '../../kube/resources.js';
import type { Home } from '../naming.js';
import { isFinished } from './phase.js';

/** A pod that runs to completion is left to finish, since it may not run twice. Nor may an ephemeral container. */
function mayStop(pod: Pod): boolean {
  const { restartPolicy = 'Always', ephemeralContainers = [] } = pod.spec ?? {};
  return restartPolicy === 'Always' && ephemeralContainers.length === 0 && !isFinished(pod) && !isDeleting(pod);
}

/** Takes a sleeping tenant's pods off the host, each with its own grace period. */
export async function stopWorkloads(host: Client, { id, namespace }: Home, signal: AbortSignal): Promise<void> {
  for await (const { items } of host.pages(PODS, { namespace, labelSelector: labelSelector({ [TENANT_LABEL]: id }) })) {
    for (const pod of items) if (mayStop(pod) && !signal.aborted) await host.delete(PODS, pod);
  }
}

/** A pod that was stopped for a sleep, and that no controller would replace. It starts again, as after a node's reboot. */
export function resumes(pod: Pod, { workloadsStoppedAt }: TenantSettings): boolean {
  const wasStopped = Date.parse(pod.status?.startTime ?? '') <= Date.parse(workloadsStoppedAt ?? '');
  return wasStopped && mayStop(pod) && !controllerOf(pod);
}
