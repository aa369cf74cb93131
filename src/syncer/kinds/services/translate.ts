import { isIP } from 'node:net';
import { APPLIED_ANNOTATION, DOMAIN, HEADLESS_LABEL } from '../../../api/labels.js';
import { digest } from '../../../kube/digest.js';
import type { ObjectName } from '../../../kube/objects.js';
import { canonicalRange, isInAny } from '../../../kube/ranges.js';
import type { Node, Service, ServiceSpec } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import * as exposed from '../../annotations/exposed.js';
import { type AnnotationRights, passes } from '../../annotations/passed.js';
import type { ObjectLookups } from '../../annotations/references.js';
import { hostLabels, hostMetadata, type HostScope, isImported, mergeMetadata } from '../../naming.js';
import { allowOnly, notAllowed, type Refusal, together } from '../../refusal.js';
import { checkPorts, isPublished, unpublished, withoutLoadBalancer } from './load-balancer.js';
import { nearestPolicy } from './traffic-policy.js';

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

/** kube-proxy passes over what has one of these labels. */
export const UNPROXIED_LABELS = ['service.kubernetes.io/service-proxy-name', HEADLESS_LABEL];

/** As `loadBalancerSourceRanges`. */
export const NOBODY = ['192.0.2.0/32'];

export type ServiceRights = AnnotationRights &
  Pick<TenantSettings, 'allowedExternalRanges' | 'allowedLoadBalancerPorts' | 'publishServices'>;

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

/** What else a Service's translation depends on. */
export interface ServiceContext {
  readonly objects?: ObjectLookups;
  readonly hostNodes?: readonly Node[];
  /** Its Service on the host. */
  readonly live?: Service;
  readonly hasPodOffLender?: boolean;
}

export interface TranslatedService {
  readonly host: Service;
  /** Why the host's is not all that the tenant wrote. */
  readonly refusal?: Refusal;
}

/** Throws a refusal if none of it may go. */
export function translateService(
  hostScope: HostScope,
  service: Service,
  rights: ServiceRights,
  { objects = {}, hostNodes = [], live, hasPodOffLender }: ServiceContext = {},
): TranslatedService {
  const { metadata, spec: written = {} } = service;
  const isWithheld = rights.publishServices === false && isPublished(written);
  const spec = isWithheld ? unpublished(written) : written;
  const annotations = exposed.translateAnnotations(hostScope, service, rights, objects);
  const { blocking, notice } =
    spec.type === 'LoadBalancer' ? exposed.annotationRefusals(annotations, 'The load balancer admits nobody') : {};
  const ports = checkPorts(spec, rights, hostNodes, live);
  const externalIPs = spec.externalIPs?.filter((address) => mayClaim(address, rights)) ?? [];
  const ranges = spec.loadBalancerSourceRanges;
  const whole: ServiceSpec = {
    ...allowOnly('spec', spec, PASSED, ['selector', 'externalName', ...CLAIMED]),
    ...(externalIPs.length > 0 && { externalIPs }),
    ...(mayClaim(spec.loadBalancerIP ?? '', rights) && { loadBalancerIP: spec.loadBalancerIP }),
    // From 1.36, a host refuses 10.0.0.5/24, which an older tenant allows.
    ...(ranges && { loadBalancerSourceRanges: ranges.map((range) => canonicalRange(range.trim()) ?? range) }),
    ...(hasPodOffLender && nearestPolicy(spec, hostNodes)),
    ...(blocking && { loadBalancerSourceRanges: NOBODY }),
    selector: hasSelector(service) ? hostLabels(metadata.namespace ?? '', spec.selector) : undefined,
  };
  const desired = withFittingPolicy(ports.isWithheld ? withoutLoadBalancer(whole) : whole);
  const passed = { ...annotations.passed, ...ports.annotations };
  // With a value of ours, so that a tenant cannot choose one of the host's other proxies.
  const unproxied = UNPROXIED_LABELS.filter((key) => metadata.labels?.[key] !== undefined);
  const labels = Object.fromEntries(unproxied.map((key) => [key, DOMAIN]));
  const applied = digest([desired, passed, metadata.uid, ...unproxied]);
  const hostAnnotations = { ...passed, [APPLIED_ANNOTATION]: applied };
  const claims = CLAIMED.map((field) => {
    const refused = [spec[field] ?? []].flat().filter((address) => address && !mayClaim(address, rights));
    return refused.length > 0
      ? notAllowed(`${refused.join(', ')} in spec.${field}`, 'services.allowedExternalRanges', 'is left out')
      : undefined;
  });
  const isAllowed = (key: string): boolean => passes(key, rights.allowedAnnotations);
  const untranslated = spec.type === 'LoadBalancer' ? undefined : exposed.leftOutRefusal(annotations, isAllowed);
  const withheld = isWithheld
    ? notAllowed(`The type ${written.type}`, 'services.publish', 'works only as ClusterIP')
    : undefined;
  return {
    host: {
      metadata: mergeMetadata(hostMetadata(hostScope, metadata), { labels, annotations: hostAnnotations }),
      spec: desired,
    },
    refusal: together([withheld, ports.refusal, ...claims, blocking, notice, untranslated]),
  };
}

/** On a ClusterIP Service it is for external IPs, and the host refuses it without them. */
export const withFittingPolicy = (spec: ServiceSpec): ServiceSpec => ({
  ...spec,
  externalTrafficPolicy:
    spec.type === 'ClusterIP' && !spec.externalIPs?.length ? undefined : spec.externalTrafficPolicy,
});
