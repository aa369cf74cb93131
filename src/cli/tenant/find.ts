import { type Cluster, CLUSTERS, nameIn } from '../../api/cluster-api.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../api/nested-control-plane.js';
import { hasCode, ifAllowed, ifFound } from '../../kube/errors.js';
import type { KubeObject, ObjectName, Resource } from '../../kube/objects.js';
import type { Host } from '../host/host.js';
import { requireProvider } from '../host/installation.js';
import { findClaim, refuseAmbiguousName } from './claims.js';

export type TenantName = Required<ObjectName>;

/** A tenant's objects on the host, as they were when read. */
export interface FoundTenant extends TenantName {
  readonly cluster: Cluster;
  readonly controlPlane: NestedControlPlane | undefined;
  readonly infrastructure: NestedCluster | undefined;
}

export const isNested = ({ spec }: Cluster): boolean =>
  !!(nameIn(spec?.controlPlaneRef, NESTED_CONTROL_PLANES) ?? nameIn(spec?.infrastructureRef, NESTED_CLUSTERS));

export async function findTenantIfExists(
  { client, context, namespace }: Host,
  name: string,
): Promise<FoundTenant | undefined> {
  const cluster = await client.get(CLUSTERS, { namespace, name }).catch(async (error: unknown) => {
    await requireProvider(client, context);
    throw error;
  });
  if (!cluster) return undefined;
  if (!isNested(cluster)) throw new Error(`Cluster "${name}" is not a nested cluster: capn list shows those that are`);
  const part = async <T extends KubeObject>(kind: Resource<T>, named: string | undefined): Promise<T | undefined> =>
    named ? client.get(kind, { namespace, name: named }) : undefined;
  const [controlPlane, infrastructure] = await Promise.all([
    part(NESTED_CONTROL_PLANES, nameIn(cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES)),
    part(NESTED_CLUSTERS, nameIn(cluster.spec?.infrastructureRef, NESTED_CLUSTERS)),
  ]);
  return { namespace, name, cluster, controlPlane, infrastructure };
}

/** The namespace's claims, for a user who may list those and no Clusters. */
export async function claimsIfOnlyThose({ client, namespace }: Host): Promise<NestedClusterClaim[] | undefined> {
  if (await ifAllowed(client.list(CLUSTERS, { namespace }))) return undefined;
  return ifFound(ifAllowed(client.list(NESTED_CLUSTER_CLAIMS, { namespace })));
}

async function refuseClaimName(host: Host, name: string): Promise<void> {
  const claim = await findClaim(host, { namespace: host.namespace, name });
  if (!claim || claim.spec.clusterName === name) return;
  const cluster = claim.spec.clusterName ?? 'it has none yet, and capn list says why';
  throw new Error(`"${name}" is a claim, and this command takes the name of its Cluster: ${cluster}`);
}

export async function findTenant(host: Host, name: string): Promise<FoundTenant> {
  const tenant = await findTenantIfExists(host, name).catch(async (error: unknown) => {
    if (!hasCode(error, 403) || !(await claimsIfOnlyThose(host))) throw error;
    await refuseClaimName(host, name);
    throw new Error(
      `you hold no claim or Cluster "${name}" in namespace "${host.namespace}", and it may have expired: see capn list`,
    );
  });
  if (tenant) return tenant;
  await refuseClaimName(host, name);
  throw new Error(`there is no Cluster "${name}" in namespace "${host.namespace}": see capn list -A`);
}

/** The control plane of a tenant that the provider is acting on. */
export async function findActive(host: Host, name: string): Promise<NestedControlPlane> {
  const { cluster, controlPlane } = await findTenant(host, name);
  await refuseAmbiguousName(host, name);
  if (!controlPlane) throw new Error(`Cluster "${name}" has no NestedControlPlane: see capn doctor ${name}`);
  if (cluster.spec?.paused) {
    const command = `kubectl -n ${host.namespace} patch cluster ${name} --type=merge -p '{"spec":{"paused":false}}'`;
    throw new Error(`the Cluster is paused, so nothing would happen. To resume it:\n  ${command}`);
  }
  return controlPlane;
}
