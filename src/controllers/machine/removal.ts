import type { Cluster, Machine } from '../../api/cluster-api.js';
import { Fault } from '../../api/conditions.js';
import { nodeName } from '../../api/names.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { hasCode, ifFound, messageOf } from '../../kube/errors.js';
import { controllerOf, isDeleting } from '../../kube/objects.js';
import { type Node, NODES, type Pod, PODS } from '../../kube/resources.js';
import { EVICTIONS } from '../../kube/workloads.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { clusterKey } from '../control-plane/desired-state.js';
import { overwrite, withEtcd } from '../control-plane/etcd/access.js';
import { findTenant, withTenant } from '../tenant.js';

const PRE_DRAIN_HOOK_PREFIX = 'pre-drain.delete.hook.machine.cluster.x-k8s.io';
// Long enough for a webhook's pod to be replaced.
const REFUSAL_TIMEOUT_MILLISECONDS = 60_000;
const POLL_MILLISECONDS = 15_000;

const failureOf = (request: Promise<unknown>): Promise<string | undefined> => request.then(() => undefined, messageOf);

/** Deletes them in etcd, where the tenant cannot refuse. */
export function deleteStoredNodes(context: Context, cluster: Cluster, nodes: readonly Node[]): Promise<void> {
  return withEtcd(context, clusterKey(cluster), async (etcd) => {
    for (const node of nodes) {
      if (await overwrite(etcd, 'Node', node)) continue;
      const message = `The tenant's Node ${node.metadata.name} changed while it was being deleted`;
      throw new NotReadyError(Fault.ReconcileFailed, message);
    }
  });
}

/** Tries something with a Machine's Node. If that gives a refusal, the Node is deleted in etcd, and the refusal is returned. */
async function tryOrDelete(
  context: Context,
  cluster: Cluster,
  { name, providerId }: { name: string; providerId: string },
  attempt: (client: Client, node: Node) => Promise<string | undefined>,
): Promise<string | undefined> {
  return withTenant(context, await findTenant(context, cluster), async (client) => {
    const node = await client.get(NODES, { name });
    if (node?.spec?.providerID !== providerId) return undefined;
    const cause = await attempt(client, node);
    // Read again: that takes the latest version, and fails if the API itself is what is down.
    const live = cause ? await client.get(NODES, { name }) : undefined;
    if (live && live.metadata.uid === node.metadata.uid) await deleteStoredNodes(context, cluster, [live]);
    return cause;
  });
}

export async function removeNode(context: Context, cluster: Cluster, name: string, providerId: string): Promise<void> {
  await tryOrDelete(context, cluster, { name, providerId }, (client, node) => failureOf(client.delete(NODES, node)));
}

/** Whether Cluster API is evicting pods, and is not waiting for one that a MachineDrainRule lets finish. */
function isEvicting(machine: Machine): boolean {
  const { reason, message = '' } = findCondition(machine, 'Deleting') ?? {};
  return reason === 'DrainingNode' && !message.includes('waiting for completion');
}

/** Returns how many milliseconds to wait before asking again, unless the drain has not begun or the Node is gone. */
export type UnblockDrain = (cluster: Cluster, machine: Machine, providerId: string) => Promise<number | undefined>;

/** Cluster API waits for ever to cordon a deleted Machine's Node and to empty it, unless the Node is gone. */
export function drainUnblocker(context: Context): UnblockDrain {
  const { machines } = context.caches;
  // The drain itself may have just evicted a webhook's pod, so one refusal says little.
  const refusedSince = new Map<string | undefined, number>();
  machines.onChange(({ metadata }) => {
    if (!machines.get(metadata)) refusedSince.delete(metadata.uid);
  });
  return async (cluster, machine, providerId) => {
    const { uid, deletionTimestamp = '', annotations = {} } = machine.metadata;
    if (Object.keys(annotations).some((key) => key.startsWith(PRE_DRAIN_HOOK_PREFIX))) return undefined;
    const now = context.now();
    const wait = Date.parse(deletionTimestamp) + REFUSAL_TIMEOUT_MILLISECONDS - now.getTime();
    if (wait > 0) return wait;
    const name = nodeName(machine.metadata.name);
    let hasNode = false;
    const cause = await tryOrDelete(context, cluster, { name, providerId }, async (client, node) => {
      hasNode = true;
      if (!node.spec?.unschedulable)
        return failureOf(client.patch(NODES, node.metadata, { spec: { unschedulable: true } }, { dryRun: true }));
      const refusal = isEvicting(machine) ? await drainRefusal(client, name, now) : undefined;
      const since = refusedSince.get(uid) ?? now.getTime();
      if (refusal) refusedSince.set(uid, since);
      else refusedSince.delete(uid);
      return now.getTime() - since >= REFUSAL_TIMEOUT_MILLISECONDS ? refusal : undefined;
    });
    if (!cause) return hasNode ? POLL_MILLISECONDS : undefined;
    const message = `Deleted Node ${name} without a full drain, because the tenant refuses the drain: ${cause}`;
    await context.record(machine, { type: 'Warning', reason: 'DrainSkipped', message });
    return undefined;
  };
}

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
async function drainRefusal(client: Client, node: string, now: Date): Promise<string | undefined> {
  for await (const { items } of client.pages(PODS, { fieldSelector: `spec.nodeName=${node}`, pageSize: MOST_PODS })) {
    const drained = items.filter((pod) => controllerOf(pod)?.kind !== 'DaemonSet');
    if (drained.length === 0) continue;
    const results = await Promise.all(drained.map((pod) => dryRunRemoval(client, pod, now)));
    return results.some(({ waits }) => waits) ? undefined : results.find(({ refusal }) => refusal)?.refusal;
  }
  return undefined;
}
