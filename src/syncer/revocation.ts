import type { TenantSettings } from '../api/handover.js';
import { APPLIED_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import { isListed } from '../api/patterns.js';
import type { Client } from '../kube/client.js';
import { covers } from '../kube/covers.js';
import { isNotFound } from '../kube/errors.js';
import { type KubeObject, keyOf, type Resource } from '../kube/objects.js';
import { labelSelector } from '../kube/paths.js';
import * as core from '../kube/resources.js';
import { revokedKeys } from './annotations.js';
import { mayLeadTo } from './endpoints/translate.js';
import type { Route } from './ingress/route.js';
import { mayServe } from './ingress/translate.js';
import { type Home, originOf } from './naming.js';
import { fencePolicies, isFromEarlierFence } from './network/fence.js';
import { isFinished } from './pods/phase.js';
import { mayClaim } from './services/translate.js';

// The loops narrow a host object when a right is taken back, but only while they can read the tenant, and only if the
// host accepts what the tenant has written. A tenant can see to it that neither holds. This needs nothing of it.

const HTTP_ROUTES = core.resource<Route>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');

function isIngressRevoked(ingress: core.Ingress, settings: TenantSettings): boolean {
  const { rules = [], tls = [], ingressClassName = '' } = ingress.spec ?? {};
  const hostnames = [...rules.map(({ host }) => host), ...tls.flatMap(({ hosts = [] }) => hosts)];
  const hasClass = !ingressClassName || isListed(ingressClassName, settings.ingress.allowedClasses ?? ['*']);
  return (
    !hasClass ||
    !hostnames.every((hostname) => mayServe(hostname, settings)) ||
    revokedKeys(ingress, settings.allowedAnnotations).length > 0
  );
}

function isRouteRevoked({ spec: { hostnames = [], parentRefs = [] } = {} }: Route, settings: TenantSettings): boolean {
  const gateways = settings.ingress.allowedGateways.map(keyOf);
  return (
    !hostnames.every((hostname) => mayServe(hostname, settings)) ||
    !parentRefs.every((parent) => gateways.includes(keyOf(parent)))
  );
}

/** The Service without the addresses that it may no longer claim, if it has any. Its own address stays. */
function narrowedService({ metadata, spec = {} }: core.Service, settings: TenantSettings): core.Service | undefined {
  const externalIPs = spec.externalIPs?.filter((address) => mayClaim(address, settings));
  const loadBalancerIP = mayClaim(spec.loadBalancerIP ?? '', settings) ? spec.loadBalancerIP : undefined;
  if (externalIPs?.length === spec.externalIPs?.length && loadBalancerIP === spec.loadBalancerIP) return undefined;
  const { [APPLIED_ANNOTATION]: _applied, ...annotations } = metadata.annotations ?? {};
  const externalTrafficPolicy =
    spec.type === 'ClusterIP' && !externalIPs?.length ? undefined : spec.externalTrafficPolicy;
  return {
    metadata: { ...metadata, annotations },
    spec: { ...spec, externalIPs, loadBalancerIP, externalTrafficPolicy },
  };
}

/** Takes off the host whatever the tenant has there beyond its present settings. */
export async function withdrawRevoked(host: Client, home: Home, settings: TenantSettings): Promise<void> {
  const ours = { namespace: home.namespace, labelSelector: labelSelector({ [TENANT_LABEL]: home.id }) };
  const each = async <T extends KubeObject>(kind: Resource<T>, visit: (object: T) => unknown): Promise<void> => {
    for await (const { items } of host.pages(kind, ours)) for (const object of items) await visit(object);
  };
  const remove = <T extends KubeObject>(
    kind: Resource<T>,
    isRevoked: (object: T) => boolean | Promise<boolean>,
  ): Promise<void> =>
    each(kind, async (object) => (await isRevoked(object)) && host.delete(kind, object, { ifUnchanged: true }));

  for (const policy of fencePolicies(home, settings, [])) {
    const live = await host.get(core.NETWORK_POLICIES, policy.metadata);
    if (!covers(live, policy) || !covers(policy.spec, live?.spec)) await host.apply(core.NETWORK_POLICIES, policy);
  }
  await remove(core.NETWORK_POLICIES, (policy) => originOf(policy).length > 0 && isFromEarlierFence(policy, settings));
  await remove(core.INGRESSES, (ingress) => isIngressRevoked(ingress, settings));
  await remove(HTTP_ROUTES, (route) => isRouteRevoked(route, settings)).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
  });
  await each(core.SERVICES, (service) => {
    const narrowed = narrowedService(service, settings);
    return narrowed && host.replace(core.SERVICES, narrowed);
  });

  let own: Set<string> | undefined;
  const isOwn = async (address: string): Promise<boolean> => {
    if (!own) {
      const found = (own = new Set<string>());
      await each(core.PODS, (pod) => isFinished(pod) || pod.status?.podIPs?.forEach(({ ip }) => found.add(ip)));
    }
    return own.has(address);
  };
  await remove(core.ENDPOINT_SLICES, async (slice) => {
    // The host's own slices carry their Service's labels.
    const addresses =
      originOf(slice).length > 0 ? (slice.endpoints ?? []).flatMap((endpoint) => endpoint.addresses) : [];
    for (const address of addresses)
      if (!mayLeadTo(address, settings.allowedEndpointRanges) && !(await isOwn(address))) return true;
    return false;
  });
}
