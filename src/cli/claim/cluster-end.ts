import type { NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { timestamp } from '../../kube/clock.js';
import type { Host } from '../host/host.js';
import { findTenantIfExists } from '../tenant/find.js';

/** The end of a lifetime that the pool's template has given the Cluster itself, and that the claim's does not change. */
export async function clusterEnd(host: Host, { spec, status }: NestedClusterClaim): Promise<string | undefined> {
  const infrastructure = (await findTenantIfExists(host, spec.clusterName ?? ''))?.infrastructure;
  const { seconds, extensionSeconds = 0 } = infrastructure?.spec?.lifetime ?? {};
  if (!seconds) return undefined;
  // The manager may not have begun the lifetime yet.
  const estimate = new Date(Date.parse(status?.boundAt ?? '') + 1000 * (seconds + extensionSeconds));
  return infrastructure?.status?.lifetime?.expiresAt ?? timestamp(estimate);
}
