import { apiServerName } from '../../../api/names.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { isHostnameListed } from '../../../isolation/patterns.js';
import { serves } from '../../../kube/client.js';
import { keyOf, type KubeObject, type ObjectName, type Resource } from '../../../kube/objects.js';
import { INGRESSES, resource } from '../../../kube/resources.js';
import { type Caches, labelledCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { findTlsRoutes } from '../exposure/reconcile.js';
import { routedHostname } from './needs.js';

/** An Ingress, or a route of Gateway API. */
interface Route extends KubeObject {
  spec?: { hostnames?: string[]; rules?: { host?: string }[] };
}

const HTTP_ROUTES = resource<Route>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');

/** The control planes of other namespaces that ask for this name. */
export function rivalsFor(
  { controlPlanes }: Caches,
  namespace: string | undefined,
  hostname: string | undefined,
): NestedControlPlane[] {
  if (!hostname) return [];
  return controlPlanes
    .list()
    .filter(({ metadata, spec }) => metadata.namespace !== namespace && routedHostname(spec.exposure) === hostname);
}

/** From the API, a page at a time: only our own Ingresses are cached, and anyone's can hold a name. */
async function routesFor(context: Context, hostname: string): Promise<KubeObject[]> {
  const { host } = context;
  const kinds = [INGRESSES, await findTlsRoutes(context), (await serves(host, HTTP_ROUTES)) ? HTTP_ROUTES : undefined];
  const hostnamesOf = ({ spec }: Route): string[] =>
    spec?.hostnames ?? spec?.rules?.flatMap((rule) => rule.host ?? []) ?? [];
  const found: Route[] = [];
  for (const kind of kinds.filter((one) => one !== undefined)) {
    for await (const { items } of host.pages(kind as Resource<Route>))
      found.push(...items.filter((route) => isHostnameListed(hostname, hostnamesOf(route))));
  }
  return found;
}

export interface HostnameUse {
  /** This control plane's own route serves it. */
  readonly isServed: boolean;
  /** Another namespace served it first. */
  readonly isTaken: boolean;
}

/**
 * @param route The name of this control plane's Ingress or TLSRoute.
 * @param before How the name stood when this control plane was given it, if it has been.
 */
export async function hostnameUse(
  context: Context,
  route: ObjectName,
  hostname: string,
  before: 'free' | 'taken' | undefined,
): Promise<HostnameUse> {
  const rivals = rivalsFor(context.caches, route.namespace, hostname).map((rival) =>
    keyOf({ namespace: rival.metadata.namespace, name: apiServerName(labelledCluster(rival)?.name ?? '') }),
  );
  if (before === 'free' && rivals.length === 0) return { isServed: true, isTaken: false };
  const routes = await routesFor(context, hostname);
  const own = routes.find(({ metadata }) => keyOf(metadata) === keyOf(route));
  const others = routes.filter(({ metadata }) => metadata.namespace !== route.namespace);
  if (!own || before === 'taken') return { isServed: !!own, isTaken: others.length > 0 };
  // A route that came later takes nothing. Of two control planes that asked at the same moment, one has to yield.
  const age = ({ metadata }: KubeObject): string => `${metadata.creationTimestamp} ${metadata.namespace}`;
  return { isServed: true, isTaken: others.some((one) => rivals.includes(keyOf(one.metadata)) && age(one) < age(own)) };
}
