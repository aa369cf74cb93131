import { nameIn } from '../../api/cluster-api.js';
import type { TenantSettings } from '../../api/handover.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { controllerOf, controllerReference, keyOf, type OwnerReference } from '../../kube/objects.js';
import { ofCluster } from '../caches.js';
import { ensureFence } from '../cluster/fence.js';
import { widestNetwork } from '../cluster/grant.js';
import type { Context } from '../context.js';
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
  await ensureFence(
    context,
    { namespace: cluster.namespace, cluster: cluster.name, reference },
    {
      cluster: keyOf(cluster),
      workloadNamespace,
      network: networkOf(context, scope),
      hostRanges: context.hostRanges.current.hostRanges,
    },
  );
}
