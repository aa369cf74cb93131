import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { NODES, PODS } from '../../src/kube/resources.js';
import { hasMark, leaveMark, podLives } from '../support/checks.js';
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
import { BUILD_MILLISECONDS, expectRunsPod } from '../support/versions.js';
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

describe('from the version of the host', () => {
  const first = { namespace: 'default', name: 'first' };
  let tenant: Tenant;
  let uid: string | undefined;

  beforeAll(async () => {
    tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', version: NEW });
    await leaveMark(tenant);
    await expectRunsPod(tenant, first.name);
    uid = (await read(PODS, first, tenant.client)).metadata.uid;
  });

  // Each goes on from the one before.
  test.each(['v1.35.12', 'v1.36.8', 'v1.37.3'])(
    'a tenant upgrades to %s with no failed request, and keeps its data and its pods',
    async (version) => {
      await lab(['load', version]);
      const [etcd] = await podsOf(tenant, 'etcd');
      await withoutOutage(tenant, async () => {
        await patchControlPlane(tenant, { version });
        await eventually(
          async () => expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.version).toBe(version),
          300,
        );
        await untilSettled(tenant);
      });
      // The old pod answers an open connection until it has shut down.
      await eventually(async () => expect(JSON.parse(await tenant.client.text('/version')).gitVersion).toBe(version));
      expect(await podsOf(tenant, 'etcd')).toMatchObject([{ metadata: { uid: etcd?.metadata.uid } }]);
      expect(await hasMark(tenant)).toBe(true);
      expect(await read(PODS, first, tenant.client)).toMatchObject({
        metadata: { uid },
        status: { containerStatuses: [{ ready: true, restartCount: 0 }] },
      });
      await expectRunsPod(tenant, version.replaceAll('.', '-'));
    },
    BUILD_MILLISECONDS,
  );
});
