import { CLUSTERS } from '../../api/cluster-api.js';
import { NESTED_CLUSTER_POOLS, type NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { newMember } from '../../controllers/pool/template.js';
import type { Client } from '../../kube/client.js';
import { ifAllowed, messageOf } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import type { WaitFlags } from '../arguments.js';
import { fallbackVersion, requireReadyHost } from '../create/create.js';
import type { Manifest } from '../create/template.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { findCore } from '../host/installation.js';
import { shellWord } from '../output.js';
import { awaitFull } from './change.js';
import { awaitClass, ensureClass } from './cluster-class.js';
import { onPools } from './find.js';
import { type PoolFlags, poolManifests } from './manifests.js';

/** Changing Cluster API is its administrator's decision, since it restarts the controllers of every Cluster. */
async function topologyAdvice(client: Client): Promise<string> {
  const core = await ifAllowed(findCore(client));
  const args = core?.spec?.template.spec?.containers[0]?.args ?? [];
  const index = args.findIndex((one) => one.startsWith('--feature-gates='));
  const gates = args[index]?.replace(/^--feature-gates=/, '').split(',') ?? [];
  const value = `--feature-gates=${[...gates.filter((one) => one && !one.startsWith('ClusterTopology=')), 'ClusterTopology=true'].join(',')}`;
  const patch = [
    {
      op: index < 0 ? 'add' : 'replace',
      path: `/spec/template/spec/containers/0/args/${index < 0 ? '-' : index}`,
      value,
    },
  ];
  const step = core
    ? `kubectl -n ${core.metadata.namespace} patch deployment ${core.metadata.name} --type=json -p ${shellWord(JSON.stringify(patch))}`
    : "Set ClusterTopology=true in --feature-gates of Cluster API's Deployment";
  return [
    "a pool needs a ClusterClass, and the host's Cluster API has those turned off. Nothing was created.",
    "The host's administrator can turn them on. That restarts Cluster API's own pod, and no tenant:",
    `  ${step}`,
    'To keep them on, set CLUSTER_TOPOLOGY=true for every clusterctl upgrade.',
  ].join('\n');
}

const isTopologyOff = (error: unknown): boolean => messageOf(error).includes('ClusterTopology feature flag');

async function preflight(
  host: Host,
  pool: NestedClusterPool,
  clusterClass: readonly Manifest[],
  timeoutSeconds: number,
): Promise<void> {
  const { client, namespace } = host;
  const { classRef, variables } = pool.spec.template.spec.topology;
  const existing = await onPools(host, client.get(NESTED_CLUSTER_POOLS, pool.metadata));
  if (existing) {
    const state = isDeleting(existing) ? 'is still being deleted' : 'already exists';
    throw new Error(`pool "${pool.metadata.name}" ${state} in namespace "${namespace}": choose another name`);
  }
  await client.create(NESTED_CLUSTER_POOLS, pool, { dryRun: true });
  const storageClass = variables?.find(({ name }) => name === 'storageClass')?.value;
  // Another class may choose its storage itself.
  await requireReadyHost(
    client,
    clusterClass.length > 0 && { className: typeof storageClass === 'string' ? storageClass : undefined },
  );
  try {
    await ensureClass(host, classRef.name, clusterClass);
    // Also before the wait, which would never end on a host that has classes turned off.
    await client.create(CLUSTERS, newMember(pool), { dryRun: true });
    await awaitClass(host, classRef.name, timeoutSeconds);
    await client.create(CLUSTERS, newMember(pool), { dryRun: true });
  } catch (error) {
    throw isTopologyOff(error) ? new Error(await topologyAdvice(client)) : error;
  }
}

export async function createPool(host: Host, name: string, flags: PoolFlags & WaitFlags): Promise<void> {
  const { client, namespace } = host;
  const { pool, clusterClass } = poolManifests({ namespace, name }, flags, await fallbackVersion(host));
  await preflight(host, pool, clusterClass, flags.timeout);
  const created = await client.create(NESTED_CLUSTER_POOLS, pool);
  const { version } = pool.spec.template.spec.topology;
  process.stdout.write(`Created pool ${name} in namespace ${namespace}, with Kubernetes ${version}\n`);
  if (!flags.wait) return;
  await awaitFull(host, created, flags.timeout);
  process.stdout.write(`${name} is ready. Try: capn claim ${name}${asFlags(host.flags)} -- kubectl get pods -A\n`);
}
