import type { Cluster } from '../../api/cluster-api.js';
import { MACHINE_LABEL } from '../../api/labels.js';
import { nodeName } from '../../api/names.js';
import { NODES } from '../../kube/resources.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { findTenant, withTenant } from '../tenant.js';

/** Adopted or restored data holds the Nodes of Machines that are gone. They would stay Ready, and be given pods. */
export async function removeEarlierNodes(context: Context, cluster: Cluster): Promise<void> {
  await withTenant(context, await findTenant(context, cluster), async (tenant) => {
    const nodes = await tenant.list(NODES, { labelSelector: MACHINE_LABEL });
    const current = ofCluster(context.caches.machines, cluster.metadata).map(({ metadata }) => nodeName(metadata.name));
    for (const node of nodes) if (!current.includes(node.metadata.name)) await tenant.delete(NODES, node);
  });
}
