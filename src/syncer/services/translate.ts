import { isIP } from 'node:net';
import type { TenantSettings } from '../../api/handover.js';
import { APPLIED_ANNOTATION } from '../../api/labels.js';
import { digest } from '../../kube/digest.js';
import type { ObjectName } from '../../kube/objects.js';
import { isInAny } from '../../kube/ranges.js';
import type { Service, ServiceSpec } from '../../kube/resources.js';
import { allowOnly } from '../allowed-fields.js';
import { annotationRefusal, passedAnnotations, withheldKeys } from '../annotations.js';
import { type Home, hostLabels, hostMetadata, isImported, withMarks } from '../naming.js';
import { notAllowed, type Refusal, together } from '../refusal.js';

export const PASSED = [
  'type',
  'ports',
  'clusterIP',
  'clusterIPs',
  'ipFamilies',
  'ipFamilyPolicy',
  'sessionAffinity',
  'sessionAffinityConfig',
  'externalTrafficPolicy',
  'internalTrafficPolicy',
  'trafficDistribution',
  'publishNotReadyAddresses',
  'healthCheckNodePort',
  'allocateLoadBalancerNodePorts',
  'loadBalancerClass',
  'loadBalancerSourceRanges',
] as const;

// With these a tenant could draw traffic that is meant for others. The Service works without them.
export const CLAIMED = ['externalIPs', 'loadBalancerIP'] as const;

// Without such an annotation, a load balancer that was meant to be private would be open to all.
const KEEPS_PRIVATE =
  /internal|private|public|scheme|source-ranges|subnet|address-(type|pool)|ip-type|\/load-balancer-type$/;
const NOBODY = ['192.0.2.0/32'];

export type ServiceRights = Pick<TenantSettings, 'allowedAnnotations' | 'allowedExternalRanges'>;

export const isApiService = ({ namespace, name }: ObjectName): boolean =>
  namespace === 'default' && name === 'kubernetes';

export const hasSelector = ({ spec }: Service): boolean => Object.keys(spec?.selector ?? {}).length > 0;

/** Headless and ExternalName Services are only names, and the tenant's DNS serves those. An import is there already. */
export function needsHost(service: Service): boolean {
  const { metadata, spec } = service;
  return spec?.type !== 'ExternalName' && spec?.clusterIP !== 'None' && !isApiService(metadata) && !isImported(service);
}

export const mayClaim = (address: string, rights: ServiceRights): boolean =>
  isIP(address) !== 0 && isInAny(address, rights.allowedExternalRanges);

const withheldAnnotations = (service: Service, rights: ServiceRights): string[] =>
  service.spec?.type === 'LoadBalancer' ? withheldKeys(service, rights.allowedAnnotations) : [];

const isShut = (service: Service, rights: ServiceRights): boolean =>
  withheldAnnotations(service, rights).some((key) => KEEPS_PRIVATE.test(key));

export function translateService(home: Home, service: Service, rights: ServiceRights): Service {
  const { metadata, spec = {} } = service;
  const externalIPs = spec.externalIPs?.filter((address) => mayClaim(address, rights)) ?? [];
  const wanted: ServiceSpec = {
    ...allowOnly('spec', spec, PASSED, ['selector', 'externalName', ...CLAIMED]),
    ...(externalIPs.length > 0 && { externalIPs }),
    ...(mayClaim(spec.loadBalancerIP ?? '', rights) && { loadBalancerIP: spec.loadBalancerIP }),
    ...(isShut(service, rights) && { loadBalancerSourceRanges: NOBODY }),
    // On a ClusterIP Service it is for external IPs, and the host refuses it without them.
    externalTrafficPolicy:
      spec.type === 'ClusterIP' && externalIPs.length === 0 ? undefined : spec.externalTrafficPolicy,
    selector: hasSelector(service) ? hostLabels(metadata.namespace ?? '', spec.selector) : undefined,
  };
  const passed = passedAnnotations(service, rights.allowedAnnotations);
  const annotations = { ...passed, [APPLIED_ANNOTATION]: digest([wanted, passed, metadata.uid]) };
  return { metadata: withMarks(hostMetadata(home, metadata), { annotations }), spec: wanted };
}

export function withheldFrom(service: Service, rights: ServiceRights): Refusal | undefined {
  const claims = CLAIMED.map((field) => {
    const refused = [service.spec?.[field] ?? []].flat().filter((address) => address && !mayClaim(address, rights));
    return refused.length > 0
      ? notAllowed(`${refused.join(', ')} in spec.${field}`, 'services.allowedExternalRanges', 'is left out')
      : undefined;
  });
  const outcome = isShut(service, rights) ? 'is left out, so the load balancer admits nobody' : 'is left out';
  return together([...claims, annotationRefusal(withheldAnnotations(service, rights), outcome)]);
}
