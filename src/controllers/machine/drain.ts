import type { Client } from '../../kube/client.js';
import { hasCode, ifFound, messageOf } from '../../kube/errors.js';
import { controllerOf, isDeleting } from '../../kube/objects.js';
import { type Pod, PODS } from '../../kube/resources.js';
import { EVICTIONS } from '../../kube/workloads.js';

// They are all asked about at once, since a webhook that is down can take ten seconds for each.
const MOST_PODS = 110;

/** A pod with neither can go. */
interface DryRunResult {
  readonly refusal?: string;
  /** A disruption budget protects it, or it is within its grace period. */
  readonly waits?: boolean;
}

const isBudget = (error: unknown): boolean =>
  hasCode(error, 429) || (hasCode(error, 500) && error.message.includes('more than one PodDisruptionBudget'));

/** Makes, as a dry run, the requests that are still needed to remove the pod. */
async function dryRunRemoval(client: Client, pod: Pod, now: Date): Promise<DryRunResult> {
  const { namespace, name, finalizers, deletionTimestamp = '' } = pod.metadata;
  const dryRun = true;
  try {
    if (!isDeleting(pod)) {
      const eviction = { apiVersion: 'policy/v1', metadata: { namespace, name } };
      await ifFound(client.create(EVICTIONS, eviction, { subresource: 'eviction', dryRun }));
      return {};
    }
    if (Date.parse(deletionTimestamp) > now.getTime()) return { waits: true };
    await ifFound(client.patch(PODS, pod.metadata, {}, { subresource: 'status', dryRun }));
    if (finalizers?.length) await ifFound(client.patch(PODS, pod.metadata, {}, { dryRun }));
    await client.delete(PODS, pod, { gracePeriodSeconds: 0, dryRun });
    return {};
  } catch (error) {
    return !isDeleting(pod) && isBudget(error) ? { waits: true } : { refusal: messageOf(error) };
  }
}

/** Why the tenant's admission keeps a pod on the Node, if it does and the drain has nothing else to wait for. */
export async function drainRefusal(client: Client, node: string, now: Date): Promise<string | undefined> {
  for await (const { items } of client.pages(PODS, { fieldSelector: `spec.nodeName=${node}`, pageSize: MOST_PODS })) {
    const drained = items.filter((pod) => controllerOf(pod)?.kind !== 'DaemonSet');
    if (drained.length === 0) continue;
    const results = await Promise.all(drained.map((pod) => dryRunRemoval(client, pod, now)));
    return results.some(({ waits }) => waits) ? undefined : results.find(({ refusal }) => refusal)?.refusal;
  }
  return undefined;
}
