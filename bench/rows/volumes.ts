import { join } from 'node:path';
import { type BackupStorage, PASSPHRASE_KEY, S3_KEYS } from '../../src/api/backup-storage.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../src/api/nested-backup.js';
import { NESTED_RESTORES, type NestedRestore } from '../../src/api/nested-restore.js';
import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import type { Resource } from '../../src/kube/objects.js';
import { CLAIMS, PERSISTENT_VOLUMES, PODS, SECRETS } from '../../src/kube/resources.js';
import { BUCKET, type S3, startS3 } from '../../test/support/s3.js';
import { site } from '../../test/support/site.js';
import { claimSpec, container, keepingData, podSpec } from '../../test/support/workloads/manifests.js';
import { checkFiles, type Files, writeFiles } from '../files.js';
import { stopwatch, until } from '../lab.js';
import { type Timing, timeRestic } from '../restic.js';
import type { Figure, Row } from '../row.js';
import { available, type Tenant, withTenant } from '../tenant.js';
import { MANAGER, metricOf, podsOf, restart, settle } from '../usage.js';

const MIB = 2 ** 20;
const FILES: Files = { count: 10_000, bytes: 1024 * MIB };
const MANY_FILES: Files = { ...FILES, count: 100_000 };
const CLAIM = { namespace: 'default', name: 'data' };
const OBJECTS_ONLY = { volumes: { enabled: false } };

interface Setup {
  readonly host: Client;
  readonly tenant: Tenant;
  readonly s3: S3;
  readonly storage: BackupStorage;
}

interface Round {
  readonly ours: Timing;
  readonly byHand: Timing;
  /** What the first and the second backup added to the bucket, in MiB. */
  readonly stored: { readonly first: number; readonly second: number };
}

/** The lab's directory behind the claim. A restore gives it another. */
async function folderOf({ api }: Tenant): Promise<string> {
  const volume = await until('the claim to be bound', async () => {
    const claim = await api.get(CLAIMS, CLAIM);
    return claim?.status?.phase === 'Bound' && claim.spec?.volumeName;
  });
  return join(site.volumes, volume);
}

/** The default class makes a volume only for a pod. */
async function createIdleClaim(tenant: Tenant, files: Files): Promise<void> {
  const { api } = tenant;
  await api.create(CLAIMS, { metadata: CLAIM, spec: claimSpec({ resources: { requests: { storage: '2Gi' } } }) });
  const spec = podSpec({ ...keepingData(CLAIM.name), containers: [container('true')], restartPolicy: 'Never' });
  const pod = await api.create(PODS, { metadata: CLAIM, spec });
  const folder = await folderOf(tenant);
  await api.delete(PODS, pod);
  await until('the pod to go', async () => !(await api.get(PODS, CLAIM)));
  writeFiles(folder, files);
}

async function createStorage(host: Client, { namespace }: Tenant, { env }: S3): Promise<BackupStorage> {
  const name = 'backup';
  const keys = Object.fromEntries([S3_KEYS.id, S3_KEYS.secret].map((key) => [key, env[key] ?? '']));
  await host.create(SECRETS, { metadata: { namespace, name }, stringData: { ...keys, [PASSPHRASE_KEY]: 'bench' } });
  const endpoint = new URL(env.BUCKET_URL ?? '').origin;
  return { s3: { endpoint, bucket: BUCKET, secretName: name }, passphraseSecretName: name };
}

