import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { type Node, type Service, SERVICES, type ServiceSpec } from '../../../kube/resources.js';
import { mayBeGuard } from '../../annotations/exposed.js';
import { revokedAnnotations } from '../../annotations/passed.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import { checkPorts, isPublished, unpublished, withoutLoadBalancer } from './load-balancer.js';
import { isReservation } from './reservation.js';
import { mayClaim, NOBODY, type ServiceRights, withFittingPolicy } from './translate.js';

/** The host Service without what it may no longer have, if it has any such thing. Its own address stays. */
export function narrowedService(
  service: Service,
  rights: ServiceRights,
  hostNodes: readonly Node[] = [],
): Service | undefined {
  const { metadata, spec: live = {} } = service;
  // A reservation leads nowhere already.
  const isWithheld = rights.publishServices === false && isPublished(live) && !isReservation(service);
  const spec = isWithheld ? unpublished(live) : live;
  const externalIPs = spec.externalIPs?.filter((address) => mayClaim(address, rights));
  const loadBalancerIP = mayClaim(spec.loadBalancerIP ?? '', rights) ? spec.loadBalancerIP : undefined;
  const revoked = revokedAnnotations(service, rights).filter((key) => metadata.annotations?.[key] !== undefined);
  const ports = checkPorts(spec, rights, hostNodes, service);
  const keepsAddresses = externalIPs?.length === spec.externalIPs?.length && loadBalancerIP === spec.loadBalancerIP;
  if (keepsAddresses && revoked.length === 0 && !ports.isWithheld && !isWithheld) return undefined;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => key !== APPLIED_ANNOTATION && !revoked.includes(key),
  );
  const isShut = spec.type === 'LoadBalancer' && revoked.some(mayBeGuard);
  const narrowed: ServiceSpec = {
    ...spec,
    externalIPs,
    loadBalancerIP,
    ...(isShut && { loadBalancerSourceRanges: NOBODY }),
  };
  return {
    metadata: { ...metadata, annotations: { ...Object.fromEntries(annotations), ...ports.annotations } },
    spec: withFittingPolicy(ports.isWithheld ? withoutLoadBalancer(narrowed) : narrowed),
  };
}

/** Returns whether it changed any. */
export async function narrowServices(scope: WithdrawalScope): Promise<boolean> {
  let hasChanged = false;
  await forEachOnHost(scope, SERVICES, async (service) => {
    const narrowed = narrowedService(service, scope.settings, scope.hostNodes());
    if (!narrowed) return;
    await scope.host.replace(SERVICES, narrowed);
    hasChanged = true;
  });
  return hasChanged;
}
