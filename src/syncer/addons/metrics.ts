import { GATEWAY_PORT, METRICS_GROUP, metricsService } from '../../api/names.js';
import { CLUSTER_ROLES, resource, SERVICES } from '../../kube/resources.js';
import type { Addon } from './dns.js';

/** Has the tenant's API server ask the gateway for the metrics API. */
export function metricsAddons(id: string, gatewayHost: string, gatewayCa: string): Addon[] {
  const service = metricsService(id);
  const spec = {
    group: METRICS_GROUP,
    version: 'v1beta1',
    groupPriorityMinimum: 100,
    versionPriority: 100,
    service: { ...service, port: GATEWAY_PORT },
    caBundle: Buffer.from(gatewayCa).toString('base64'),
  };
  return [
    {
      resource: SERVICES,
      object: { metadata: service, spec: { type: 'ExternalName', externalName: gatewayHost } },
      inputs: gatewayHost,
    },
    {
      resource: resource('apiregistration.k8s.io/v1', 'APIService', 'apiservices'),
      object: { metadata: { name: `v1beta1.${METRICS_GROUP}` }, spec },
      inputs: spec,
    },
    {
      resource: CLUSTER_ROLES,
      object: {
        metadata: { name: 'capn:metrics-reader', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } },
        rules: [{ apiGroups: [METRICS_GROUP], resources: ['pods', 'nodes'], verbs: ['get', 'list'] }],
      },
    },
  ];
}
