import type { KubeObject } from '../kube/objects.js';
import { resource } from '../kube/resources.js';
import {
  GATEWAY_PORT,
  MANAGER_USER,
  NODE_PROXY_ADMISSION_PATH,
  SERVICE_ADMISSION_PATH,
  SYNCER_USER,
} from '../api/names.js';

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

const REACHES_POD = "has(object.path) && object.path.matches('containerLogs|exec|attach|portForward')";

const rulesFor = (resource: string, operations: string[]): object[] => [
  { apiGroups: [''], apiVersions: ['v1'], resources: [resource], operations, scope: '*' },
];

/**
 * One fetches a Service's addresses and node ports from the host, and one keeps a Node's proxy to that Node's pods.
 * If the gateway cannot answer, the request fails. Every default is spelled out, so that any edit shows as a difference.
 */
export function gatewayWebhooks(gatewayHost: string, gatewayCa: string): WebhookConfiguration {
  const served = (path: string): object => ({
    admissionReviewVersions: ['v1'],
    clientConfig: {
      url: `https://${gatewayHost}:${GATEWAY_PORT}${path}`,
      caBundle: Buffer.from(gatewayCa).toString('base64'),
    },
    namespaceSelector: {},
    objectSelector: {},
    matchPolicy: 'Equivalent',
    failurePolicy: 'Fail',
    timeoutSeconds: 20,
  });
  return {
    metadata: { name: WEBHOOK_NAME },
    webhooks: [
      {
        // When the gateway is down, this name is the only part of the user's error message that we can choose.
        name: 'services-need-a-running-syncer.nested.cluster.x-k8s.io',
        ...served(SERVICE_ADMISSION_PATH),
        rules: rulesFor('services', ['CREATE', 'UPDATE']),
        matchConditions: [
          {
            name: 'not-the-provider',
            expression: `!(request.userInfo.username in ['${SYNCER_USER}', '${MANAGER_USER}'])`,
          },
          { name: 'has-an-address', expression: HAS_ADDRESS },
          { name: 'may-gain-an-address-or-a-node-port', expression: MAY_GAIN_NUMBERS },
        ],
        // A later webhook may add a port or change the type.
        reinvocationPolicy: 'IfNeeded',
        sideEffects: 'NoneOnDryRun',
      },
      {
        name: 'node-proxy.nested.cluster.x-k8s.io',
        ...served(NODE_PROXY_ADMISSION_PATH),
        rules: rulesFor('nodes/proxy', ['CONNECT']),
        matchConditions: [{ name: 'reaches-a-pod', expression: REACHES_POD }],
        reinvocationPolicy: 'Never',
        sideEffects: 'None',
      },
    ],
  };
}
