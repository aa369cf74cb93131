import { randomBytes } from 'node:crypto';
import { afterAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CLAIMS, CONFIG_MAPS, EVENTS } from '../../src/kube/resources.js';
import { claimSpec } from '../support/workloads/manifests.js';
import { capn } from '../support/capn.js';
import { expectWorking } from '../support/checks.js';
import { etcdctl, membersOf, untilMembers } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { host, restartManager } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { type S3, startS3 } from '../support/s3.js';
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

let s3: S3 | undefined;
afterAll(() => s3?.stop());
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

test('three members are restored as three', async () => {
  s3 = await startS3();
  await runbook('how-to/backups', 'Back up', tenant.namespace, s3.env);
  const { metadata } = await tenant.client.create(CONFIG_MAPS, { metadata: { namespace: 'default', name: 'newer' } });
  await runbook('how-to/backups', 'Restore', tenant.namespace);
  await untilMembers(tenant, 3);
  await expectKept(tenant, written);
  expect(await tenant.client.get(CONFIG_MAPS, metadata)).toBeUndefined();
});

test('three retained claims are adopted together', async () => {
  await deleteCluster(tenant);
  await applyCluster({ ...tenant, controlPlane: { etcd: { members: 3, storage: { adoptExistingClaim: true } } } });
  await untilAvailable(tenant);
  await untilMembers(tenant, 3);
  await expectKept(await connectTenant(tenant), written);
  await deleteCluster(tenant);
});

test('a name of 63 characters, with a dot and a leading digit, gets members, a backup and a restore', async () => {
  const [namespace, name] = [await newNamespace(), '1.'.padEnd(63, 'long')];
  tenant = await createTenant({ namespace, name, controlPlane: { etcd: { members: 3 } } });
  written = await underWrites(tenant, () => untilMembers(tenant, 3));
  await host.create(CLAIMS, { metadata: { namespace, name: 'backups' }, spec: claimSpec() });
  await kubectl(['-n', namespace, 'create', 'secret', 'generic', 'words', '--from-literal=passphrase=words']);
  const [, backup] =
    /NestedBackup (\S+)/.exec(
      await capn(['-n', namespace, 'backup', name, '--claim=backups', '--passphrase-secret=words']),
    ) ?? [];
  await capn(['-n', namespace, 'restore', name, `--backup=${backup}`]);
  await untilMembers(tenant, 3);
  await expectKept(tenant, written);
  await deleteCluster(tenant);
});
