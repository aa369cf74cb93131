import type { KubeObject } from '../kube/objects.js';
import { resource } from '../kube/resources.js';
import { GATEWAY_PORT, MANAGER_USER, SERVICE_ADMISSION_PATH, SYNCER_USER } from '../api/names.js';

export type WebhookConfiguration = KubeObject & { webhooks?: object[] };

export const WEBHOOK_NAME = 'capn-service-addresses';
export const WEBHOOK_CONFIGURATIONS = resource<WebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
);

const HAS_ADDRESS =
  "object.spec.type != 'ExternalName' && !(has(object.spec.clusterIP) && object.spec.clusterIP == 'None')";
const MAY_GAIN_NUMBERS = [
  'oldObject == null',
  "oldObject.spec.type == 'ExternalName'",
  "(object.spec.type != 'ClusterIP' && object.spec != oldObject.spec)",
  '(has(object.spec.ipFamilyPolicy) && has(oldObject.spec.ipFamilyPolicy) && object.spec.ipFamilyPolicy != oldObject.spec.ipFamilyPolicy)',
].join(' || ');

/**
 * Has the gateway fetch a Service's addresses and node ports from the host. If it cannot, the request fails.
 * Every default is spelled out, so that any edit shows as a difference.
 */
export function serviceWebhook(gatewayHost: string, gatewayCa: string): WebhookConfiguration {
  return {
    metadata: { name: WEBHOOK_NAME },
    webhooks: [
      {
        // When the gateway is down, this name is the only part of the user's error message that we can choose.
        name: 'services-need-a-running-syncer.nested.cluster.x-k8s.io',
        admissionReviewVersions: ['v1'],
        clientConfig: {
          url: `https://${gatewayHost}:${GATEWAY_PORT}${SERVICE_ADMISSION_PATH}`,
          caBundle: Buffer.from(gatewayCa).toString('base64'),
        },
        rules: [
          {
            apiGroups: [''],
            apiVersions: ['v1'],
            resources: ['services'],
            operations: ['CREATE', 'UPDATE'],
            scope: '*',
          },
        ],
        matchConditions: [
          {
            name: 'not-the-provider',
            expression: `!(request.userInfo.username in ['${SYNCER_USER}', '${MANAGER_USER}'])`,
          },
          { name: 'has-an-address', expression: HAS_ADDRESS },
          { name: 'may-gain-an-address-or-a-node-port', expression: MAY_GAIN_NUMBERS },
        ],
        namespaceSelector: {},
        objectSelector: {},
        matchPolicy: 'Equivalent',
        failurePolicy: 'Fail',
        // A later webhook may add a port or change the type.
        reinvocationPolicy: 'IfNeeded',
        sideEffects: 'NoneOnDryRun',
        timeoutSeconds: 20,
      },
    ],
  };
}
