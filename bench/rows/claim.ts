import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { NESTED_CLUSTER_CLAIMS } from '../../src/api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from '../../src/api/nested-cluster-pool.js';
import { poolManifests } from '../../src/cli/pool/manifests.js';
import { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { isConditionTrue } from '../../src/kube/conditions.js';
import { CONFIG_MAPS, PODS } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { ADD_ON, FIRST_POD } from '../first-use.js';
import { timeFloor } from '../floor.js';
import { apply, inNamespace, stopwatch, until } from '../lab.js';
import type { Row } from '../row.js';
import { tenantEndpoint, VERSION } from '../tenant.js';

const POOL = 'pool';
const POLL_MILLISECONDS = 20;
/** A member that has just started is still busy, and one in a real pool has usually waited. */
const SETTLE_MILLISECONDS = 10_000;

async function untilFull(host: Client, namespace: string): Promise<void> {
  const isFull = async (): Promise<boolean> => {
    const { status } = (await host.get(NESTED_CLUSTER_POOLS, { namespace, name: POOL })) ?? {};
    return (
      status?.ready === 1 &&
      status.claimed === 0 &&
      (await host.list(NESTED_CLUSTER_CLAIMS, { namespace })).length === 0
    );
  };
  await until('the pool to be full', isFull, 500);
  await sleep(SETTLE_MILLISECONDS);
}

async function timeClaim(host: Client, namespace: string): Promise<{ write: number; pod: number }> {
  const metadata = { namespace, name: 'job' };
  const elapsed = stopwatch();
  const claim = await host.create(NESTED_CLUSTER_CLAIMS, { metadata, spec: { poolName: POOL, user: 'bench' } });
  const clusterName = async (): Promise<string | undefined> => {
    const live = await host.get(NESTED_CLUSTER_CLAIMS, metadata);
    return isConditionTrue(live, 'Ready') ? live?.spec.clusterName : undefined;
  };
  const endpoint = await tenantEndpoint(host, namespace, await until('the claim', clusterName, POLL_MILLISECONDS));
  const tenant = new Client(new Http2Transport(endpoint), 'bench');
  await tenant.create(CONFIG_MAPS, { metadata: { namespace: 'default', name: 'first' } });
  const write = elapsed();
  await tenant.create(PODS, FIRST_POD);
  await until('the first pod', async () => isConditionTrue(await tenant.get(PODS, FIRST_POD.metadata), 'Ready'), 50);
  const pod = elapsed();
  if (!(await tenant.get(CONFIG_MAPS, { namespace: 'default', name: 'add-on' })))
    throw new Error('the add-on is missing');
  tenant.close();
  await host.delete(NESTED_CLUSTER_CLAIMS, claim);
  return { write, pod };
}

async function timeCommand(namespace: string): Promise<number> {
  const elapsed = stopwatch();
  const words = ['claim', POOL, '-n', namespace, '--', 'kubectl', 'create', 'configmap', 'first'];
  await promisify(execFile)(process.execPath, ['dist/capn.js', ...words]);
  return elapsed();
}

export const measure: Row = async ({ host, rounds }) => {
  await promisify(execFile)('npm', ['run', '--silent', 'build']);
  const baseline: number[] = [];
  const claims: { write: number; pod: number }[] = [];
  const commands: number[] = [];
  for (let round = 0; round < rounds; round++) {
    // With no pool beside it, which would slow the baseline and flatter the ratio.
    baseline.push(await inNamespace(host, (namespace) => timeFloor(host, namespace)));
    await inNamespace(host, async (namespace) => {
      const { pool, clusterClass } = poolManifests({ namespace, name: POOL }, { size: 1 }, VERSION);
      apply(namespace, ADD_ON);
      apply(namespace, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...clusterClass, pool] }));
      await untilFull(host, namespace);
      claims.push(await timeClaim(host, namespace));
      await untilFull(host, namespace);
      commands.push(await timeCommand(namespace));
    });
  }
  return [
    {
      what: 'Creating a claim until a first write succeeds',
      unit: 's',
      samples: claims.map(({ write }) => write),
      baseline,
      goal: { ratio: 0.15 },
    },
    {
      what: 'The same until a first pod is Ready',
      unit: 's',
      samples: claims.map(({ pod }) => pod),
      baseline,
      goal: { ratio: 0.5 },
    },
    { what: 'All of capn claim with kubectl making one write', unit: 's', samples: commands, baseline },
  ];
};
