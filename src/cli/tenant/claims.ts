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
const findClaim = ({ client }: Host, name: TenantName): Promise<NestedClusterClaim | undefined> =>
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
 * The claim that a user means by the name of a Cluster or of a claim. The Cluster comes first, or anyone who may claim
 * could have an owner's command go to another tenant.
 */
export async function claimMeant(host: Host, name: string): Promise<NestedClusterClaim | undefined> {
  const target = { namespace: host.namespace, name };
  const cluster = await ifFound(ifAllowed(host.client.get(CLUSTERS, target)));
  return cluster ? claimOfCluster(host, target) : findClaim(host, target);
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
