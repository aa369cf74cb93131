import { GATEWAY_PORT, SERVICE_ADMISSION_PATH, SYNCER_USER } from '../../api/names.js';
import type { KubeObject } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';

export const WEBHOOK_NAME = 'capn-service-addresses';
export const WEBHOOK_CONFIGURATIONS = resource<KubeObject>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
);

/** Has the gateway fetch each new Service's address from the host. If it cannot, the Service is readdressed later. */
export function serviceWebhook(gatewayHost: string, gatewayCa: string): KubeObject & { webhooks: object[] } {
  return {
    metadata: { name: WEBHOOK_NAME },
    webhooks: [
      {
        name: 'services.nested.cluster.x-k8s.io',
        admissionReviewVersions: ['v1'],
        clientConfig: {
          url: `https://${gatewayHost}:${GATEWAY_PORT}${SERVICE_ADMISSION_PATH}`,
          caBundle: Buffer.from(gatewayCa).toString('base64'),
        },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['services'], operations: ['CREATE', 'UPDATE'] }],
        matchConditions: [
          { name: 'not-the-syncer', expression: `request.userInfo.username != '${SYNCER_USER}'` },
          { name: 'has-no-address-yet', expression: "oldObject == null || oldObject.spec.type == 'ExternalName'" },
        ],
        failurePolicy: 'Ignore',
        sideEffects: 'NoneOnDryRun',
        timeoutSeconds: 5,
      },
    ],
  };
}
