import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MACHINE_DEPLOYMENTS } from '../../../src/api/cluster-api.js';
import { BACKUP_ANNOTATION } from '../../../src/api/labels.js';
import { tenantId } from '../../../src/api/names.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { CLAIMS, CONFIG_MAPS, JOBS, NODES, SECRETS } from '../../../src/kube/resources.js';
import { NO_BACKUP_ANNOTATION } from '../../../src/protocol/volumes.js';
import { hostName } from '../../../src/syncer/naming.js';
import { capn } from '../../support/capn.js';
import { expectWorking, hasMark, leaveMark, podLives } from '../../support/checks.js';
import { loseClaim } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read, untilGone } from '../../support/host.js';
import { recognizeNodeErrors } from '../../support/in-process/backup-pod.js';
import { bindVolumesLate } from '../../support/in-process/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { runbook } from '../../support/runbook.js';
import { BUCKET, type S3, startS3 } from '../../support/s3.js';
import { putToSleep, sleepState, wakes } from '../../support/sleep.js';
import {
  createTenant,
  deleteCluster,
  podsOf,
  secretOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../../support/tenant.js';
import { expectKept, underWrites, withoutOutage, type Writes } from '../../support/writer.js';
import { addApp } from '../../support/workloads/app.js';
import { claimSpec } from '../../support/workloads/manifests.js';

const provider = useProvider();
let s3: S3;
let tenant: Tenant;
let written: Writes;

const here = (...args: string[]) => capn(['-n', tenant.namespace, ...args]);
const inDefault = (name: string) => ({ namespace: 'default', name });
const named = (name: string) => ({ namespace: tenant.namespace, name });
const s3Flags = (passphrase = 'backup-passphrase') => [
  `--s3=${s3.env.BUCKET_URL}`,
  '--s3-secret=backup-s3',
  `--passphrase-secret=${passphrase}`,
];
const hostClaims = () => host.list(CLAIMS, { namespace: tenantId(tenant.namespace, 'demo') });
const volumeOf = async (name: string) =>
  (await read(CLAIMS, { namespace: tenantId(tenant.namespace, 'demo'), name: hostName(inDefault(name)) })).spec
    ?.volumeName;

/** No container runs here, so the copying of volumes is tested in the lab. */
async function leaveOutClaims(): Promise<void> {
  await tenant.kubectl(['annotate', 'pvc', '--all', '--overwrite', `${BACKUP_ANNOTATION}=false`]);
  await eventually(async () => {
    for (const { metadata } of await hostClaims()) expect(metadata.annotations).toHaveProperty([NO_BACKUP_ANNOTATION]);
  });
}

beforeAll(async () => {
  recognizeNodeErrors();
  await bindVolumesLate(provider.host);
  s3 = await startS3();
  tenant = await createTenant({ namespace: await createNamespace('backups'), name: 'demo' });
  written = await underWrites(tenant, () =>
    Promise.all([leaveMark(tenant), addApp(tenant, 'stays'), addApp(tenant, 'deleted')]),
  );
  await leaveOutClaims();
});
afterAll(() => s3?.stop());

// Each test goes on from the one before.
test('a backup interrupts nothing, shows nothing of the tenant, and leaves no Job', async () => {
  await withoutOutage(tenant, () => runbook('how-to/backups', 'Back up', tenant.namespace, s3.env));
  const { status } = await read(NESTED_BACKUPS, named('first'));
  expect(status).toMatchObject({ phase: 'Completed', formatVersion: 1, kubernetesVersion: 'v1.34.3' });
  const file = await buffer(await s3.client.getObject(BUCKET, status?.file ?? ''));
  expect(file.length).toBe(status?.bytes);
  expect(file.includes('kube-system')).toBe(false);
  await eventually(async () => expect(await host.list(JOBS, { namespace: tenant.namespace })).toEqual([]));
});

test('a damaged file, a missing one and a wrong passphrase are refused before anything changes', async () => {
  const { file = '' } = (await read(NESTED_BACKUPS, named('first'))).status ?? {};
  const bytes = await buffer(await s3.client.getObject(BUCKET, file));
  bytes.writeUInt8(bytes.readUInt8(bytes.length - 100) ^ 1, bytes.length - 100);
  await s3.client.putObject(BUCKET, 'damaged.age', bytes);
  await host.create(SECRETS, { metadata: named('wrong'), data: { passphrase: btoa('wrong') } });
  const before = await podLives(tenant);
  await withoutOutage(tenant, async () => {
    await expect(here('restore', 'demo', '--file=damaged.age', ...s3Flags())).rejects.toThrow(/the file is damaged/);
    await expect(here('restore', 'demo', '--file=absent.age', ...s3Flags())).rejects.toThrow(
      /absent.age in bucket backups.*no such file/,
    );
    await expect(here('restore', 'demo', `--file=${file}`, ...s3Flags('wrong'))).rejects.toThrow(
      /passphrase is not the one/,
    );
  });
  expect(await podLives(tenant)).toEqual(before);
});

test('a restore brings the objects back, makes watchers list again and destroys no volume', async () => {
  await host.create(CLAIMS, { metadata: named('backups'), spec: claimSpec() });
  await here('backup', 'demo', '--name=local', '--claim=backups', '--passphrase-secret=backup-passphrase');
  await addApp(tenant, 'newer');
  const volumes = [await volumeOf('stays'), await volumeOf('newer')];
  await tenant.kubectl(['delete', 'pod/deleted', 'pvc/deleted', 'configmap/mark']);
  await eventually(async () => expect(await hostClaims()).toHaveLength(2));
  await host.patch(MACHINE_DEPLOYMENTS, tenant, { spec: { replicas: 1 } });
  const [machine] = await untilMachines(tenant, 1);
  const { metadata } = await tenant.client.create(CONFIG_MAPS, { metadata: inDefault('newer') });

  const output = await here('restore', 'demo', '--backup=local');

  expect(output).toMatch(/volumes are gone: default\/deleted\n.*were kept: \S+newer\S+\n/);
  expect(await hasMark(tenant)).toBe(true);
  await expectKept(tenant, written);
  expect(await tenant.client.get(CONFIG_MAPS, metadata)).toBeUndefined();
  const watch = tenant.client.watch(CONFIG_MAPS, { resourceVersion: metadata.resourceVersion ?? '', seconds: 10 });
  await expect(watch.next()).rejects.toThrow(/too old/);
  await eventually(() => read(NODES, { name: machine?.metadata.name ?? '' }, tenant.client));
  await eventually(async () =>
    expect((await read(CLAIMS, inDefault('deleted'), tenant.client)).status?.phase).toBe('Lost'),
  );
  await addApp(tenant, 'newer');
  expect([await volumeOf('stays'), await volumeOf('newer')]).toEqual(volumes);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EncryptionSettled');
});

test("a sleeping tenant's backup starts etcd alone, and a restore ends the sleep", async () => {
  await leaveOutClaims();
  await putToSleep(tenant);
  const before = await wakes(tenant);
  await here('backup', 'demo', '--name=nightly', '--claim=backups', '--passphrase-secret=backup-passphrase');
  await eventually(async () => expect(await podsOf(tenant)).toEqual([]));
  expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Asleep', before]);
  await here('restore', 'demo', '--backup=nightly', '--yes');
  await untilAvailable(tenant);
  expect([await sleepState(tenant), await hasMark(tenant)]).toEqual(['Awake', true]);
});

test('a backup on a claim mends a tenant that has lost its volume and its key', async () => {
  await host.delete(SECRETS, await secretOf(tenant, 'encryption'));
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'APIServerReady', { reason: 'EncryptionKeyMissing' });
  await loseClaim(tenant);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', { reason: 'ClaimMissing' });
  await here('restore', 'demo', '--backup=local');
  expect(await hasMark(tenant)).toBe(true);
  await expectKept(tenant, written);
  await expectWorking(tenant);
});

