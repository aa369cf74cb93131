import { ConditionType, Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { apiServerName } from '../../api/names.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { findCondition } from '../../kube/conditions.js';
import { serves } from '../../kube/discovery.js';
import type { Resource } from '../../kube/objects.js';
import { INGRESSES, resource, type Service } from '../../kube/resources.js';
import { latestWarning } from '../../kube/warnings.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { ensureOwned, removeOwned, uncached } from '../owned.js';
import { type Address, externalAddress, pickNodeHost, statedAddress } from './address.js';
import type { Blueprint } from './blueprint.js';
import { buildIngress, buildTlsRoute, routeObstacle, type TlsRoute } from './routes.js';

const GATEWAY_GROUP = 'gateway.networking.k8s.io';

/** The newest version of TLSRoute that the host serves, if any. */
export async function findTlsRoutes({ host }: Context): Promise<Resource<TlsRoute> | undefined> {
  for (const version of ['v1', 'v1alpha3', 'v1alpha2']) {
    const routes = resource<TlsRoute>(`${GATEWAY_GROUP}/${version}`, 'TLSRoute', 'tlsroutes');
    if (await serves(host, routes)) return routes;
  }
  return undefined;
}

export function findAddress(
  context: Context,
  blueprint: Blueprint,
  service: Service | undefined,
  inUse: Address | undefined,
): Address | undefined {
  const needsNode = blueprint.spec.exposure?.type === 'NodePort' && !statedAddress(blueprint);
  const nodeHost = needsNode ? pickNodeHost(context.caches.nodes.list(), inUse?.host) : undefined;
  return externalAddress(blueprint, service, nodeHost);
}

/** Makes the route that the exposure needs and removes the others. */
export async function ensureRoutes(
  context: Context,
  blueprint: Blueprint,
  object: NestedControlPlane,
): Promise<Obstacle | undefined> {
  const type = blueprint.spec.exposure?.type;
  const name = { namespace: blueprint.namespace, name: apiServerName(blueprint.cluster) };
  const { ingresses } = context.caches;
  if (type === 'Ingress') await ensureOwned(context, blueprint, ingresses, buildIngress(blueprint));
  else await removeOwned(context, blueprint, INGRESSES, ingresses.get(name));

  // TLSRoutes are not cached, since the host may lack the kind. So look for a stale one only after a change.
  const ready = findCondition(object, ConditionType.EndpointReady);
  const settled = ready?.status === 'True' && ready.observedGeneration === object.metadata.generation;
  if (type !== 'TLSRoute' && settled) return undefined;
  const routes = await findTlsRoutes(context);
  if (type !== 'TLSRoute') {
    if (routes) await removeOwned(context, blueprint, routes, await context.host.get(routes, name));
    return undefined;
  }
  if (!routes) throw new Blocked(Fault.InvalidSetting, "The host has no TLSRoute kind: install Gateway API's CRDs");
  return routeObstacle(await ensureOwned(context, blueprint, uncached(routes), buildTlsRoute(blueprint)));
}

/** Why an exposed tenant has no outside address, if it has none. */
export async function addressObstacle(
  context: Context,
  { spec }: Blueprint,
  service: Service,
  address: Address | undefined,
): Promise<Obstacle | undefined> {
  const reason = Progress.WaitingForAddress;
  if (spec.exposure?.type === 'LoadBalancer' && !service.status?.loadBalancer?.ingress?.length) {
    const cause = (await latestWarning(context.host, service)) ?? 'check that the host has a load balancer controller';
    return { reason, message: `Service ${service.metadata.name} has no load balancer address yet: ${cause}` };
  }
  if (spec.exposure?.type === 'NodePort' && !address) {
    return { reason, message: 'No ready host node has an address: set spec.exposure.host' };
  }
  return undefined;
}
