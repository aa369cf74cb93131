import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { CLAIMS, DISRUPTION_BUDGETS, NODES, PODS } from '../../../src/kube/resources.js';
import { capn } from '../../support/capn.js';
import { expectNoErrorLogged, expectNothingLeft, expectWorking, hasMark, leaveMark } from '../../support/checks.js';
import { claimOf, loseClaim, memberOf, membersOf, untilMembers, wipeVolume } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read } from '../../support/host.js';
import { offerToClusterctl } from '../../support/in-process/clusterctl.js';
import { bindVolumesLate, hostNode } from '../../support/in-process/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import {
  connectTenant,
  createTenant,
  deleteCluster,
  generateFlavor,
  listOf,
  patchControlPlane,
  podsOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilSettled,
} from '../../support/tenant.js';
import { claimSpec } from '../../support/workloads/manifests.js';
import { expectKept, underWrites, withoutOutage } from '../../support/writer.js';

const provider = useProvider();
let tenant: Tenant;

beforeAll(async () => {
  provider.host.kubelet.stopsGracefully = true;
  await Promise.all([bindVolumesLate(provider.host), host.create(NODES, hostNode(3))]);
  tenant = await createTenant({ namespace: await createNamespace('members'), name: 'demo' });
});

const claimUid = async (ordinal: number) => (await host.get(CLAIMS, claimOf(tenant, ordinal)))?.metadata.uid;
const evict = (ordinal: number) =>
  kubectl(['create', '--raw', `/api/v1/namespaces/${tenant.namespace}/pods/demo-etcd-${ordinal}/eviction`, '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: memberOf(tenant, ordinal) }),
  });

/** Resolves when the next pod exists, ready or not. */
async function replaceEtcdPod({ namespace, name }: Tenant): Promise<void> {
  const pod = await read(PODS, { namespace, name: `${name}-etcd-0` });
  await host.delete(PODS, pod);
  await eventually(async () => expect((await read(PODS, pod.metadata)).metadata.uid).not.toBe(pod.metadata.uid));
}

// Each test goes on from the one before.
test('one member becomes three, on three nodes, and the first does not restart', async () => {
  const first = await read(PODS, memberOf(tenant));
  await withoutOutage(tenant, async () => {
    await runbook('how-to/availability', 'More replicas', tenant.namespace);
    await untilMembers(tenant, 3);
  });
  const pods = await podsOf(tenant, 'etcd');
  expect(pods[0]).toMatchObject({
    metadata: { uid: first.metadata.uid },
    status: { containerStatuses: [{ restartCount: 0 }] },
  });
  expect(new Set(pods.map(({ spec }) => spec?.nodeName)).size).toBe(3);
  expect(await podsOf(tenant, 'apiserver')).toHaveLength(2);
});

test('a drain may take one member and not a second', async () => {
  await eventually(async () =>
    expect(await listOf(DISRUPTION_BUDGETS, tenant)).toMatchObject([
      { status: { disruptionsAllowed: 1 } },
      { status: { disruptionsAllowed: 1 } },
    ]),
  );
  await underWrites(tenant, async () => {
    await evict(0);
    await expect(evict(1)).rejects.toThrow(/disruption budget/);
    await untilMembers(tenant, 3);
  });
});

test.each([
  ['claim', 1, loseClaim],
  ['data', 0, wipeVolume],
] as const)('a member that has lost its %s is replaced by a new one', async (_what, ordinal, lose) => {
  const idOf = async () => (await membersOf(tenant)).find(({ name }) => name === memberOf(tenant, ordinal).name)?.ID;
  const [id, claim] = [await idOf(), await claimUid(ordinal)];
  await underWrites(tenant, async () => {
    await lose(tenant, ordinal);
    await eventually(async () => expect([id, undefined]).not.toContain(await idOf()), 240);
    await untilMembers(tenant, 3);
  });
  expect(await claimUid(ordinal)).not.toBe(claim);
});

