import { CLUSTERS } from '../../api/cluster-api.js';
import { CLAIM_LABEL } from '../../api/labels.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { findCondition } from '../../kube/conditions.js';
import { hasCode, ifAllowed, ifFound } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import type { Host } from '../host/host.js';
import { printable } from '../output.js';
import type { TenantName } from './find.js';

interface SelfReview extends KubeObject {
  status?: { userInfo?: { username?: string } };
}

const SELF_REVIEWS = resource<SelfReview>('authentication.k8s.io/v1', 'SelfSubjectReview');

/** The name by which the host knows us. */
export async function ownUser({ client }: Host): Promise<string | undefined> {
  return (await client.create(SELF_REVIEWS, { metadata: { name: '' } })).status?.userInfo?.username;
}

/** Undefined also for a user who may not read claims, and on a host whose provider has none. */
export const findClaim = ({ client }: Host, name: TenantName): Promise<NestedClusterClaim | undefined> =>
  ifFound(ifAllowed(client.get(NESTED_CLUSTER_CLAIMS, name)));

/** The claim that has this Cluster. */
export async function claimOfCluster(
  host: Host,
  { namespace, name }: TenantName,
): Promise<NestedClusterClaim | undefined> {
  const label = (await ifFound(ifAllowed(host.client.get(CLUSTERS, { namespace, name }))))?.metadata.labels?.[
    CLAIM_LABEL
  ];
  const claim = label ? await findClaim(host, { namespace, name: label }) : undefined;
  return claim?.spec.clusterName === name ? claim : undefined;
}

/**
 * Throws if an existing Cluster shares its name with a claim that is not for it. Another user's claim counts only if the
 * command `destroys`, or anyone who may claim could keep an owner from their Cluster.
 */
export async function refuseAmbiguousName(host: Host, name: string, destroys = false): Promise<void> {
  const claim = await findClaim(host, { namespace: host.namespace, name });
  const { clusterName, user } = claim?.spec ?? {};
  if (!claim || clusterName === name || (!destroys && user && user !== (await ownUser(host)))) return;
  const remove = (kind: string): string => `kubectl -n ${host.namespace} delete ${kind} ${name}`;
  const other = clusterName ? ` For the claim's Cluster, use the name ${clusterName}.` : '';
  throw new Error(
    `"${name}" is the name of a Cluster, and also of a claim that is not for that Cluster.${other} To delete one of the two:\n  ${remove('cluster')}\n  ${remove('nestedclusterclaim')}`,
  );
}

/** The claim that a user means by the name of a Cluster or of a claim. */
export async function claimMeant(host: Host, name: string, destroys = false): Promise<NestedClusterClaim | undefined> {
  const target = { namespace: host.namespace, name };
  if (!(await ifFound(ifAllowed(host.client.get(CLUSTERS, target))))) return findClaim(host, target);
  await refuseAmbiguousName(host, name, destroys);
  return claimOfCluster(host, target);
}

/** Throws if the name is that of a claim which has no Cluster, or is someone else's. */
export async function clusterMeant(host: Host, name: string): Promise<string> {
  const claim = await claimMeant(host, name);
  if (!claim) return name;
  const { clusterName, user } = claim.spec;
  const { reason, message = 'the manager has not reported on it yet' } = findCondition(claim, 'Ready') ?? {};
  if (!clusterName || !claim.status?.boundAt || reason === 'ClusterLost')
    throw new Error(`claim "${name}" has no Cluster: ${printable(message)}`);
  await host.client.get(CLUSTERS, { namespace: host.namespace, name: clusterName }).catch(async (error: unknown) => {
    if (!hasCode(error, 403) || user === (await ownUser(host))) throw error;
    throw new Error(`claim "${name}" is not yours${user ? `, but that of ${printable(user)}` : ''}`);
  });
  return clusterName;
}