/** Puts the manager's clock shortly before a minute, and makes that the schedule's. Its own timer has to do the rest. */
async function approachScheduledTime(): Promise<void> {
  const lead = 8000;
  const due = Math.ceil((Date.now() + provider.manager.aheadMilliseconds + lead) / 60_000) * 60_000;
  provider.manager.aheadMilliseconds = due - lead - Date.now();
  const minute = new Date(due).getUTCMinutes();
  await host.patch(NESTED_BACKUP_SCHEDULES, tenant, { spec: { schedule: `${minute} * * * *`, keep: 1 } });
}

test('a schedule keeps its newest backups, and deletes the files of the rest', async () => {
  await expect(here('backup', 'demo', '--schedule=daily', ...s3Flags())).rejects.toThrow(
    /spec.schedule is not a schedule/,
  );
  await leaveOutClaims();
  await runbook('how-to/backups', 'On a schedule', tenant.namespace, s3.env);
  await approachScheduledTime();
  const scheduled = () =>
    host.list(NESTED_BACKUPS, { namespace: tenant.namespace, labelSelector: 'nested.cluster.x-k8s.io/schedule=demo' });
  const oldest = await eventually(
    async () => (await scheduled()).find(({ status }) => status?.sha256) ?? Promise.reject(new Error('none yet')),
    180,
  );
  await s3.client.statObject(BUCKET, oldest.status?.file ?? '');
  await approachScheduledTime();
  await untilGone(NESTED_BACKUPS, oldest.metadata, 180);
  await expect(s3.client.statObject(BUCKET, oldest.status?.file ?? '')).rejects.toThrow(/Not Found/);

  await host.delete(NESTED_BACKUP_SCHEDULES, { metadata: named('demo') });
  await deleteCluster(tenant);
  const [newest] = await scheduled();
  await host.delete(NESTED_BACKUPS, newest ?? oldest);
  await untilGone(NESTED_BACKUPS, newest?.metadata ?? oldest.metadata);
  expect((await s3.client.statObject(BUCKET, newest?.status?.file ?? '')).size).toBe(newest?.status?.bytes);
});