test('all members come back at once, at new addresses', async () => {
  const before = await podsOf(tenant, 'etcd');
  await underWrites(tenant, async () => {
    await Promise.all(before.map((pod) => host.delete(PODS, pod, { gracePeriodSeconds: 1 })));
    await eventually(async () => {
      const addresses = (await podsOf(tenant, 'etcd')).flatMap(({ status }) => status?.podIP ?? []);
      expect(addresses.filter((one) => !before.some(({ status }) => status?.podIP === one))).toHaveLength(3);
    }, 120);
    await untilMembers(tenant, 3);
  });
});

test('three become one, with no claim or budget left over', async () => {
  await underWrites(tenant, async () => {
    await patchControlPlane(tenant, { replicas: 1, etcd: { members: 1 } });
    await untilMembers(tenant, 1);
  });
  expect(await listOf(DISRUPTION_BUDGETS, tenant)).toEqual([]);
  await expectNoErrorLogged(tenant.namespace);
});

test("etcd's data outlives its pod, its claim grows, and without the claim it does not start empty", async () => {
  await leaveMark(tenant);
  await replaceEtcdPod(tenant);
  await expectWorking(tenant);
  expect(await hasMark(tenant)).toBe(true);

  await patchControlPlane(tenant, { etcd: { storage: { size: '6Gi' } } });
  await eventually(async () => {
    expect((await read(CLAIMS, claimOf(tenant))).status?.capacity).toEqual({ storage: '6Gi' });
    expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.etcdVolumeSize).toBe('6Gi');
  });

  await host.delete(CLAIMS, { metadata: claimOf(tenant) });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EtcdReady', {
    reason: 'ClaimMissing',
    message: /being deleted/,
  });
  await replaceEtcdPod(tenant);
  const lost = { status: 'False', reason: 'ClaimMissing', message: /capn-data-demo-etcd-0 is gone/ } as const;
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', lost);
  const unscheduled = { status: { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False' }] } };
  await eventually(async () => expect(await podsOf(tenant, 'etcd')).toMatchObject([unscheduled]));
  expect((await listOf(CLAIMS, tenant)).filter(({ spec }) => spec?.volumeName)).toEqual([]);

  provider.host.kubelet.stopsGracefully = false;
  await deleteCluster(tenant);
  await expectNothingLeft(tenant.namespace);
});

test('the ha flavor, under a name of 63 characters with a dot and a leading digit, is restored with three members', async () => {
  await offerToClusterctl(provider.host);
  const cluster = { namespace: await createNamespace('ha'), name: '1.'.padEnd(63, 'long') };
  const { namespace, name } = cluster;
  await kubectl(['apply', '-f', '-'], { input: await generateFlavor(cluster, 'ha') });
  await untilAvailable(cluster);
  tenant = await connectTenant(cluster);
  const written = await underWrites(tenant, () => untilMembers(tenant, 3));
  expect(await podsOf(tenant, 'apiserver')).toHaveLength(2);

  await host.create(CLAIMS, { metadata: { namespace, name: 'backups' }, spec: claimSpec() });
  await kubectl(['-n', namespace, 'create', 'secret', 'generic', 'words', '--from-literal=passphrase=words']);
  const output = await capn(['-n', namespace, 'backup', name, '--claim=backups', '--passphrase-secret=words']);
  await leaveMark(tenant);
  await capn(['-n', namespace, 'restore', name, `--backup=${/NestedBackup (\S+)/.exec(output)?.[1]}`]);
  await untilMembers(tenant, 3);
  await expectKept(tenant, written);
  expect(await hasMark(tenant)).toBe(false);
  await deleteCluster(tenant);
});

test('Ephemeral storage needs no claim, and a new etcd pod gives an empty tenant that works', async () => {
  const controlPlane = { etcd: { storage: { type: 'Ephemeral' } } } as const;
  tenant = await createTenant({ namespace: await createNamespace('ephemeral'), name: 'demo', controlPlane });
  expect(await host.list(CLAIMS, { namespace: tenant.namespace })).toEqual([]);
  await leaveMark(tenant);
  await replaceEtcdPod(tenant);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'RollingOut');
  await untilSettled(tenant);
  expect(await hasMark(tenant)).toBe(false);
  await expectWorking(tenant);
});
