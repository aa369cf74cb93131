import { tenantId } from '../../api/names.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { type Controller, DONE, type Result } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { ifFound } from '../../kube/errors.js';
import { type ObjectName } from '../../kube/objects.js';
import { usageFrom, usageReportName } from '../../protocol/usage.js';
import { handedOverCluster, infrastructureOf, labelledCluster } from '../caches.js';
import { type Context, handoverName } from '../context.js';
import { passesFilter } from '../lifecycle.js';

/**
 * Copies the syncer's count to the Cluster's NestedCluster. This is apart from that object's own reconcile, which asks
 * the host several questions, and does not run during a pause.
 */
export async function reconcileUsage(context: Context, name: ObjectName): Promise<Result> {
  const { host, caches } = context;
  const cluster = caches.clusters.get(name);
  const object = cluster && infrastructureOf(caches, cluster);
  const report = handoverName(context, usageReportName(tenantId(name.namespace ?? '', name.name)));
  const usage = usageFrom(caches.reports.get(report)?.data);
  if (!object || !usage || !passesFilter(context, object) || sameJson(usage, object.status?.usage)) return DONE;
  const patch = { status: { usage } };
  const written = await ifFound(host.patch(NESTED_CLUSTERS, object.metadata, patch, { subresource: 'status' }));
  if (written) caches.nestedClusters.remember(written);
  return DONE;
}

export function watchForUsage({ caches }: Context, controller: Controller): void {
  const some = (cluster: ObjectName | undefined): ObjectName[] => (cluster ? [cluster] : []);
  controller
    .watch(caches.reports, (report) => (report.data?.pods ? some(handedOverCluster(caches, report)) : []))
    // Its own reconcile writes the whole status, and may put back an earlier count.
    .watch(caches.nestedClusters, (object) => some(labelledCluster(object)));
}
