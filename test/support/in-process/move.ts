import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import type { Client } from '../../../src/kube/client.js';
import { ifFound } from '../../../src/kube/errors.js';
import type { Resource } from '../../../src/kube/objects.js';
import { type ClusterName, untilCondition, untilGone } from './tenant.js';

/** Deletes the Cluster as `clusterctl move` does on the host that it leaves. */
export async function moveAway(host: Client, tenant: ClusterName): Promise<void> {
  await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
  for (const kind of [NESTED_CONTROL_PLANES, NESTED_CLUSTERS]) await untilCondition(host, kind, tenant, 'Paused');
  for (const kind of [NESTED_CONTROL_PLANES, NESTED_CLUSTERS, CLUSTERS] as Resource[]) {
    const annotations = { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' };
    await host.delete(kind, await host.patch(kind, tenant, { metadata: { annotations } }));
    await ifFound(host.patch(kind, tenant, { metadata: { finalizers: null } }));
    await untilGone(host, kind, tenant);
  }
}

/** An edit of a Cluster's objects. `moveAway` would leave a MachineDeployment behind, for the next Cluster to wait for. */
export function withoutWorkers(objects: { kind?: string }[]): void {
  objects.splice(0, Infinity, ...objects.filter(({ kind }) => kind !== 'MachineDeployment'));
}
