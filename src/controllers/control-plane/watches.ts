import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { isAwake } from '../../api/sleep.js';
import type { Controller } from '../../kube/controller.js';
import type { Informer } from '../../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName } from '../../kube/objects.js';
import { handedOverCluster, labelledCluster, ofCluster, referredTo } from '../caches.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { rivalsFor } from './allowance/hostnames.js';
import { routedHostname } from './allowance/needs.js';
import type { MaintenanceQueue } from './maintenance-queue.js';

export function watchForControlPlanes({ caches }: Context, controller: Controller): void {
  const controlPlanes = (cluster: ObjectName | undefined): ObjectName[] =>
    namesOf(ofCluster(caches.controlPlanes, cluster));
  controller.watch(caches.clusters, (cluster) => [
    ...referredTo(cluster, cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES),
    ...controlPlanes(cluster.metadata),
  ]);
  controller
    .watchGroups(caches.allowances, () => namesOf(caches.controlPlanes.list()))
    .watch(caches.controlPlanes, ({ metadata, spec }) =>
      namesOf(rivalsFor(caches, metadata.namespace, routedHostname(spec.exposure))),
    );
  const watchParts = <T extends KubeObject>(informer: Informer<T>): void => {
    controller.watch(informer, (part) => controlPlanes(labelledCluster(part)));
  };
  watchParts(caches.nestedClusters);
  watchParts(caches.backups);
  watchParts(caches.restores);
  watchParts(caches.secrets);
  watchParts(caches.services);
  watchParts(caches.ingresses);
  watchParts(caches.claims);
  watchParts(caches.statefulSets);
  watchParts(caches.deployments);
  watchParts(caches.budgets);
  watchParts(caches.pods);
  watchParts(caches.activatorSlices);
  const handedOver = (object: KubeObject): ObjectName[] => controlPlanes(handedOverCluster(caches, object));
  const sleepers = (): ObjectName[] => namesOf(caches.controlPlanes.list().filter((one) => !isAwake(one)));
  controller
    .watch(caches.etcdVolumes, ({ spec }) =>
      namesOf(caches.controlPlanes.list()).filter(({ namespace }) => namespace === spec?.claimRef?.namespace),
    )
    .watch(caches.activators, handedOver)
    .watch(caches.reports, (report) => (report.data?.cause ? handedOver(report) : []))
    .watchGroups(caches.gateways, sleepers);
}

/** A control plane that is gone, or is now another manager's, is not reconciled again, and so cannot cancel its own task. */
export function cancelOrphanedTasks(context: Context, maintenance: MaintenanceQueue): () => void {
  const { controlPlanes } = context.caches;
  return controlPlanes.onChange((changed, previous = changed) => {
    const { uid = '' } = previous.metadata;
    const object = controlPlanes.get(previous.metadata);
    if (object?.metadata.uid !== uid || !passesFilter(context, object)) void maintenance.cancel(uid);
  });
}
