import type { TenantSettings } from '../api/handover.js';
import { APPLIED_ANNOTATION } from '../api/labels.js';
import { keyOf } from '../kube/objects.js';
import type { Ingress, Service } from '../kube/resources.js';
import { revokedKeys } from './annotations.js';
import type { Route } from './ingress/route.js';
import { hostnamesOf, mayServe, mayUseClass } from './ingress/translate.js';
import { mayClaim } from './services/translate.js';

export function isIngressRevoked(ingress: Ingress, settings: TenantSettings): boolean {
  return (
    !mayUseClass(ingress.spec?.ingressClassName, settings) ||
    !hostnamesOf(ingress).every((hostname) => mayServe(hostname, settings)) ||
    revokedKeys(ingress, settings.allowedAnnotations).length > 0
  );
}

export function isRouteRevoked(route: Route, settings: TenantSettings): boolean {
  const { hostnames = [], parentRefs = [] } = route.spec ?? {};
  const gateways = settings.ingress.allowedGateways.map(keyOf);
  return (
    !hostnames.every((hostname) => mayServe(hostname, settings)) ||
    !parentRefs.every((parent) => gateways.includes(keyOf(parent))) ||
    revokedKeys(route, settings.allowedAnnotations).length > 0
  );
}

/** The Service without the addresses and annotations that it may no longer have, if it has any. Its own address stays. */
export function narrowedService(service: Service, settings: TenantSettings): Service | undefined {
  const { metadata, spec = {} } = service;
  const externalIPs = spec.externalIPs?.filter((address) => mayClaim(address, settings));
  const loadBalancerIP = mayClaim(spec.loadBalancerIP ?? '', settings) ? spec.loadBalancerIP : undefined;
  const revoked = revokedKeys(service, settings.allowedAnnotations).filter(
    (key) => metadata.annotations?.[key] !== undefined,
  );
  if (
    externalIPs?.length === spec.externalIPs?.length &&
    loadBalancerIP === spec.loadBalancerIP &&
    revoked.length === 0
  )
    return undefined;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => key !== APPLIED_ANNOTATION && !revoked.includes(key),
  );
  const externalTrafficPolicy =
    spec.type === 'ClusterIP' && !externalIPs?.length ? undefined : spec.externalTrafficPolicy;
  return {
    metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
    spec: { ...spec, externalIPs, loadBalancerIP, externalTrafficPolicy },
  };
}
