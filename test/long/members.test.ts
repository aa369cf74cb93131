import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CLAIMS, CONFIG_MAPS, EVENTS } from '../../src/kube/resources.js';
import { expectWorking } from '../support/checks.js';
import { etcdctl, membersOf, untilMembers } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { host, restartManager } from '../support/host.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  connectTenant,
  createTenant,
  deleteCluster,
  listOf,
  patchControlPlane,
  type Tenant,
  untilAvailable,
  untilCondition,
} from '../support/tenant.js';
import { expectKept, underWrites, type Writes } from '../support/writer.js';

const newNamespace = useLab('long-members');
let tenant: Tenant;
let written: Writes;

const scale = (members: number) => patchControlPlane(tenant, { etcd: { members } });

// Each test goes on from the one before.
test('1, 3, 1, 5, 3 members, with one held back and the manager restarted midway', async () => {
  const etcd = { quota: '32Mi', storage: { deletionPolicy: 'Retain' } } as const;
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', controlPlane: { etcd } });
  const inNamespace = (...args: string[]) => kubectl(['-n', tenant.namespace, ...args]);
  written = await underWrites(tenant, async () => {
    await inNamespace('create', 'quota', 'no-more', '--hard=persistentvolumeclaims=1');
    await eventually(async () => expect(await inNamespace('get', 'quota', 'no-more')).toContain('1/1'));
    await scale(3);
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EtcdMembersReady', { message: /exceeded quota/ });
    await restartManager();
    expect((await membersOf(tenant)).filter(({ isLearner }) => isLearner)).toHaveLength(1);
    expect(await membersOf(tenant)).toHaveLength(2);
    await inNamespace('delete', 'quota', 'no-more');
    await untilMembers(tenant, 3);
    const [, ...earlier] = (await listOf(CLAIMS, tenant)).map(({ metadata }) => metadata.uid);

    await scale(1);
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EtcdMembersReady', { reason: 'ChangingMembers' });
    await restartManager();
    await untilMembers(tenant, 1);
    await scale(5);
    await untilMembers(tenant, 5);
    expect((await listOf(CLAIMS, tenant)).filter(({ metadata }) => earlier.includes(metadata.uid))).toEqual([]);
    await scale(3);
    await untilMembers(tenant, 3);
  });
});

test('a full etcd is foretold and named, and takes writes again once objects are deleted', async () => {
  const space = (wanted: object) => untilCondition(NESTED_CONTROL_PLANES, tenant, 'EtcdSpaceAvailable', wanted);
  let count = 0;
  const add = () => {
    const metadata = { namespace: 'default', name: `ballast-${count++}`, labels: { ballast: 'true' } };
    return tenant.client.create(CONFIG_MAPS, { metadata, data: { text: randomBytes(250_000).toString('hex') } });
  };
  const size = async () =>
    JSON.parse(await etcdctl(tenant, 'endpoint', 'status', '--write-out=json'))[0].Status.dbSizeInUse;
  await underWrites(tenant, async () => {
    while ((await size()) < 27 * 2 ** 20) await add();
    await space({ reason: 'EtcdNearQuota' });
    await expect(
      (async () => {
        for (let more = 0; more < 100; more++) await add();
      })(),
    ).rejects.toThrow(/space exceeded/);
    await space({ reason: 'EtcdFull', message: /NOSPACE/ });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', { status: 'False' });
    await tenant.kubectl(['delete', 'configmaps', '-l', 'ballast', '--wait=false']);
    await space({ status: 'True' });
    await untilAvailable(tenant);
    await expectWorking(tenant);
  });
  expect(await etcdctl(tenant, 'alarm', 'list')).toBe('');
  const events = await host.list(EVENTS, { namespace: tenant.namespace, fieldSelector: 'reason=EtcdDefragmented' });
  expect(new Set(events.map(({ message }) => message)).size).toBe(3);
});

test('three retained claims are adopted together', async () => {
  await deleteCluster(tenant);
  await applyCluster({ ...tenant, controlPlane: { etcd: { members: 3, storage: { adoptExistingClaim: true } } } });
  await untilAvailable(tenant);
  await untilMembers(tenant, 3);
  await expectKept(await connectTenant(tenant), written);
  await deleteCluster(tenant);
});
