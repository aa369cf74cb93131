import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { CLAIMS, DISRUPTION_BUDGETS, PODS } from '../../../src/kube/resources.js';
import { expectNoErrorLogged, expectNothingLeft } from '../../support/checks.js';
import { claimOf, loseClaim, memberOf, membersOf, untilMembers, wipeVolume } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import {
  createTenant,
  deleteCluster,
  listOf,
  patchControlPlane,
  podsOf,
  type Tenant,
  untilCondition,
} from '../../support/tenant.js';
import { underWrites, withoutOutage } from '../../support/writer.js';

const newNamespace = useLab('members');
let tenant: Tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
});

const claimUid = async (ordinal: number) => (await host.get(CLAIMS, claimOf(tenant, ordinal)))?.metadata.uid;
const evict = (ordinal: number) =>
  kubectl(['create', '--raw', `/api/v1/namespaces/${tenant.namespace}/pods/demo-etcd-${ordinal}/eviction`, '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: memberOf(tenant, ordinal) }),
  });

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

test('a lone member with an empty volume is reported, and does not start', async () => {
  await wipeVolume(tenant);
  const lost = { reason: 'EtcdDataLost', message: /capn-data-demo-etcd-0.*Restore a backup/ };
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', lost);
  expect(await podsOf(tenant, 'etcd')).toMatchObject([{ status: { containerStatuses: [{ ready: false }] } }]);
  await deleteCluster(tenant);
  await expectNothingLeft(tenant.namespace);
});
