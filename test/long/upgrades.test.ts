import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { NODES } from '../../src/kube/resources.js';
import { podLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { kubectl, lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  connectTenant,
  createTenant,
  deleteCluster,
  generateFlavor,
  patchControlPlane,
  podsOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilMachines,
  untilSettled,
} from '../support/tenant.js';
import { underWrites, withoutOutage } from '../support/writer.js';

const newNamespace = useLab('upgrades');
const [OLD, NEW] = ['v1.33.4', 'v1.34.3'];

beforeAll(() => lab(['load', OLD]));

const untilWorkers = ({ client }: Tenant) =>
  eventually(
    async () => expect(await client.list(NODES)).toMatchObject([{ status: { nodeInfo: { kubeletVersion: NEW } } }]),
    300,
  );

test('one replica upgrades with no failed request, after a mistyped version, and restarts on request', async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', version: OLD, workers: 1 });
  const [etcd] = await podsOf(tenant, 'etcd');
  await withoutOutage(tenant, async () => {
    await patchControlPlane(tenant, { version: 'v1.34.99' });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'APIServerReady', { reason: 'ImagePullFailed' });
    await patchControlPlane(tenant, { version: OLD });
    await untilSettled(tenant);
    await runbook('how-to/upgrades', 'Kubernetes', tenant.namespace);
    await untilSettled(tenant);
    await untilWorkers(tenant);
  });
  expect(JSON.parse(await tenant.client.text('/version')).gitVersion).toBe(NEW);
  expect(await podsOf(tenant, 'etcd')).toMatchObject([{ metadata: { uid: etcd?.metadata.uid } }]);
  await expect(patchControlPlane(tenant, { version: OLD })).rejects.toThrow(/cannot go back/);

  const before = await podLives(tenant);
  await underWrites(tenant, async () => {
    await runbook('how-to/upgrades', 'Restarting', tenant.namespace);
    await eventually(
      async () => expect((await podLives(tenant)).filter((pod) => before.includes(pod))).toEqual([]),
      300,
    );
    await untilSettled(tenant);
  });
  await deleteCluster(tenant);
});

test('a Cluster of the class upgrades by its topology, and shows the lowest version while a replica is held back', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const inNamespace = (...args: string[]) => kubectl(['-n', cluster.namespace, ...args]);
  await kubectl(['apply', '-f', '-'], {
    input: await generateFlavor(cluster, 'topology', OLD, '--control-plane-machine-count=2'),
  });
  await untilAvailable(cluster);
  await untilMachines(cluster, 1);
  await untilSettled(cluster);
  const tenant = await connectTenant(cluster);
  const status = async () => (await read(NESTED_CONTROL_PLANES, cluster)).status;
  await withoutOutage(tenant, async () => {
    // A rollout waits this long after each new pod.
    await inNamespace('patch', 'deployment', 'demo-apiserver', '-p', '{"spec":{"minReadySeconds":500}}');
    await host.patch(CLUSTERS, cluster, { spec: { topology: { version: NEW } } });
    await eventually(
      async () =>
        expect(await status()).toMatchObject({ version: OLD, versions: [{ version: OLD }, { version: NEW }] }),
      180,
    );
    expect(await tenant.client.list(NODES)).toMatchObject([{ status: { nodeInfo: { kubeletVersion: OLD } } }]);
    await inNamespace('patch', 'deployment', 'demo-apiserver', '-p', '{"spec":{"minReadySeconds":0}}');
    await untilWorkers(tenant);
    await untilSettled(cluster);
  });
  expect(await status()).toMatchObject({ version: NEW, versions: [{ version: NEW, replicas: 2 }] });
  await deleteCluster(cluster);
});
