import { nameIn } from '../../api/cluster-api.js';
import { clusterLabels } from '../../api/labels.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { controlPlanePolicies } from '../../isolation/control-plane-policies.js';
import { covers } from '../../kube/covers.js';
import { controllerOf, controllerReference, keyOf, type OwnerReference } from '../../kube/objects.js';
import { NETWORK_POLICIES, type NetworkPolicy } from '../../kube/resources.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { API_CLIENTS } from '../control-plane/components/table.js';
import { applyOver, lookUp, nameTaken } from '../owned.js';
import { widestNetwork } from './grant.js';
import { narrowNetwork } from './narrowing.js';
import type { RightsScope } from './scope.js';

function networkOf({ caches }: Context, scope: RightsScope): TenantSettings['network'] {
  const { network } = scope.grant.settings;
  if (scope.handover) return scope.isFrozen ? narrowNetwork(scope.handover.settings.network, network) : network;
  const cluster = caches.clusters.get(scope.cluster);
  if (!cluster || nameIn(cluster.spec?.infrastructureRef, NESTED_CLUSTERS)) return network;
  return widestNetwork(scope.cluster.namespace, caches.allowances.list());
}

function ownerOf({ caches }: Context, { cluster, infrastructure }: RightsScope): OwnerReference | undefined {
  if (infrastructure) return controllerReference(NESTED_CLUSTERS, infrastructure);
  const [controlPlane] = ofCluster(caches.controlPlanes, cluster);
  if (controlPlane) return controllerReference(NESTED_CONTROL_PLANES, controlPlane);
  // Orphaned parts run on. Once they are gone, the garbage collector must be left to remove the policies.
  if (ofCluster(caches.deployments, cluster).length === 0) return undefined;
  return ofCluster(caches.policies, cluster).map(controllerOf).find(Boolean);
}

/** The control plane's NetworkPolicies. Both reconcilers call this, so they cannot disagree. */
export async function isolateControlPlane(context: Context, scope: RightsScope): Promise<void> {
  const { cluster, workloadNamespace } = scope;
  const reference = ownerOf(context, scope);
  if (!reference) return;
  const owner = { namespace: cluster.namespace, cluster: cluster.name, reference };
  const { hostRanges, hostDnsAddresses } = context.hostRanges.current;
  const { kubeletPorts, nodeAddresses, pods } = scope.handover?.settings ?? {};
  const settings = {
    cluster: keyOf(cluster),
    workloadNamespace,
    network: networkOf(context, scope),
    hostRanges,
    hostDnsAddresses,
    kubeletPorts,
    nodeAddresses: pods?.allowPrivileged && scope.grant.settings.pods.allowPrivileged ? nodeAddresses : undefined,
  };
  const { policies } = context.caches;
  // Our labels make a policy ours, whoever owns it: a NestedCluster can come after its control plane, or be made again.
  const isOurs = (live: NetworkPolicy): boolean => covers(live.metadata.labels, clusterLabels(owner.cluster));
  const apiClients = API_CLIENTS.map(({ name }) => name);
  // Egress first, so that a name which is taken for one of the others does not keep an address open.
  for (const policy of controlPlanePolicies(settings, context.settings.providerNamespace, apiClients).toReversed()) {
    const { name } = policy.metadata;
    if (settings.network.isolated) {
      const live = await lookUp(context, policies, owner.namespace, name);
      if (live && !isOurs(live)) throw nameTaken(live);
      await applyOver(context, owner, policies, live, policy);
    } else {
      const live = policies.get({ namespace: owner.namespace, name });
      if (live && isOurs(live)) await context.host.delete(NETWORK_POLICIES, live);
    }
  }
}
