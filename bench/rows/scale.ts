import { CLUSTERS, type ContractReference } from '../../src/api/cluster-api.js';
import { ConditionType, Progress } from '../../src/api/conditions.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { inputsOf } from '../../src/controllers/control-plane/sleep/plan.js';
import type { Client } from '../../src/kube/client.js';
import { conditionHolds, findCondition } from '../../src/kube/conditions.js';
import { groupOf, type Resource } from '../../src/kube/objects.js';
import { inNamespace, inParallel, numbered, stopwatch, until } from '../lab.js';
import type { Figure, Row } from '../row.js';
import { VERSION } from '../tenant.js';
import { MANAGER, memoryOf, metricOf, podsOf, restart, SYNCER, settle } from '../usage.js';

const NAMES = numbered('tenant', 500);
const FIRST = 100;

/**
 * Starting 500 control planes only to stop them would take hours. So each is given pods that no node takes, and once
 * the manager has made its parts, the status of one that has fallen asleep.
 */
async function simulate(host: Client, namespace: string, name: string): Promise<void> {
  const metadata = { namespace, name };
  const to = ({ apiVersion, kind }: Resource): ContractReference => ({ apiGroup: groupOf(apiVersion), kind, name });
  const spec = { version: VERSION, placement: { nodeSelector: { 'example.com/bench': 'nowhere' } } };
  await host.create(NESTED_CLUSTERS, { metadata, spec: {} });
  const controlPlane = await host.create(NESTED_CONTROL_PLANES, { metadata, spec });
  await host.create(CLUSTERS, {
    metadata,
    spec: { controlPlaneRef: to(NESTED_CONTROL_PLANES), infrastructureRef: to(NESTED_CLUSTERS) },
  });
  const status = {
    initialization: { controlPlaneInitialized: true },
    sleep: { state: 'Asleep', since: new Date().toISOString(), inputs: inputsOf(controlPlane) },
  };
  const isAsleep = async (): Promise<boolean> => {
    const live = await host.get(NESTED_CONTROL_PLANES, metadata);
    // A status that the manager writes at the same moment replaces this one.
    if (conditionHolds(live, ConditionType.CertificatesReady) && !live?.status?.sleep)
      await host.patch(NESTED_CONTROL_PLANES, metadata, { status }, { subresource: 'status' });
    return (
      conditionHolds(live, ConditionType.Asleep) &&
      findCondition(await host.get(NESTED_CLUSTERS, metadata), ConditionType.Ready)?.reason === Progress.Asleep
    );
  };
  await until(`${name} to be asleep`, isAsleep, 1000);
}

async function managerMetric(host: Client, series: RegExp): Promise<number> {
  return metricOf(host, (await podsOf(host, MANAGER))[0], series);
}

async function timeRestart(host: Client): Promise<number> {
  await restart(MANAGER);
  const elapsed = stopwatch();
  const isThrough = async (): Promise<boolean> =>
    (await managerMetric(host, /^capn_reconciles_total.*"NestedCluster"/)) >= NAMES.length &&
    (await managerMetric(host, /^capn_queue_depth/)) === 0;
  await until('the manager to have looked at every Cluster', isThrough, 1000);
  return elapsed();
}

export const measure: Row = async ({ host }) => {
  await Promise.all([restart(MANAGER), restart(SYNCER)]);
  return inNamespace(host, async (namespace): Promise<Figure[]> => {
    const add = (names: string[]): Promise<void> => inParallel(names, 10, (name) => simulate(host, namespace, name));
    const memory = async (): Promise<Record<'manager' | 'syncer', number[]>> => {
      await settle();
      return { manager: [await memoryOf(host, MANAGER)], syncer: [await memoryOf(host, SYNCER)] };
    };
    await add(NAMES.slice(0, FIRST));
    const few = await memory();
    console.error(`${FIRST} Clusters are asleep, and the manager has ${few.manager[0]?.toFixed(0)} MiB`);
    await add(NAMES.slice(FIRST));
    const all = await memory();
    const seconds = await timeRestart(host);
    const writes = await managerMetric(host, /^capn_api_requests_total.*"(POST|PATCH|DELETE)"/);
    return [
      { what: 'The manager with 100 Clusters', unit: 'MiB', samples: few.manager, goal: { amount: 100 } },
      { what: 'The manager with 500', unit: 'MiB', samples: all.manager },
      { what: 'The syncer with 100, asleep', unit: 'MiB', samples: few.syncer },
      { what: 'The syncer with 500, asleep', unit: 'MiB', samples: all.syncer },
      { what: 'A new manager until it has reconciled all 500', unit: 's', samples: [seconds] },
      { what: 'Its writes meanwhile, less those of its Lease', unit: '', samples: [writes], goal: { amount: 0 } },
    ];
  });
};
