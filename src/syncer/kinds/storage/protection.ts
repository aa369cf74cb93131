import { isDeleting } from '../../../kube/objects.js';
import { type Claim, type Pod, PODS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { counterpart } from '../../engine.js';
import type { Tenant } from '../../tenant.js';
import { referencesOf } from '../pods/references.js';
import { machineNamed } from '../pods/scheduling.js';
import { lastStopOf, mayHaveStarted } from '../pods/sleep.js';

// A plain scheduler gives a pod no Node until its claims can be used. The tenant's leaves volumes to the host, so a pod
// on a Machine would hold on to a deleted claim, and wait for ever for that claim to go.

/** The tenant's controller manager keeps this on a claim for as long as a pod with a Node uses it. */
export const PROTECTION_FINALIZER = 'kubernetes.io/pvc-protection';

/** Whether a deleted claim is held only by pods that have not started, and that now cannot. */
export async function stopWaitingPods(tenant: Tenant, { metadata }: Claim): Promise<boolean> {
  const { caches, hostApi, hostCaches, settings } = tenant;
  // Not by the index of claims, which leaves out finished pods.
  const holders = caches.pods
    .lookUp('namespace', metadata.namespace ?? '')
    .filter((pod) => pod.spec?.nodeName && referencesOf(pod).claims.includes(metadata.name));
  const isWaiting = (pod: Pod): boolean =>
    !!machineNamed(settings, pod.spec?.nodeName) && !isFinished(pod) && !mayHaveStarted(pod, lastStopOf(tenant, pod));
  if (holders.length === 0 || !holders.every(isWaiting)) return false;
  const onHost = holders.flatMap((pod) => counterpart(tenant, hostCaches.pods, pod.metadata) ?? []);
  if (onHost.some(({ spec }) => spec?.nodeName)) return false;
  // They are not made again while the claim is being deleted, and their end queues it.
  for (const pod of onHost) if (!isDeleting(pod)) await hostApi.delete(PODS, pod, { ifUnchanged: true });
  return onHost.length === 0;
}