/** A restore retains the volume that it replaces. */
async function dropRetained(host: Client, workloadNamespace: string): Promise<void> {
  for (const { metadata, spec } of await host.list(PERSISTENT_VOLUMES))
    if (spec?.claimRef?.namespace === workloadNamespace && spec.persistentVolumeReclaimPolicy === 'Retain')
      await host.patch(PERSISTENT_VOLUMES, metadata, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
}

/** A new tenant and a new server each time, so that a first backup finds nothing stored, and has room. */
async function withVolume<T>(host: Client, files: Files, use: (setup: Setup) => Promise<T>): Promise<T> {
  const s3 = await startS3();
  let workloadNamespace: string | undefined;
  try {
    return await withTenant(host, async (tenant) => {
      workloadNamespace = tenant.workloadNamespace;
      await createIdleClaim(tenant, files);
      return use({ host, tenant, s3, storage: await createStorage(host, tenant, s3) });
    });
  } finally {
    await s3.stop();
    if (workloadNamespace) await dropRetained(host, workloadNamespace);
  }
}

/** The seconds from its creation until it is Completed. */
async function complete<T extends NestedBackup | NestedRestore>(
  host: Client,
  resource: Resource<T>,
  object: NoInfer<T>,
): Promise<number> {
  const what = `${resource.kind} ${object.metadata.name}`;
  const elapsed = stopwatch();
  await host.create(resource, object);
  const { phase, conditions = [] } = await until(`${what} to end`, async () => {
    const status = (await host.get(resource, object.metadata))?.status;
    return ['Completed', 'PartiallyFailed', 'Failed'].includes(status?.phase ?? '') && status;
  });
  if (phase !== 'Completed') throw new Error(`${what} is ${phase}: ${conditions.map((one) => one.message).join(' ')}`);
  return elapsed();
}

function backUp({ host, tenant, storage }: Setup, name: string, more = {}): Promise<number> {
  const spec = { clusterName: tenant.name, storage, ...more };
  return complete(host, NESTED_BACKUPS, { metadata: { namespace: tenant.namespace, name }, spec });
}

async function restore({ host, tenant }: Setup, name: string, more = {}): Promise<number> {
  const spec = { clusterName: tenant.name, source: { backupName: name, ...more } };
  const seconds = await complete(host, NESTED_RESTORES, { metadata: { namespace: tenant.namespace, name }, spec });
  await available(host, tenant.namespace, tenant.name);
  return seconds;
}

/** In MiB. */
async function repositorySize({ s3, tenant }: Setup): Promise<number> {
  const objects = s3.client.listObjectsV2(BUCKET, `${tenant.namespace}/${tenant.name}/volumes-`, true);
  let bytes = 0;
  for await (const { size } of objects as AsyncIterable<{ size: number }>) bytes += size;
  if (bytes === 0) throw new Error('the backup has stored no volume');
  return bytes / MIB;
}

async function timeRound(setup: Setup): Promise<Round> {
  const folder = await folderOf(setup.tenant);
  const byHand = await timeRestic(setup.s3, folder, FILES);

  const backupOfObjects = await backUp(setup, 'objects', OBJECTS_ONLY);
  const backup = (await backUp(setup, 'first')) - backupOfObjects;
  const first = await repositorySize(setup);
  writeFiles(folder, FILES, 100);
  await backUp(setup, 'second');
  const second = (await repositorySize(setup)) - first;

  const restoreOfObjects = await restore(setup, 'objects', OBJECTS_ONLY);
  const ours = { backup, restore: (await restore(setup, 'first')) - restoreOfObjects };
  const restored = await until('the claim to get a new volume', async () => {
    const present = await folderOf(setup.tenant);
    return present !== folder && present;
  });
  checkFiles(restored, FILES);
  return { ours, byHand, stored: { first, second } };
}

/** The highest RSS during a backup, in MiB. Only two processes of one age can be compared. */
async function memoryOfNewManager(setup: Setup): Promise<number> {
  await restart(MANAGER);
  await settle();
  const [pod] = await podsOf(setup.host, MANAGER);
  const done = new AbortController();
  const sample = async (): Promise<number> => {
    let peak = 0;
    for (; !done.signal.aborted; await sleep(1000, done.signal))
      peak = Math.max(peak, await metricOf(setup.host, pod, /^process_resident_memory_bytes/));
    return peak / MIB;
  };
  const [peak] = await Promise.all([sample(), backUp(setup, 'first').finally(() => done.abort())]);
  return peak;
}

export const measure: Row = async ({ host, rounds }) => {
  const results: Round[] = [];
  for (let round = 0; round < rounds; round++) results.push(await withVolume(host, FILES, timeRound));
  const withFew = await withVolume(host, FILES, memoryOfNewManager);
  const withMany = await withVolume(host, MANY_FILES, memoryOfNewManager);
  const timed = (what: string, seconds: (timing: Timing) => number): Figure => ({
    what,
    unit: 's',
    samples: results.map(({ ours }) => seconds(ours)),
    baseline: results.map(({ byHand }) => seconds(byHand)),
  });
  return [
    {
      ...timed('What 1 GiB in 10,000 files adds to a backup and a restore', (one) => one.backup + one.restore),
      goal: { ratio: 1.3 },
    },
    timed('The backup alone', (one) => one.backup),
    timed('The restore alone', (one) => one.restore),
    {
      what: 'What a second backup stores after 1% of the files changed, against the first',
      unit: 'MiB',
      samples: results.map(({ stored }) => stored.second),
      baseline: results.map(({ stored }) => stored.first),
      goal: { ratio: 0.05 },
    },
    {
      what: 'The manager during a backup of 100,000 files, against 10,000',
      unit: 'MiB',
      samples: [withMany],
      baseline: [withFew],
      goal: { ratio: 1.1 },
    },
  ];
};
