import { isLost, machineHealth, type MachineState } from '../../../protocol/machine-health.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { ifFound } from '../../../kube/errors.js';
import { type Node, NODES } from '../../../kube/resources.js';
import { EVICTIONS } from '../../../kube/workloads.js';
import { counterpart } from '../../engine.js';
import { originUid } from '../../naming.js';
import { machineNamed, type MachinePlacement } from '../pods/scheduling.js';
import type { Tenant } from '../../tenant.js';
import type { WriteStatus } from '../../tenant-writes.js';
import { conditionsFor, isStuck, shownState, taintsFor } from './health.js';
import { machineStatus } from './translate.js';

async function evictStuckPods(tenant: Tenant, node: Node): Promise<void> {
  const { api, caches, hostCaches, settings } = tenant;
  const hasOtherNode = caches.nodes
    .list()
    .some(
      (one) => machineNamed(settings, one.metadata.name) && isConditionTrue(one, 'Ready') && !one.spec?.unschedulable,
    );
  if (!hasOtherNode) return;
  for (const pod of caches.pods.lookUp('node', node.metadata.name)) {
    const { namespace, name, uid } = pod.metadata;
    const hostPod = counterpart(tenant, hostCaches.pods, pod.metadata);
    if (!hostPod || originUid(hostPod) !== uid || !isStuck(node, pod, hostPod)) continue;
    const message = `Evicted, because Node ${node.metadata.name} has no Ready host node to start it on`;
    await tenant.record(pod, { type: 'Warning', reason: 'NodeNotReady', message });
    const eviction = {
      apiVersion: 'policy/v1',
      metadata: { namespace, name },
      deleteOptions: { preconditions: { uid } },
    };
    await ifFound(api.create(EVICTIONS, eviction, { subresource: 'eviction' }));
  }
}

/** Shows on a Machine's Node what the host has for it, given the state that it was last in. Returns the new one. */
export async function syncMachineNode(
  tenant: Tenant,
  writeStatus: WriteStatus<Node>,
  live: Node,
  placement: MachinePlacement,
  before: MachineState | undefined,
): Promise<MachineState> {
  const { api, caches, shared, settings } = tenant;
  const hostNodes = shared.nodes.list();
  const health = machineHealth(placement.nodeSelector, settings.nodeSelector, hostNodes, before ?? shownState(live));
  const conditions = conditionsFor(live, health, tenant.now());
  let node = await writeStatus(live, { ...machineStatus(live, placement, hostNodes, settings), conditions });
  const taints = taintsFor(node, health.state);
  if (!sameJson(taints, node.spec?.taints ?? [])) {
    const patch = { metadata: { resourceVersion: node.metadata.resourceVersion }, spec: { taints } };
    node = caches.nodes.remember(await api.patch(NODES, node.metadata, patch));
  }
  if (isLost(health.state)) await evictStuckPods(tenant, node);
  return health.state;
}
