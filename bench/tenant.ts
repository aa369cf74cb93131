import { execFileSync } from 'node:child_process';
import { apiServerUrl, secretName } from '../src/api/names.js';
import type { Client } from '../src/kube/client.js';
import { certificateEndpoint, type Endpoint } from '../src/kube/endpoint.js';
import { SECRETS } from '../src/kube/resources.js';
import { secretText } from '../src/kube/secret-data.js';
import { readKubeconfigClient } from '../src/pki/kubeconfig.js';
import { until } from './lab.js';

export const VERSION = 'v1.34.3';

/** The default template, as a user gets it. */
export function tenantManifests(namespace: string, name: string, workers = 0): string {
  const flags = [
    `--target-namespace=${namespace}`,
    `--kubernetes-version=${VERSION}`,
    `--worker-machine-count=${workers}`,
  ];
  return execFileSync('clusterctl', ['generate', 'cluster', name, ...flags], { encoding: 'utf8' });
}

export function tenantEndpoint(host: Client, namespace: string, name: string): Promise<Endpoint> {
  return until(`the kubeconfig of ${name}`, async () => {
    const kubeconfig = await host.get(SECRETS, { namespace, name: secretName(name, 'kubeconfig') });
    const identity = readKubeconfigClient(secretText(kubeconfig, 'value'));
    if (!identity) return undefined;
    const ca = await host.get(SECRETS, { namespace, name: secretName(name, 'ca') });
    return certificateEndpoint(apiServerUrl(name, namespace), secretText(ca, 'tls.crt'), identity);
  });
}
