import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_BACKUPS } from '../../src/api/nested-backup.js';
import { CLAIMS, PERSISTENT_VOLUMES, PODS } from '../../src/kube/resources.js';
import { capn } from '../support/capn.js';
import { eventually } from '../support/eventually.js';
import { host, read, untilGone } from '../support/host.js';
import { expectIntact, startPostgres, startWriter, type Writer } from '../support/postgres.js';
import { type S3, startS3 } from '../support/s3.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { onHost, workloadNamespace } from '../support/syncer.js';
import { connectTenant, deleteCluster, generateFlavor, type Tenant, untilMachines } from '../support/tenant.js';
import { expectQuarantined } from './volume-backups/clone.js';
import { addStorageSecrets, backupStatus, outcomes, s3Flags, untilNoRunIsLeft } from './volume-backups/support.js';

// Two PostgreSQL servers take writes throughout. The class of one has snapshots, and that of the other has none.
// Their tenant is of the ClusterClass, and has a Machine.

const DATABASES = { snap: 'csi', plain: 'standard' };
const NAMES = Object.keys(DATABASES);

let s3: S3;
let source: Tenant;
let writers: Writer[] = [];
const stopWriters = () => Promise.all(writers.map((writer) => writer.stop()));
afterAll(() => Promise.all([stopWriters(), s3?.stop()]));
const newNamespace = useLab('drill');

const here = (...args: string[]) => capn(['-n', source.namespace, ...args]);
const storage = () => s3Flags(s3.env.BUCKET_URL);
const committed = () => writers.map((writer) => writer.committed());
const hostPodOf = async (name: string) =>
  (await onHost(source, PODS, { metadata: { namespace: 'default', name: `${name}-0` } }))?.metadata.uid;

async function expectBothIntact(tenant: Tenant, ids: number[][]): Promise<void> {
  for (const [index, name] of NAMES.entries()) await expectIntact(tenant, name, ids[index] ?? []);
}

async function untilBothTakeWrites(): Promise<void> {
  const before = committed();
  await eventually(
    () => expect(committed().map(({ length }, index) => length > (before[index]?.length ?? 0))).toEqual([true, true]),
    180,
  );
}

beforeAll(async () => {
  s3 = await startS3();
  const cluster = { namespace: await newNamespace(), name: 'prod' };
  await kubectl(['apply', '-f', '-'], { input: await generateFlavor(cluster, 'topology') });
  await untilMachines(cluster, 1, 300);
  source = await connectTenant(cluster);
  await addStorageSecrets(s3, source.namespace);
  for (const [name, storageClassName] of Object.entries(DATABASES))
    await startPostgres(source, { name, storageClassName });
  writers = await Promise.all(NAMES.map((name) => startWriter(source, name)));
});

// Each test goes on from the one before.
test('by default nothing is stopped, and a volume with no snapshot is marked as torn', async () => {
  const pods = await Promise.all(NAMES.map(hostPodOf));
  await expect(here('backup', 'prod', '--name=default', ...storage())).rejects.toThrow(
    /PartiallyFailed.*data-plain-0 is torn.*VolumeSnapshotClass.*--before.*--allow-stop/s,
  );
  expect(await outcomes(source, 'default')).toEqual({ 'data-snap-0': 'Snapshot', 'data-plain-0': 'Torn' });
  await expect(here('restore', 'prod', '--backup=default', '--only=default/data-plain-0')).rejects.toThrow(
    /--allow-torn/,
  );
  await expect(here('clone', 'prod', 'torn')).rejects.toThrow(/data-plain-0.*--allow-torn/s);
  expect(await host.get(CLUSTERS, { ...source, name: 'torn' })).toBeUndefined();
  expect(await Promise.all(NAMES.map(hostPodOf))).toEqual(pods);
  await untilNoRunIsLeft(source);
});

test('a clone has every transaction from before it began, and cannot act as its source', async () => {
  const before = committed();
  await here('clone', 'prod', 'debug', '--allow-stop');
  await untilBothTakeWrites();
  const copy = await connectTenant({ namespace: source.namespace, name: 'debug' });
  await expectBothIntact(copy, before);
  await expectQuarantined(source, copy);
  await deleteCluster(copy);
  const left = await host.list(NESTED_BACKUPS, { namespace: source.namespace });
  expect(left.map(({ metadata }) => metadata.name)).toEqual(['default']);
});

test('a new Cluster from the bucket alone has them too, in another namespace and StorageClass', async () => {
  const [before, snapPod] = [committed(), await hostPodOf('snap')];
  await here('backup', 'prod', '--name=good', '--allow-stop', ...storage());
  expect(await outcomes(source, 'good')).toEqual({ 'data-snap-0': 'Snapshot', 'data-plain-0': 'Stopped' });
  expect(await hostPodOf('snap')).toBe(snapPod);
  await untilBothTakeWrites();
  await stopWriters();

  const { file = '', volumes = [] } = await backupStatus(source, 'good');
  await deleteCluster(source);
  for (const { volume: name } of volumes) await untilGone(PERSISTENT_VOLUMES, { name });
  const namespace = await newNamespace();
  await addStorageSecrets(s3, namespace);
  const listed = await capn(['-n', namespace, 'backups', ...storage()]);
  expect(listed).toMatch(
    new RegExp(`${file} +\\S+/prod +\\d+[sm] +[\\d.]+ MiB +objects, 2 volumes\n.*2 volumes \\(1 torn\\)`),
  );

  const from = [`--from-file=${file}`, ...storage(), '--kubernetes-version=v1.34.3', '--volume-class=standard'];
  await capn(['-n', namespace, 'create', 'again', ...from]);
  const restored = await connectTenant({ namespace, name: 'again' });
  await expectBothIntact(restored, before);
  const onHostNow = await host.list(CLAIMS, { namespace: await workloadNamespace(restored) });
  expect(onHostNow.map(({ spec }) => spec?.storageClassName)).toEqual(['standard', 'standard']);
  const claim = await read(CLAIMS, { namespace: 'default', name: 'data-snap-0' }, restored.client);
  expect(claim).toMatchObject({ spec: { storageClassName: 'csi' }, status: { phase: 'Bound' } });
  const shown = await restored.client.list(PERSISTENT_VOLUMES);
  expect(shown.map(({ metadata }) => metadata.name).sort()).toEqual(
    onHostNow.map(({ spec }) => spec?.volumeName ?? '').sort(),
  );
  await untilNoRunIsLeft(restored);
});
