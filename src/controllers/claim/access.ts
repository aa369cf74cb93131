import { type Cluster, CLUSTERS } from '../../api/cluster-api.js';
import { CLAIM_LABEL, COMPONENT_LABEL } from '../../api/labels.js';
import { holderRoleName, secretName } from '../../api/names.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { groupOf, type KubeObject, type Resource } from '../../kube/objects.js';
import { type Pod, PODS, type Role, SECRETS } from '../../kube/resources.js';
import { type Caches, controlPlaneOf, infrastructureOf, ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { API_SERVER } from '../control-plane/components/api-server.js';
import { ensureOwned, lookUp, ownerFor, removeOwned } from '../owned.js';

const RBAC = 'rbac.authorization.k8s.io';

export const apiServersOf = (caches: Caches, { metadata }: Cluster): Pod[] =>
  ofCluster(caches.pods, metadata).filter((pod) => pod.metadata.labels?.[COMPONENT_LABEL] === API_SERVER.name);

/** A rule with no names would be about every object, so there is then no rule. */
function rule(
  { apiVersion, plural }: Resource,
  names: string[],
  verbs = ['get'],
  subresource = '',
): Role['rules'] & {} {
  const resources = [plural + subresource];
  return names.length > 0 ? [{ apiGroups: [groupOf(apiVersion)], resources, resourceNames: names.sort(), verbs }] : [];
}

function rulesFor(caches: Caches, cluster: Cluster): Role['rules'] {
  const { name } = cluster.metadata;
  const namesOf = (...objects: (KubeObject | undefined)[]): string[] =>
    objects.flatMap((one) => one?.metadata.name ?? []);
  return [
    ...rule(CLUSTERS, [name]),
    ...rule(NESTED_CLUSTERS, namesOf(infrastructureOf(caches, cluster))),
    ...rule(NESTED_CONTROL_PLANES, namesOf(controlPlaneOf(caches, cluster))),
    ...rule(SECRETS, [secretName(name, 'kubeconfig'), secretName(name, 'kubeconfig-external')]),
    ...rule(PODS, namesOf(...apiServersOf(caches, cluster)), ['get', 'create'], '/portforward'),
  ];
}

/** Lets the claim's holder read the Cluster and its kubeconfigs, and forward a port to its API servers. */
export async function grantAccess(context: Context, claim: NestedClusterClaim, cluster: Cluster): Promise<void> {
  const { caches } = context;
  const { user } = claim.spec;
  if (!user) return;
  const owner = ownerFor(NESTED_CLUSTER_CLAIMS, claim, cluster.metadata.name);
  const metadata = { name: holderRoleName(claim.metadata.name), labels: { [CLAIM_LABEL]: claim.metadata.name } };
  await ensureOwned(context, owner, caches.holderRoles, { metadata, rules: rulesFor(caches, cluster) });
  await ensureOwned(context, owner, caches.holderBindings, {
    metadata,
    roleRef: { apiGroup: RBAC, kind: 'Role', name: metadata.name },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
  });
}

/** The rights go by name, so they must not outlast the Cluster: another one could get that name. */
export async function revokeAccess(context: Context, claim: NestedClusterClaim): Promise<void> {
  const { holderBindings, holderRoles } = context.caches;
  const { user, clusterName } = claim.spec;
  if (!user || !clusterName) return;
  const owner = ownerFor(NESTED_CLUSTER_CLAIMS, claim, clusterName);
  const name = holderRoleName(claim.metadata.name);
  await removeOwned(
    context,
    owner,
    holderBindings.resource,
    await lookUp(context, holderBindings, owner.namespace, name),
  );
  await removeOwned(context, owner, holderRoles.resource, await lookUp(context, holderRoles, owner.namespace, name));
}
