import type { TenantSettings } from '../../../protocol/handover.js';
import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { sameJson } from '../../../kube/digest.js';
import { hasCode, ifFound } from '../../../kube/errors.js';
import type { KubeObject, Resource } from '../../../kube/objects.js';
import { type Ingress, INGRESSES, resource } from '../../../kube/resources.js';
import { revokedAnnotations } from '../../annotations/passed.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import { mayUseGateway, type Route } from '../routes/translate.js';
import { hostnameRefusal, hostnamesOf, mayServe, mayUseClass } from './translate.js';

export const HTTP_ROUTES = resource<Route>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');

/** The Ingress with only the hostnames that it may serve. Undefined if nothing of it may stay. */
export function narrowedIngress(ingress: Ingress, settings: TenantSettings): Ingress | undefined {
  const { spec = {} } = ingress;
  if (!mayUseClass(spec.ingressClassName, settings) || revokedAnnotations(ingress, settings).length > 0)
    return undefined;
  if (!hostnameRefusal(hostnamesOf(ingress), settings)) return ingress;
  const rules = spec.rules?.filter(({ host }) => mayServe(host, settings));
  const tls = spec.tls
    ?.map((entry) => ({ ...entry, hosts: entry.hosts?.filter((host) => mayServe(host, settings)) }))
    .filter(({ hosts }) => hosts?.length);
  return rules?.length ? { ...ingress, spec: { ...spec, rules, tls } } : undefined;
}

/** The route with only the hostnames and Gateways that it may have. With no hostname it would serve them all. */
export function narrowedRoute(route: Route, settings: TenantSettings): Route | undefined {
  if (revokedAnnotations(route, settings).length > 0) return undefined;
  const { spec = {} } = route;
  const hostnames = spec.hostnames?.filter((hostname) => mayServe(hostname, settings));
  const parentRefs = spec.parentRefs?.filter((parent) => mayUseGateway(parent, settings));
  const narrowed = { ...spec, hostnames, parentRefs };
  if (sameJson(narrowed, spec)) return route;
  return hostnames?.length && parentRefs?.length ? { ...route, spec: narrowed } : undefined;
}

/** Returns whether it changed any. */
async function narrowAll<T extends KubeObject & { spec?: object }>(
  scope: WithdrawalScope,
  kind: Resource<T>,
  narrow: (object: T, settings: TenantSettings) => T | undefined,
): Promise<boolean> {
  const { host, settings } = scope;
  let hasChanged = false;
  await forEachOnHost(scope, kind, async (object) => {
    const remove = (): Promise<void> => host.delete(kind, object, { ifUnchanged: true });
    const narrowed = narrow(object, settings);
    if (narrowed && sameJson(narrowed.spec, object.spec)) return;
    hasChanged = true;
    if (!narrowed) return remove();
    const metadata = { resourceVersion: object.metadata.resourceVersion, annotations: { [APPLIED_ANNOTATION]: null } };
    await host.patch(kind, object.metadata, { metadata, spec: narrowed.spec }).catch((error: unknown) => {
      // A webhook of the host that refuses the change, or is down, must not keep a hostname served.
      if (!hasCode(error, 400, 403, 422, 500)) throw error;
      return remove();
    });
  });
  return hasChanged;
}

export const narrowIngresses = (scope: WithdrawalScope): Promise<boolean> =>
  narrowAll(scope, INGRESSES, narrowedIngress);

export const narrowRoutes = (scope: WithdrawalScope): Promise<boolean | undefined> =>
  ifFound(narrowAll(scope, HTTP_ROUTES, narrowedRoute));
