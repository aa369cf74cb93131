import { execFileSync } from 'node:child_process';
import { CLUSTERS } from '../src/api/cluster-api.js';
import { apiServerUrl, secretName, tenantId } from '../src/api/names.js';
import { Client } from '../src/kube/client.js';
import { isConditionTrue } from '../src/kube/conditions.js';
import { certificateEndpoint, type Endpoint } from '../src/kube/endpoint.js';
import { secretText } from '../src/kube/objects.js';
import { DEPLOYMENTS, SECRETS } from '../src/kube/resources.js';
import { Http2Transport } from '../src/kube/transport.js';
import { readKubeconfigClient } from '../src/pki/kubeconfig.js';
import { apply, inNamespace, until } from './lab.js';

export const VERSION = 'v1.34.3';

export interface Tenant {
  readonly namespace: string;
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly api: Client;
  readonly workloadNamespace: string;
}

/** The default template, as a user gets it. */
export function tenantManifests(namespace: string, name: string, version = VERSION): string {
  const flags = [`--target-namespace=${namespace}`, `--kubernetes-version=${version}`];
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

export async function available(host: Client, namespace: string, name: string, pauseMilliseconds = 500): Promise<void> {
  const holds = async (): Promise<boolean> =>
    isConditionTrue(await host.get(CLUSTERS, { namespace, name }), 'Available');
  await until(`Cluster ${name} to be available`, holds, pauseMilliseconds);
}

/** Waits until an applied tenant runs its CoreDNS. The caller closes its client. */
export async function running(host: Client, namespace: string, name: string): Promise<Tenant> {
  await available(host, namespace, name);
  const endpoint = await tenantEndpoint(host, namespace, name);
  const api = new Client(new Http2Transport(endpoint), 'bench');
  const dns = { namespace: 'kube-system', name: 'coredns' };
  await until('CoreDNS', async () => !!(await api.get(DEPLOYMENTS, dns))?.status?.availableReplicas, 500);
  return { namespace, name, endpoint, api, workloadNamespace: tenantId(namespace, name) };
}

/** A new tenant in a namespace of its own, for as long as it is used. */
export function withTenant<T>(host: Client, use: (tenant: Tenant) => Promise<T>): Promise<T> {
  return inNamespace(host, async (namespace) => {
    apply(namespace, tenantManifests(namespace, 'tenant'));
    const tenant = await running(host, namespace, 'tenant');
    return use(tenant).finally(() => tenant.api.close());
  });
}
