import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import type { KubeObject, Resource } from '../../src/kube/objects.js';
import { DEPLOYMENTS, PODS } from '../../src/kube/resources.js';
import { hostName } from '../../src/syncer/naming.js';
import { eventually } from './eventually.js';
import { host, isReady, read } from './host.js';
import { kubectl } from './shell.js';
import type { ClusterName } from './tenant.js';

const SYNCER = { namespace: 'capn-system', name: 'capn-syncer' } as const;

export async function workloadNamespace(cluster: ClusterName): Promise<string> {
  const namespace = (await read(NESTED_CLUSTERS, cluster)).status?.workloadNamespace;
  if (!namespace) throw new Error(`${cluster.name} has no workload namespace`);
  return namespace;
}

/** The host's object for one of a tenant's, if there is one. */
export async function onHost<T extends KubeObject>(
  cluster: ClusterName,
  resource: Resource<T>,
  { metadata }: KubeObject,
) {
  return host.get(resource, { namespace: await workloadNamespace(cluster), name: hostName(metadata) });
}

export function untilOnHost<T extends KubeObject>(
  cluster: ClusterName,
  resource: Resource<T>,
  { metadata }: KubeObject,
) {
  return eventually(async () =>
    read(resource, { namespace: await workloadNamespace(cluster), name: hostName(metadata) }),
  );
}

export async function patchCluster(cluster: ClusterName, spec: object): Promise<void> {
  await host.patch(NESTED_CLUSTERS, cluster, { spec });
}

export const syncerPods = () => host.list(PODS, { ...SYNCER, labelSelector: `app.kubernetes.io/name=${SYNCER.name}` });

export async function scaleSyncer(replicas: number): Promise<void> {
  await host.patch(DEPLOYMENTS, SYNCER, { spec: { replicas } });
  await eventually(async () => {
    const pods = await syncerPods();
    if (pods.length !== replicas || !pods.every(isReady))
      throw new Error(`the syncer is not at ${replicas} ready pods`);
  }, 120);
}

export async function withoutSyncer<Value>(work: () => Promise<Value>): Promise<Value> {
  await scaleSyncer(0);
  try {
    return await work();
  } finally {
    await scaleSyncer(1);
  }
}

export async function syncerMetrics(): Promise<string> {
  const pod = (await syncerPods()).find(isReady);
  return host.text(`/api/v1/namespaces/${SYNCER.namespace}/pods/${pod?.metadata.name}:8080/proxy/metrics`);
}

/** The errors that the running syncer has logged about one tenant. */
export async function syncerErrors({ namespace, name }: ClusterName): Promise<object[]> {
  const lines = (await kubectl(['logs', '-n', SYNCER.namespace, `deployment/${SYNCER.name}`, '--tail=-1']))
    .trim()
    .split('\n');
  const entries = lines.map((line) => JSON.parse(line) as { level: string; cluster?: string });
  return entries.filter(({ level, cluster }) => level === 'error' && cluster === `${namespace}/${name}`);
}
