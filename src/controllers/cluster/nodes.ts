import { AUTOSCALER_ANNOTATION, type Cluster, type Machine, type MachineDeployment } from '../../api/cluster-api.js';
import { MACHINE_LABEL, ZONE_LABEL } from '../../api/labels.js';
import { nodeName } from '../../api/names.js';
import type { NestedCluster, NodeMode } from '../../api/nested-cluster.js';
import { isDeleting } from '../../kube/objects.js';
import { type Node, NODES } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { deleteStoredNodes } from '../machine/removal.js';
import { findTenant, withTenant } from '../tenant.js';

/** Machines that are leaving do not count: the pods drained from the last ones need the host to place them. */
export function nodeModeOf(
  { spec }: NestedCluster,
  machines: readonly Machine[],
  deployments: readonly MachineDeployment[],
): NodeMode {
  const mode = spec?.nodes?.mode ?? 'Auto';
  if (mode !== 'Auto') return mode;
  const wantsMachines = (deployment: MachineDeployment): boolean =>
    !isDeleting(deployment) &&
    (!!deployment.spec.replicas || AUTOSCALER_ANNOTATION in (deployment.metadata.annotations ?? {}));
  return machines.some((machine) => !isDeleting(machine)) || deployments.some(wantsMachines) ? 'Machines' : 'Used';
}

export function failureDomainsOf({ spec }: NestedCluster, hostNodes: readonly Node[]): { name: string }[] | undefined {
  const allowed = hostNodes.filter(({ metadata }) => matches(spec?.nodes?.selector, metadata.labels));
  const zones = new Set(allowed.flatMap(({ metadata }) => metadata.labels?.[ZONE_LABEL] || []));
  // Cluster API refuses an empty list.
  return zones.size > 0 ? [...zones].sort().map((name) => ({ name })) : undefined;
}

/** Adopted or restored data holds the Nodes of Machines that are gone. They would stay Ready, and be given pods. */
export async function removeEarlierNodes(context: Context, cluster: Cluster): Promise<void> {
  const nodes = await withTenant(context, await findTenant(context, cluster), (tenant) =>
    tenant.list(NODES, { labelSelector: MACHINE_LABEL }),
  );
  const current = ofCluster(context.caches.machines, cluster.metadata).map(({ metadata }) => nodeName(metadata.name));
  const earlier = nodes.filter(({ metadata }) => !current.includes(metadata.name));
  if (earlier.length > 0) await deleteStoredNodes(context, cluster, earlier);
}
