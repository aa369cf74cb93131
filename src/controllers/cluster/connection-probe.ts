import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import { DOMAIN } from '../../api/labels.js';
import { timestamp } from '../../kube/clock.js';
import { findCondition, isConditionTrue } from '../../kube/conditions.js';
import type { ClusterScope } from './reconciler.js';

// Cluster API reconciles a Cluster when it connects or disconnects, but not when a probe succeeds again in between. After
// an outage of about a minute, the Cluster would stay unavailable until its resync, ten minutes later.

const RECHECK_ANNOTATION = `${DOMAIN}/probe-recheck`;
const INTERVAL_MILLISECONDS = 15_000;
// By then Cluster API has either recovered or disconnected.
const RECHECKS = 6;

/** The latest recheck that is due, and the milliseconds until the next. */
export function probeRechecks(cluster: Cluster, now: Date): { due?: string; delay?: number } {
  const probe = findCondition(cluster, 'RemoteConnectionProbe');
  // Until the first connection, its message is another.
  if (probe?.status !== 'False' || !probe.message?.includes('last succeeded')) return {};
  const since = Date.parse(probe.lastTransitionTime);
  const count = Math.min(RECHECKS, Math.max(0, Math.floor((now.getTime() - since) / INTERVAL_MILLISECONDS)));
  const latest = since + count * INTERVAL_MILLISECONDS;
  return {
    due: count > 0 ? timestamp(new Date(latest)) : undefined,
    delay: count < RECHECKS ? latest + INTERVAL_MILLISECONDS - now.getTime() : undefined,
  };
}

/** Any change to the NestedCluster makes Cluster API look again. Returns the milliseconds until the next is due. */
export async function recheckProbe({ context, object, cluster, controlPlane }: ClusterScope): Promise<number> {
  const { nestedClusters } = context.caches;
  const { due, delay } = isConditionTrue(controlPlane, ConditionType.Available)
    ? probeRechecks(cluster, context.now())
    : {};
  if (due && object.metadata.annotations?.[RECHECK_ANNOTATION] !== due) {
    const metadata = { annotations: { [RECHECK_ANNOTATION]: due } };
    nestedClusters.remember(await context.host.patch(nestedClusters.resource, object.metadata, { metadata }));
  }
  return delay ?? Number.POSITIVE_INFINITY;
}
