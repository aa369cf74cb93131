import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { apiServerUrl, secretName, tenantId } from '../../../src/api/names.js';
import { NESTED_CLUSTERS, type NestedClusterSpec } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlaneSpec } from '../../../src/api/nested-control-plane.js';
import { Client } from '../../../src/kube/client.js';
import type { Condition } from '../../../src/kube/conditions.js';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import { keyOf, type KubeObject, type ObjectName, type Resource, secretText } from '../../../src/kube/objects.js';
import { NAMESPACES, SECRETS, SERVICE_ACCOUNTS, SERVICES } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';
import { hostName } from '../../../src/syncer/naming.js';
import { eventually } from '../eventually.js';
import { type Command, run } from '../shell.js';
import { type Manifest, render } from './cluster-api.js';
import { type Host, ROOT } from './host.js';

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

export interface TenantOptions extends ClusterName {
  readonly workers?: number;
  /** Each field replaces that of the template's NestedControlPlane. */
  readonly controlPlane?: Partial<NestedControlPlaneSpec>;
  /** Each field replaces that of the template's NestedCluster. */
  readonly infrastructure?: NestedClusterSpec;
  /** May change, add or remove objects before they are applied. */
  readonly edit?: (objects: Manifest[]) => void;
}

export interface Tenant extends ClusterName {
  readonly id: string;
  readonly workloadNamespace: string;
  readonly client: Client;
  /** A path. */
  readonly kubeconfig: string;
  readonly kubectl: Command;
  /** Where one of the tenant's objects is on the host. */
  onHost(name: ObjectName): ObjectName;
}

/** Like `get`, for an object that must exist. */
export async function read<T extends KubeObject>(client: Client, resource: Resource<T>, name: ObjectName): Promise<T> {
  const object = await client.get(resource, name);
  if (!object) throw new Error(`${resource.kind} ${keyOf(name)} does not exist`);
  return object;
}

export function untilGone(client: Client, resource: Resource, name: ObjectName): Promise<void> {
  return eventually(async () => {
    const object = await client.get(resource, name);
    if (object) throw new Error(`${resource.kind} ${keyOf(name)} is still there: ${JSON.stringify(object)}`);
  });
}

export function untilCondition(
  client: Client,
  resource: Resource<KubeObject & { status?: { conditions?: Condition[] } }>,
  name: ObjectName,
  type: string,
  wanted: { status?: 'True' | 'False'; reason?: string; message?: RegExp } = { status: 'True' },
  seconds = 90,
): Promise<Condition> {
  return eventually(async () => {
    const object = await read(client, resource, name);
    const found = object.status?.conditions?.find((condition) => condition.type === type);
    const { status = found?.status, reason = found?.reason, message = /^/ } = wanted;
    if (found && status === found.status && reason === found.reason && message.test(found.message ?? '')) return found;
    const lines = object.status?.conditions?.map((one) => `${one.type}=${one.status} ${one.reason} ${one.message}`);
    throw new Error(
      `expected ${type} to be ${Object.values(wanted).join(' ')} in ${keyOf(name)}:\n${lines?.join('\n')}`,
    );
  }, seconds);
}

/** Applies the default template, makes its namespace if need be, and does not wait. */
export async function applyCluster(host: Host, options: TenantOptions): Promise<Manifest[]> {
  const { server, client } = host;
  const { namespace, name, workers = 0 } = options;
  const objects = await render(server, readFileSync(join(ROOT, 'templates/cluster-template.yaml'), 'utf8'), {
    CLUSTER_NAME: name,
    NAMESPACE: namespace,
    KUBERNETES_VERSION: 'v1.34.3',
    CONTROL_PLANE_MACHINE_COUNT: '1',
    WORKER_MACHINE_COUNT: String(workers),
  });
  for (const object of objects) {
    object.metadata.namespace = namespace;
    if (object.kind === 'NestedControlPlane') object.spec = { ...object.spec, ...options.controlPlane };
    if (object.kind === 'NestedCluster') object.spec = { ...object.spec, ...options.infrastructure };
  }
  options.edit?.(objects);
  if (!(await client.get(NAMESPACES, { name: namespace })))
    await client.create(NAMESPACES, { metadata: { name: namespace } });
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
  await host.kubectl(['apply', '--validate=false', '--filename=-'], { input });
  return objects;
}

/** Connects with the Cluster's present kubeconfig. The caller closes the client. */
export async function connectTenant({ server, client, network }: Host, cluster: ClusterName): Promise<Tenant> {
  const { namespace, name } = cluster;
  const url = apiServerUrl(name, namespace);
  const secret = await read(client, SECRETS, { namespace, name: secretName(name, 'kubeconfig') });
  const kubeconfig = join(server.folder, `${secret.metadata.uid}-${secret.metadata.resourceVersion}.kubeconfig`);
  writeFileSync(kubeconfig, secretText(secret, 'value').replaceAll(url, await network.localUrl(url)), { mode: 0o600 });
  const id = tenantId(namespace, name);
  const workloadNamespace = (await client.get(NESTED_CLUSTERS, cluster))?.status?.workloadNamespace ?? id;
  return {
    namespace,
    name,
    id,
    workloadNamespace,
    kubeconfig,
    client: new Client(new Http2Transport(loadEndpoint(kubeconfig)), 'test'),
    kubectl: (args, options) => run(join(server.tools, 'kubectl'), [`--kubeconfig=${kubeconfig}`, ...args], options),
    onHost: (object) => ({ namespace: workloadNamespace, name: hostName(object) }),
  };
}

export async function untilAvailable({ client }: Host, cluster: ClusterName): Promise<void> {
  await untilCondition(client, NESTED_CONTROL_PLANES, cluster, 'Available');
  await untilCondition(client, NESTED_CLUSTERS, cluster, 'Ready');
  await untilCondition(client, CLUSTERS, cluster, 'Available');
}

/** Until it takes pods and Services. */
export async function untilUsable({ client }: Tenant): Promise<void> {
  await eventually(() => read(client, SERVICE_ACCOUNTS, { namespace: 'default', name: 'default' }));
  await eventually(() => read(client, SERVICES, { namespace: 'kube-system', name: 'kube-dns' }));
}
