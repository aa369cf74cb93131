import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINE_DEPLOYMENTS, MACHINES } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { NAMESPACES } from '../../src/kube/resources.js';
import { capn } from '../support/capn.js';
import { leaveMark } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { kubectl } from '../support/shell.js';
import { ADD_ON, putToSleep, setAddOn, sleepState, wakes } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import {
  asList,
  createTenant,
  listOf,
  patchControlPlane,
  podsOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../support/tenant.js';

const newNamespace = useLab('sleep');
let tenant: Tenant;

const here = (...args: string[]) => capn(['-n', tenant.namespace, ...args]);
const machines = async () =>
  (await listOf(MACHINES, tenant)).map(({ metadata }) => `${metadata.uid} ${metadata.deletionTimestamp}`);
const untilState = (state: string, seconds = 180) =>
  eventually(async () => expect(await sleepState(tenant)).toBe(state), seconds);

async function restart(namespace: string, deployment: string): Promise<void> {
  await kubectl(['-n', namespace, 'rollout', 'restart', `deployment/${deployment}`]);
  await kubectl(['-n', namespace, 'rollout', 'status', `deployment/${deployment}`]);
}

beforeAll(async () => {
  const namespace = await newNamespace();
  await setAddOn(namespace, 'red');
  tenant = await createTenant({
    namespace,
    name: 'demo',
    workers: 1,
    controlPlane: { sleep: { afterIdleSeconds: 90 } },
  });
  await leaveMark(tenant);
});

test('use keeps it awake, and without use it falls asleep though core and its own controllers go on', async () => {
  for (let round = 0; round < 6; round++) {
    await tenant.kubectl(['get', 'nodes']);
    await sleep(20_000);
    expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Awake', []]);
  }
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Asleep');
  expect(await podsOf(tenant)).toEqual([]);
});

test('new pods of core and the syncer do not wake it, no Machine is judged, and an add-on still arrives', async () => {
  const before = await machines();
  // Any run of this check would replace the Machine.
  const checks = { unhealthyNodeConditions: [{ type: 'MemoryPressure', status: 'False', timeoutSeconds: 1 }] };
  const check = {
    apiVersion: 'cluster.x-k8s.io/v1beta2',
    kind: 'MachineHealthCheck',
    metadata: { namespace: tenant.namespace, name: 'strict' },
    spec: {
      clusterName: tenant.name,
      selector: { matchLabels: { 'cluster.x-k8s.io/cluster-name': tenant.name } },
      checks,
    },
  };
  await kubectl(['apply', '-f', '-'], { input: asList([check]) });
  await Promise.all([restart('capi-system', 'capi-controller-manager'), restart('capn-system', 'capn-syncer')]);
  // Longer than core takes to give a connection up.
  await sleep(75_000);
  await untilCondition(CLUSTERS, tenant, 'RemoteConnectionProbe');
  expect([await sleepState(tenant), await wakes(tenant), await machines()]).toEqual(['Asleep', [], before]);
  await kubectl(['-n', tenant.namespace, 'delete', 'machinehealthcheck', 'strict']);

  await setAddOn(tenant.namespace, 'blue');
  await untilState('Awake');
  await eventually(
    async () => expect((await read(NAMESPACES, ADD_ON, tenant.client)).metadata.labels?.colour).toBe('blue'),
    120,
  );
  await patchControlPlane(tenant, { sleep: { afterIdleSeconds: 3600 } });
  await untilAvailable(tenant);
  expect(await machines()).toEqual(before);
});

test.each<[string, () => Promise<unknown>]>([
  ['capn wake', () => here('wake', 'demo')],
  ['capn connect', () => here('connect', 'demo', '--', 'kubectl', 'get', 'configmap', 'mark')],
  ['a change of its spec', () => patchControlPlane(tenant, { apiServer: { certSANs: ['demo.test'] } })],
  [
    'a new Machine',
    async () => {
      const [workers] = await listOf(MACHINE_DEPLOYMENTS, tenant);
      await host.patch(MACHINE_DEPLOYMENTS, workers?.metadata ?? tenant, { spec: { replicas: 2 } });
      await untilMachines(tenant, 2);
    },
  ],
])('%s wakes it', async (_what, act) => {
  await putToSleep(tenant);
  await act();
  await untilState('Awake');
  await untilAvailable(tenant);
});
