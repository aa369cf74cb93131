import { apiServerName, etcdName } from '../../api/names.js';
import type { Controller } from '../../kube/controller.js';
import type { KubeObject, ObjectName } from '../../kube/objects.js';
import { type Caches, labelledCluster } from '../caches.js';
import { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { rivalsFor } from '../control-plane/allowance/hostnames.js';
import { routedHostname } from '../control-plane/allowance/needs.js';
import { readAccepted } from '../control-plane/allowance/record.js';
import { makerOf, withdrawExposure } from '../control-plane/allowance/review.js';
import { correctConditions } from './status.js';

/** The route or the load balancer of a Cluster's API server. */
export async function narrowExposure(context: Context, { namespace, name }: ObjectName): Promise<void> {
  const { caches } = context;
  const part =
    caches.statefulSets.get({ namespace, name: etcdName(name) }) ??
    caches.services.get({ namespace, name: apiServerName(name) });
  if (!part) return;
  const conditions = new Conditions();
  await withdrawExposure(context, part, conditions);
  const controlPlane = makerOf(caches, part);
  if (controlPlane) await correctConditions(context, caches.controlPlanes, controlPlane, conditions);
}

/** Only what is exposed: these objects change often, and each reconcile reads from the host. */
export function watchExposures(caches: Caches, controller: Controller): void {
  const byLabel = (object: KubeObject): ObjectName[] => [labelledCluster(object) ?? []].flat();
  controller
    .watch(caches.statefulSets, (etcd) => (readAccepted(etcd)?.exposure ? byLabel(etcd) : []))
    .watch(caches.services, (service) => (service.spec?.type === 'ClusterIP' ? [] : byLabel(service)))
    .watch(caches.ingresses, byLabel)
    .watch(caches.controlPlanes, (controlPlane) => {
      const { metadata, spec } = controlPlane;
      if ((spec.exposure?.type ?? 'ClusterIP') === 'ClusterIP') return [];
      return [controlPlane, ...rivalsFor(caches, metadata.namespace, routedHostname(spec.exposure))].flatMap(byLabel);
    });
}
