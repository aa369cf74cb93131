import { ConditionType, Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { apiServerName, loadBalancerName } from '../../../api/names.js';
import { serves } from '../../../kube/client.js';
import { findCondition } from '../../../kube/conditions.js';
import { latestWarning } from '../../../kube/events.js';
import type { Resource } from '../../../kube/objects.js';
import { INGRESSES, resource, type Service, SERVICES } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { ensureOwned, removeOwned, uncached } from '../../owned.js';
import { earlyReadyPod } from '../health/early-readiness.js';
import type { BaseScope } from '../scope.js';
import { type Address, externalAddress, pickNodeHost, statedAddress } from './address.js';
import { balancerState, cachedBalancer, needsSecondService, pickPort } from './load-balancer.js';
import {
  apiService,
  balancerService,
  buildIngress,
  buildTlsRoute,
  type TlsRoute,
  whyRouteNotAccepted,
} from './resources.js';

const { EndpointReady } = ConditionType;
const GATEWAY_GROUP = 'gateway.networking.k8s.io';

export interface ApiEndpoint {
  readonly service: Service | undefined;
  /** A second Service, if the load balancer has only one port. */
  readonly balancer: Service | undefined;
  /** Undefined when the tenant is not exposed, or its address has not come yet. */
  readonly external: Address | undefined;
}

/** The newest version of TLSRoute that the host serves, if any. */
export async function findTlsRoutes({ host }: Context): Promise<Resource<TlsRoute> | undefined> {
  for (const version of ['v1', 'v1alpha3', 'v1alpha2']) {
    const routes = resource<TlsRoute>(`${GATEWAY_GROUP}/${version}`, 'TLSRoute', 'tlsroutes');
    if (await serves(host, routes)) return routes;
  }
  return undefined;
}

/** Makes the API server's Service and its route. It comes first, so that their addresses are in the first certificate. */
export async function reconcileExposure(scope: BaseScope): Promise<ApiEndpoint> {
  const { context, desired, object, conditions } = scope;
  const { services } = context.caches;
  const hasSecond = needsSecondService(desired.spec.exposure, balancerState(context.caches, scope.cluster.metadata));
  await conditions.phase(EndpointReady, () => ensureServices(scope, hasSecond));
  const service = services.get({ namespace: desired.namespace, name: apiServerName(desired.cluster) });
  const balancer = hasSecond ? cachedBalancer(context.caches, scope.cluster.metadata) : undefined;
  const exposed = hasSecond ? balancer : service;
  const needsNode = desired.spec.exposure?.type === 'NodePort' && !statedAddress(desired);
  const inUse = object.status?.externalEndpoint?.host;
  const nodeHost = needsNode ? pickNodeHost(context.caches.nodes.list(), inUse) : undefined;
  const external = externalAddress(desired, exposed, nodeHost);
  await conditions.phase(EndpointReady, async () => {
    conditions.set(EndpointReady, await ensureRoutes(scope));
    conditions.set(EndpointReady, exposed && (await whyNoAddress(scope, exposed, external)));
  });
  return { service, balancer, external };
}

/** The Service that stops being exposed goes first, because a fixed node port passes from one to the other. */
async function ensureServices({ context, desired, cluster }: BaseScope, hasSecond: boolean): Promise<void> {
  const { services } = context.caches;
  if (!hasSecond) await removeOwned(context, desired, SERVICES, cachedBalancer(context.caches, cluster.metadata));
  await ensureOwned(
    context,
    desired,
    services,
    apiService(hasSecond ? { cluster: desired.cluster, spec: {} } : desired, !!earlyReadyPod(context, desired)),
  );
  if (!hasSecond) return;
  const name = { namespace: desired.namespace, name: loadBalancerName(desired.cluster) };
  const port = desired.spec.exposure?.service?.port ?? pickPort(name, services.list());
  await ensureOwned(context, desired, services, balancerService(desired, port));
}

/** Makes the route that the exposure needs and removes the others. */
async function ensureRoutes({ context, desired, object }: BaseScope): Promise<NotReady | undefined> {
  const type = desired.spec.exposure?.type;
  const name = { namespace: desired.namespace, name: apiServerName(desired.cluster) };
  const { ingresses } = context.caches;
  if (type === 'Ingress') await ensureOwned(context, desired, ingresses, buildIngress(desired));
  else await removeOwned(context, desired, INGRESSES, ingresses.get(name));

  // TLSRoutes are not cached, since the host may lack the kind. So look for a stale one only after a change.
  const ready = findCondition(object, EndpointReady);
  const settled = ready?.status === 'True' && ready.observedGeneration === object.metadata.generation;
  if (type !== 'TLSRoute' && settled) return undefined;
  const routes = await findTlsRoutes(context);
  if (type !== 'TLSRoute') {
    if (routes) await removeOwned(context, desired, routes, await context.host.get(routes, name));
    return undefined;
  }
  if (!routes)
    throw new NotReadyError(Fault.InvalidSetting, "The host has no TLSRoute kind: install Gateway API's CRDs");
  return whyRouteNotAccepted(await ensureOwned(context, desired, uncached(routes), buildTlsRoute(desired)));
}

/** Why an exposed tenant has no outside address, if it has none. */
async function whyNoAddress(
  { context, desired }: BaseScope,
  service: Service,
  address: Address | undefined,
): Promise<NotReady | undefined> {
  const reason = Progress.WaitingForAddress;
  if (desired.spec.exposure?.type === 'LoadBalancer' && !service.status?.loadBalancer?.ingress?.length) {
    const [first, second] = service.spec?.ports ?? [];
    const inUse = second ? '' : `, and if port ${first?.port} is in use on its nodes, set spec.exposure.service.port`;
    const cause =
      (await latestWarning(context.host, service)) ?? `check that the host has a load balancer controller${inUse}`;
    return { reason, message: `Service ${service.metadata.name} has no load balancer address yet: ${cause}` };
  }
  if (desired.spec.exposure?.type === 'NodePort' && !address) {
    return { reason, message: 'No ready host node has an address: set spec.exposure.host' };
  }
  return undefined;
}
