import { APPLIED_ANNOTATION } from '../../api/labels.js';
import { digest } from '../../kube/digest.js';
import type { ObjectName } from '../../kube/objects.js';
import type { Service, ServiceSpec } from '../../kube/resources.js';
import { type Home, hostLabels, hostMetadata, withMarks } from '../naming.js';
import { allowOnly, type Refusal, unsupported } from '../refusal.js';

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
const WITHHELD = ['externalIPs', 'loadBalancerIP'] as const;

export const isApiService = ({ namespace, name }: ObjectName): boolean =>
  namespace === 'default' && name === 'kubernetes';

export const hasSelector = ({ spec }: Service): boolean => Object.keys(spec?.selector ?? {}).length > 0;

/** Headless and ExternalName Services are only names, and the tenant's DNS serves those. */
export function needsHost({ metadata, spec }: Service): boolean {
  return spec?.type !== 'ExternalName' && spec?.clusterIP !== 'None' && !isApiService(metadata);
}

export function translateService(home: Home, service: Service): Service {
  const { metadata, spec = {} } = service;
  const wanted: ServiceSpec = {
    ...allowOnly('spec', spec, PASSED, ['selector', 'externalName', ...WITHHELD]),
    // On a ClusterIP Service it is for external IPs, and the host refuses it without them.
    externalTrafficPolicy: spec.type === 'ClusterIP' ? undefined : spec.externalTrafficPolicy,
    selector: hasSelector(service) ? hostLabels(metadata.namespace ?? '', spec.selector) : undefined,
  };
  const annotations = { [APPLIED_ANNOTATION]: digest([wanted, metadata.uid]) };
  return { metadata: withMarks(hostMetadata(home, metadata), { annotations }), spec: wanted };
}

export function withheldFrom({ spec }: Service): Refusal | undefined {
  const field = WITHHELD.find((name) => spec?.[name]?.length);
  return field && unsupported(`spec.${field}`, "it could take other tenants' traffic. The Service works without it");
}
