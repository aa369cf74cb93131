import { readFile } from 'node:fs/promises';
import { MANAGER_NAME } from '../../src/api/names.js';
import type { Client } from '../../src/kube/client.js';
import { stopwatch, until } from '../lab.js';
import type { Row } from '../row.js';
import { withSleepingClusters } from '../simulated.js';
import { MANAGER, memoryOf, metricOf, podsOf, restart, SYNCER, settle } from '../usage.js';

const COUNT = 500;

interface Write {
  readonly user: { readonly username: string };
  readonly objectRef?: { readonly resource: string };
  readonly requestReceivedTimestamp: string;
}

async function managerWritesSince(start: Date): Promise<number> {
  const lines = (await readFile(process.env.CAPN_LAB_AUDIT_LOG ?? '', 'utf8')).split('\n').slice(0, -1);
  const writes = lines
    .map((line) => JSON.parse(line) as Write)
    .filter((write) => write.user.username.endsWith(MANAGER_NAME) && new Date(write.requestReceivedTimestamp) >= start);
  if (writes.length === 0) throw new Error("the audit log does not even have the manager's Lease");
  return writes.filter(({ objectRef }) => objectRef?.resource !== 'leases').length;
}

async function timeRestart(host: Client): Promise<number> {
  const elapsed = stopwatch();
  await restart(MANAGER);
  const [pod] = await podsOf(host, MANAGER);
  const isThrough = async (): Promise<boolean> =>
    (await metricOf(host, pod, /^capn_reconciles_total.*"NestedCluster"/)) >= COUNT &&
    (await metricOf(host, pod, /^capn_reconciles_total.*"NestedControlPlane"/)) >= COUNT &&
    (await metricOf(host, pod, /^capn_queue_depth/)) === 0;
  await until('the manager to have looked at every Cluster', isThrough, 1000);
  return elapsed();
}

export const measure: Row = async ({ host }) => {
  await Promise.all([restart(MANAGER), restart(SYNCER)]);
  return withSleepingClusters(host, COUNT, async () => {
    await settle();
    const [manager, syncer] = [await memoryOf(host, MANAGER), await memoryOf(host, SYNCER)];
    const start = new Date();
    const seconds = await timeRestart(host);
    const writes = await managerWritesSince(start);
    return [
      { what: 'The manager with 500 sleeping Clusters', unit: 'MiB', samples: [manager] },
      { what: 'The syncer with them', unit: 'MiB', samples: [syncer] },
      { what: "From deleting the manager's pod until all are reconciled", unit: 's', samples: [seconds] },
      { what: 'Its writes meanwhile, less its Lease', unit: '', samples: [writes], goal: { amount: 0 } },
    ];
  });
};
