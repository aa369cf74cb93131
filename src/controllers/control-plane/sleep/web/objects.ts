import { APP_LABEL, DOMAIN, HEADLESS_LABEL, OUR_SLICE_LABELS, SERVICE_NAME_LABEL } from '../../../../api/labels.js';
import { SYNCER_NAME } from '../../../../api/names.js';
import { podsIn, policyLabel } from '../../../../isolation/allow-rules.js';
import { controllerReference, type Metadata } from '../../../../kube/objects.js';
import { type EndpointSlice, type NetworkPolicy, type Pod, type Secret, SERVICES } from '../../../../kube/resources.js';
import { WEB_ACTIVATOR_LABEL, webPortOf } from '../../../../protocol/web-activator.js';
import { gatewayEndpoints } from '../activator.js';
import type { WebBackend } from './backends.js';
import type { Purpose } from './plan.js';

/** That of an activator's EndpointSlice and of its NetworkPolicy. */
export const routingName = ({ metadata }: Secret): string => `capn-${metadata.name}`;

/** Without the tenant's label, since the syncer removes what has that and stands for nothing in the tenant. */
function metadataFor(activator: Secret, { service }: WebBackend, labels?: Record<string, string>): Metadata {
  return {
    namespace: service.metadata.namespace,
    name: routingName(activator),
    labels: { ...labels, [WEB_ACTIVATOR_LABEL]: activator.metadata.labels?.[WEB_ACTIVATOR_LABEL] ?? '' },
    ownerReferences: [controllerReference(SERVICES, service)],
  };
}

/**
 * Adds the syncer's pods to one port of a Service. While that only observes, it has the label for which kube-proxy passes
 * a slice over. So only ingress controllers use it, and the tenant's pods reach each other as always.
 */
export function webSlice(
  activator: Secret,
  backend: WebBackend,
  purpose: Purpose,
  gateways: readonly Pod[],
): EndpointSlice {
  const { service, port } = backend;
  const labels = {
    ...OUR_SLICE_LABELS,
    [SERVICE_NAME_LABEL]: service.metadata.name,
    ...(purpose === 'observe' && { [HEADLESS_LABEL]: DOMAIN }),
  };
  return {
    metadata: metadataFor(activator, backend, labels),
    ...gatewayEndpoints(service, gateways),
    ports: [{ name: port.name ?? '', port: webPortOf(activator), protocol: 'TCP', appProtocol: port.appProtocol }],
  };
}

export const purposeOfSlice = ({ metadata }: EndpointSlice): Purpose =>
  metadata.labels?.[HEADLESS_LABEL] === undefined ? 'hold' : 'observe';

/**
 * Lets the syncer past the tenant's own policies, which the manager applies to each of its clients instead. It selects only
 * pods that such a policy does. The others admit the syncer already, and may have no isolation that this could add to.
 */
export function webPolicy(activator: Secret, backend: WebBackend, providerNamespace: string): NetworkPolicy {
  const { port, selector } = backend;
  const from = [podsIn(providerNamespace, { [APP_LABEL]: SYNCER_NAME })];
  return {
    metadata: metadataFor(activator, backend),
    spec: {
      podSelector: { matchLabels: { ...selector, ...policyLabel('Ingress', true) } },
      policyTypes: ['Ingress'],
      ingress: [{ from, ports: [{ protocol: 'TCP', port: port.targetPort ?? port.port }] }],
    },
  };
}
