import { stringify } from 'yaml';
import { AUDIT_PATH, GATEWAY_PORT } from '../../../api/names.js';
import { memoize } from '../../../pki/memoize.js';
import { credentialFile } from './pod.js';

/** For a file that holds no key. Each reconcile builds the same ones, and writing YAML is slow. */
export const yamlOf = memoize((value: object): string => stringify(value));

// These name certificates by file, because client-go reloads a file and not embedded data.

function userWith(stem: string): object {
  return { 'client-certificate': credentialFile(`${stem}.crt`), 'client-key': credentialFile(`${stem}.key`) };
}

export function mountedKubeconfig(server: string, authority = 'ca.crt', identity = 'client'): string {
  return yamlOf({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'tenant', cluster: { server, 'certificate-authority': credentialFile(authority) } }],
    users: [{ name: 'component', user: userWith(identity) }],
    contexts: [{ name: 'tenant', context: { cluster: 'tenant', user: 'component' } }],
    'current-context': 'tenant',
  });
}

export const auditWebhookConfig = (gatewayHost: string): string =>
  mountedKubeconfig(`https://${gatewayHost}:${GATEWAY_PORT}${AUDIT_PATH}`, 'gateway-ca.crt', 'gateway-client');

/** Has the API server show its gateway certificate to the gateway's webhook, and to no other. */
export function admissionFiles(gatewayHost: string): Record<string, string> {
  const apiVersion = 'apiserver.config.k8s.io/v1';
  const configuration = {
    apiVersion,
    kind: 'WebhookAdmissionConfiguration',
    kubeConfigFile: credentialFile('admission-users.yaml'),
  };
  const users = [{ name: `${gatewayHost}:${GATEWAY_PORT}`, user: userWith('gateway-client') }];
  return {
    'admission.yaml': yamlOf({
      apiVersion,
      kind: 'AdmissionConfiguration',
      plugins: [{ name: 'MutatingAdmissionWebhook', configuration }],
    }),
    'admission-users.yaml': yamlOf({ apiVersion: 'v1', kind: 'Config', users }),
  };
}
