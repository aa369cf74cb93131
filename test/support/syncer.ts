import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import type { KubeObject, Resource } from '../../src/kube/objects.js';
import { hostName } from '../../src/syncer/naming.js';
import { eventually } from './eventually.js';
import { deployed, host, podsOfDeployment, read, SYNCER } from './host.js';
import { site } from './site.js';
import type { ClusterName } from './tenant.js';

const syncer = () => site.syncer ?? deployed(SYNCER);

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

export const syncerPods = () => podsOfDeployment(SYNCER);
export const scaleSyncer = (replicas: number) => syncer().scale(replicas);
export const syncerMetrics = () => syncer().metrics();

export async function withoutSyncer<Value>(work: () => Promise<Value>): Promise<Value> {
  await scaleSyncer(0);
  try {
    return await work();
  } finally {
    await scaleSyncer(1);
  }
}

/** The errors that the running syncer has logged about one tenant. */
export async function syncerErrors({ namespace, name }: ClusterName): Promise<object[]> {
  const lines = (await syncer().logs()).trim().split('\n');
  const entries = lines.map((line) => JSON.parse(line) as { level: string; cluster?: string });
  return entries.filter(({ level, cluster }) => level === 'error' && cluster === `${namespace}/${name}`);
}
