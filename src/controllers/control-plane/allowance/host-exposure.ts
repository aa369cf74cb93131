import type { Cluster } from '../../../api/cluster-api.js';
import type { Exposure } from '../../../api/exposure.js';
import { clusterLabels } from '../../../api/labels.js';
import { isAtNodes, ON_NODES, PORTS_ANNOTATION } from '../../../isolation/load-balancer-ports.js';
import { apiServerName } from '../../../api/names.js';
import { covers } from '../../../kube/covers.js';
import { digest } from '../../../kube/digest.js';
import type { Resource } from '../../../kube/objects.js';
import { INGRESSES, SERVICES } from '../../../kube/resources.js';
import type { Context } from '../../context.js';
import { applyChanged } from '../../owned.js';
import { findTlsRoutes } from '../exposure/reconcile.js';
import { apiService } from '../exposure/resources.js';
import { partOf } from './evaluate.js';

// The Service and the route of an API server, found by name and label. Their owner may be gone.

/** The address that they hold. Their annotations are left out, since the host adds its own. */
export async function addressOnHost(context: Context, cluster: Cluster): Promise<Exposure | undefined> {
  const name = partOf(cluster, apiServerName);
  const service = context.caches.services.get(name)?.spec;
  const ingress = context.caches.ingresses.get(name)?.spec;
  if (service?.type === 'LoadBalancer')
    return { type: 'LoadBalancer', service: { loadBalancerClass: service.loadBalancerClass } };
  if (ingress) return { type: 'Ingress', host: ingress.rules?.[0]?.host };
  const routes = await findTlsRoutes(context);
  const route = routes && (await context.host.get(routes, name));
  return route && { type: 'TLSRoute', host: (route.spec as { hostnames?: string[] }).hostnames?.[0] };
}

/** A withheld load balancer no longer shows where it was, and would be made again. Giving it up removes the annotation. */
export async function annotateLoadBalancer(
  { host, caches }: Context,
  cluster: Cluster,
  asked: Exposure | undefined,
  given: Exposure | undefined,
): Promise<void> {
  const service = caches.services.get(partOf(cluster, apiServerName));
  if (!service || given?.service?.annotations?.[PORTS_ANNOTATION] !== undefined) return;
  const isWithheld = asked?.type === 'LoadBalancer' && given?.type !== 'LoadBalancer';
  const value = isWithheld && isAtNodes(service, caches.nodes.list()) ? ON_NODES : null;
  if (value === (service.metadata.annotations?.[PORTS_ANNOTATION] ?? null)) return;
  const patch = { metadata: { annotations: { [PORTS_ANNOTATION]: value } } };
  caches.services.remember(await host.patch(SERVICES, service.metadata, patch));
}

async function makeInternal(context: Context, cluster: Cluster): Promise<void> {
  const { services } = context.caches;
  const live = services.get(partOf(cluster, apiServerName));
  if (!live) return;
  const wanted = apiService({ cluster: cluster.metadata.name, spec: {} });
  // With the version, so that an owner which has just gone is not put back for the garbage collector to act on.
  const { namespace, ownerReferences, resourceVersion } = live.metadata;
  const labels = { ...wanted.metadata.labels, ...clusterLabels(cluster.metadata.name) };
  const metadata = { ...wanted.metadata, namespace, labels, ownerReferences, resourceVersion };
  await applyChanged(context, services, live, { ...wanted, metadata }, digest(wanted));
}

export async function removeExposure(context: Context, cluster: Cluster): Promise<void> {
  const remove = async (resource: Resource | undefined): Promise<void> => {
    const route = resource && (await context.host.get(resource, partOf(cluster, apiServerName)));
    if (route && covers(route.metadata.labels, clusterLabels(cluster.metadata.name)))
      await context.host.delete(resource, route);
  };
  await Promise.all([remove(INGRESSES), makeInternal(context, cluster), findTlsRoutes(context).then(remove)]);
}
