import { NESTED_CLUSTER_POOLS, type NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { isNotFound } from '../../kube/errors.js';
import type { Host } from '../host/host.js';
import { requireProvider } from '../host/installation.js';

/** For a request about pools, which fails with a bare 404 on a host that does not have the kind. */
export async function onPools<Value>({ client, context }: Host, request: Promise<Value>): Promise<Value> {
  try {
    return await request;
  } catch (error) {
    if (!isNotFound(error)) throw error;
    await requireProvider(client, context);
    throw new Error(`the provider in context "${context}" has no pools: upgrade it`);
  }
}

export async function findPool(host: Host, name: string): Promise<NestedClusterPool> {
  const { client, namespace } = host;
  const pool = await onPools(host, client.get(NESTED_CLUSTER_POOLS, { namespace, name }));
  if (!pool) throw new Error(`there is no pool "${name}" in namespace "${namespace}": see capn pool list`);
  return pool;
}
