import { NESTED_CLUSTER_POOLS, type NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { findCondition } from '../../kube/conditions.js';
import type { WaitFlags } from '../arguments.js';
import { conditionCheck } from '../checks/advice.js';
import { processChecks } from '../checks/processes.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { counted, terminalOf } from '../output.js';
import { awaitGone } from '../waiting/condition.js';
import { awaitPhases, TerminalError } from '../waiting/phases.js';
import { findPool, onPools } from './find.js';

export async function awaitFull(host: Host, written: NestedClusterPool, timeoutSeconds: number): Promise<void> {
  const { client } = host;
  const { name, uid, generation = 0 } = written.metadata;
  let latest = written;
  await awaitPhases({
    observe: async () => {
      const live = await client.get(NESTED_CLUSTER_POOLS, written.metadata);
      if (!live || live.metadata.uid !== uid) throw new TerminalError(`pool ${name} was deleted`);
      latest = live;
      const { status, message, observedGeneration = 0 } = findCondition(live, 'Ready') ?? {};
      const done = status === 'True' && observedGeneration >= generation;
      return [
        { name: `${counted(live.spec.size, 'member')} ready`, done, detail: message, progress: live.status?.ready },
      ];
    },
    diagnose: async () => [
      conditionCheck('Pool', findCondition(latest, 'Ready'), ''),
      ...(await processChecks(client)),
    ],
    terminal: terminalOf(process.stdout),
    timeoutSeconds,
    afterFailure: `The pool stays, and fills by itself once this is fixed. To remove it: capn pool delete ${name}${asFlags(host.flags)}`,
  });
}

export async function scalePool(host: Host, name: string, flags: WaitFlags & { size: number }): Promise<void> {
  const { metadata } = await findPool(host, name);
  const scale = { spec: { replicas: flags.size } };
  await host.client.patch(NESTED_CLUSTER_POOLS, metadata, scale, { subresource: 'scale' });
  process.stdout.write(`Scaled pool ${name} to ${flags.size}\n`);
  if (flags.wait) await awaitFull(host, await findPool(host, name), flags.timeout);
}

export async function deletePool(
  host: Host,
  name: string,
  flags: WaitFlags & { ignoreNotFound?: boolean },
): Promise<void> {
  const { client, namespace } = host;
  const pool = flags.ignoreNotFound
    ? await onPools(host, client.get(NESTED_CLUSTER_POOLS, { namespace, name }))
    : await findPool(host, name);
  if (!pool) return;
  await client.delete(NESTED_CLUSTER_POOLS, pool);
  const claimed = pool.status?.claimed ? `, and keeping its ${counted(pool.status.claimed, 'claimed cluster')}` : '';
  process.stdout.write(`Deleting pool ${name} in namespace ${namespace}${claimed}\n`);
  if (flags.wait) await awaitGone(host, NESTED_CLUSTER_POOLS, pool, flags.timeout);
}
