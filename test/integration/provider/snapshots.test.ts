import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CSI_DRIVER } from '../../../hack/lab.d/cloud/snapshots.js';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { WORKLOADS_FOR_LABEL } from '../../../src/api/labels.js';
import { QUOTA_NAME } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';
import { describeLosses, findStored } from '../../../src/cli/delete/losses.js';
import type { Client } from '../../../src/kube/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { isDeleting, type KubeObject, type ObjectName, type Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import * as api from '../../../src/kube/snapshots.js';
import { isDefaultSnapshotClass } from '../../../src/kube/snapshots.js';
import { Program } from '../../support/api-server.js';
import { eventually } from '../../support/eventually.js';
import { moveAway, withoutWorkers } from '../../support/in-process/move.js';
import { useProvider } from '../../support/in-process/provider.js';
import { installSnapshots } from '../../support/in-process/snapshots.js';
import {
  applyCluster,
  read,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilGone,
} from '../../support/in-process/tenant.js';
import { blocksOf } from '../../support/manual.js';
import { run } from '../../support/shell.js';

const { SNAPSHOTS, SNAPSHOT_CONTENTS: CONTENTS, SNAPSHOT_CLASSES: CLASSES } = api;
const { CLAIMS } = core;
const OURS = 'nested.cluster.x-k8s.io';
const COUNT = 'count/volumesnapshots.snapshot.storage.k8s.io';
const IS_DEFAULT = { 'snapshot.storage.kubernetes.io/is-default-class': 'true' };
let uninstall: (() => Promise<unknown>) | undefined;
afterAll(() => uninstall?.());
const provider = useProvider();
let host: Client;
let tenant: Tenant;
let other: Tenant;

const at = (name: string) => ({ namespace: 'default', name });
const onDisk = (...path: string[]) => join(provider.host.server.folder, 'volumes', ...path);
const from = (name: string) => ({ apiGroup: api.SNAPSHOT_GROUP, kind: SNAPSHOTS.kind, name });
const setSpec = (spec: object) => host.patch(NESTED_CLUSTERS, tenant, { spec });

const until = <T extends KubeObject>(client: Client, kind: Resource<T>, name: ObjectName, wanted: object) =>
  eventually(async () => {
    const object = await read(client, kind, name);
    expect(object).toMatchObject({ ...wanted });
    return object;
  });

const untilEvent = ({ metadata }: KubeObject, reason: string, message: RegExp, { client } = tenant) =>
  eventually(async () =>
    expect(await client.list(core.EVENTS, { fieldSelector: `involvedObject.uid=${metadata.uid}` })).toContainEqual(
      expect.objectContaining({ reason, message: expect.stringMatching(message) }),
    ),
  );

const createClaim = (name: string, spec: core.Claim['spec'] = {}, { client } = tenant) =>
  client.create(CLAIMS, {
    metadata: at(name),
    spec: {
      storageClassName: 'csi',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
      ...spec,
    },
  });

async function fileOf(claim: string, { client } = tenant): Promise<string> {
  const { spec } = await until(client, CLAIMS, at(claim), { status: { phase: 'Bound' } });
  return onDisk(spec?.volumeName ?? '', 'file');
}

async function restored(name: string, spec: core.Claim['spec'], inside = tenant): Promise<string> {
  await createClaim(name, spec, inside);
  return readFileSync(await fileOf(name, inside), 'utf8');
}

const createSnapshot = (name: string, claim = name, volumeSnapshotClassName?: string) =>
  tenant.client.create(SNAPSHOTS, {
    metadata: at(name),
    spec: { source: { persistentVolumeClaimName: claim }, volumeSnapshotClassName },
  });

async function untilTaken(name: string) {
  const snapshot = await until(tenant.client, SNAPSHOTS, at(name), { status: { readyToUse: true } });
  const content = await read(tenant.client, CONTENTS, { name: snapshot.status?.boundVolumeSnapshotContentName ?? '' });
  const onHost = { namespace: tenant.workloadNamespace, name: content.status?.snapshotHandle ?? '' };
  const hostContent = { name: (await read(host, SNAPSHOTS, onHost)).status?.boundVolumeSnapshotContentName ?? '' };
  const { status } = await until(host, CONTENTS, hostContent, { spec: { deletionPolicy: 'Retain' } });
  const hostHandle = status?.snapshotHandle ?? '';
  return { snapshot, content, onHost, hostContent, hostHandle, hasData: () => existsSync(onDisk(hostHandle)) };
}
type Taken = Awaited<ReturnType<typeof untilTaken>>;

/** A snapshot of a new claim, whose file holds their name. */
async function take(name: string, className?: string): Promise<Taken> {
  await createClaim(name);
  writeFileSync(await fileOf(name), name);
  await createSnapshot(name, name, className);
  return untilTaken(name);
}

const retain = ({ content }: Taken) =>
  tenant.client.patch(CONTENTS, content.metadata, { spec: { deletionPolicy: 'Retain' } });

async function remove(kind: Resource, object: KubeObject): Promise<void> {
  await tenant.client.delete(kind, object);
  await untilGone(tenant.client, kind, object.metadata);
}

/** A content for a handle, and its snapshot. */
async function preProvision(name: string, snapshotHandle: string, { client } = tenant, deletionPolicy = 'Delete') {
  const spec = { driver: CSI_DRIVER, deletionPolicy, source: { snapshotHandle }, volumeSnapshotRef: at(name) };
  await client.create(CONTENTS, { metadata: { name }, spec });
  return client.create(SNAPSHOTS, { metadata: at(name), spec: { source: { volumeSnapshotContentName: name } } });
}

async function runbook(heading: string, variables: Record<string, string> = {}): Promise<string> {
  const script = blocksOf('docs/concepts/snapshots.md', 'sh', heading).join('\n');
  expect(script).toContain('kubectl');
  const kubeconfig = join(provider.host.server.folder, 'runbook.kubeconfig');
  copyFileSync(provider.host.server.kubeconfig, kubeconfig);
  return run('bash', ['-euo', 'pipefail', '-c', script], { env: { ...variables, KUBECONFIG: kubeconfig } });
}

beforeAll(async () => {
  host = provider.host.client;
  await host.create(core.STORAGE_CLASSES, { metadata: { name: 'csi' }, provisioner: CSI_DRIVER });
  // It outlasts its Cluster, so that only our own clean-up empties it.
  await host.create(core.NAMESPACES, { metadata: { name: 'kept', labels: { [WORKLOADS_FOR_LABEL]: 'team-b' } } });
  tenant = await provider.createTenant({ namespace: 'team-a', name: 'demo' });
});

test('a host without the kinds refuses a restore, and its tenants get the kinds when it does', async () => {
  const claim = await createClaim('early', { dataSource: from('first') });
  await untilEvent(claim, 'NotSupported', /host does not serve VolumeSnapshots/);
  expect(await api.servesSnapshots(tenant.client)).toBe(false);

  uninstall = await installSnapshots(provider.host);
  const common = { driver: CSI_DRIVER, deletionPolicy: 'Delete', parameters: { key: 'hidden' } };
  await host.create(CLASSES, { ...common, metadata: { name: 'usual', annotations: IS_DEFAULT } });
  await host.create(CLASSES, { ...common, metadata: { name: 'archive' }, deletionPolicy: 'Retain' });
  // Both only save time. The manager looks every minute, and the host's quota controller counts a new kind within five.
  await host.patch(NESTED_CLUSTERS, tenant, { metadata: { annotations: { reconcile: 'now' } } });
  const infrastructure = { workloadNamespace: 'kept' };
  other = await provider.createTenant({ namespace: 'team-b', name: 'demo', infrastructure });
  await eventually(async () => {
    for (const { workloadNamespace: namespace } of [tenant, other]) {
      const name = { namespace, name: QUOTA_NAME };
      await host.patch(core.QUOTAS, name, { spec: { hard: { 'count/jobs.batch': String(Date.now()) } } });
      expect((await read(host, core.QUOTAS, name)).status?.used).toHaveProperty([COUNT], '0');
    }
  });
  const shown = await until(tenant.client, CLASSES, { name: 'usual' }, { metadata: { annotations: IS_DEFAULT } });
  expect(JSON.stringify(shown)).not.toContain('hidden');

  await untilEvent(claim, 'Waiting', /first, does not exist/);
  await take('first');
  expect(readFileSync(await fileOf('early'), 'utf8')).toBe('first');
}, 240_000);

describe('a snapshot', () => {
  test.concurrent('is restored by either field, after its source has changed and gone, and is deleted', async () => {
    const { snapshot, content, onHost, hostContent, hostHandle, hasData } = await take('plain');
    expect(snapshot).toMatchObject({ spec: { volumeSnapshotClassName: 'usual' }, status: { restoreSize: '1Gi' } });
    expect(snapshot.status?.creationTime).toBe((await read(host, SNAPSHOTS, onHost)).status?.creationTime);
    expect(JSON.stringify([snapshot, content])).not.toMatch(new RegExp(`${hostHandle}|${tenant.workloadNamespace}`));
    writeFileSync(await fileOf('plain'), 'later');
    await remove(CLAIMS, { metadata: at('plain') });
    expect(await restored('plain', { dataSource: from('plain') })).toBe('plain');
    expect(await restored('plain-2', { dataSourceRef: from('plain') })).toBe('plain');

    await remove(SNAPSHOTS, snapshot);
    expect(await tenant.client.get(CONTENTS, content.metadata)).toBeUndefined();
    await Promise.all([untilGone(host, SNAPSHOTS, onHost), untilGone(host, CONTENTS, hostContent)]);
    expect(hasData()).toBe(false);
  });

  test.concurrent('waits for its claim, and says so in its status', async () => {
    await untilEvent(await createSnapshot('patient'), 'Waiting', /PersistentVolumeClaim patient does not exist/);
    const error = { message: expect.stringContaining('does not exist') };
    await until(tenant.client, SNAPSHOTS, at('patient'), { status: { readyToUse: false, error } });
    await createClaim('patient');
    expect((await untilTaken('patient')).snapshot.status?.error).toBeUndefined();
  });

  test.concurrent('is refused for a volume that is not CSI, and so is its restore into such a class', async () => {
    const storageClassName = 'standard';
    await Promise.all([createClaim('local', { storageClassName }), take('csi-only')]);
    await untilEvent(await createSnapshot('local'), 'NotSupported', /only a CSI volume/);
    const claim = await createClaim('emptied', { storageClassName, dataSource: from('csi-only') });
    await untilEvent(claim, 'NotSupported', /only a StorageClass of the driver/);
  });

  test.concurrent('is kept for as long as a claim waits to be restored from it', async () => {
    const { snapshot, hasData } = await take('awaited');
    const lazy = { metadata: { name: 'lazy' }, provisioner: CSI_DRIVER, volumeBindingMode: 'WaitForFirstConsumer' };
    await host.create(core.STORAGE_CLASSES, lazy);
    const claim = await createClaim('awaiting', { storageClassName: 'lazy', dataSource: from('awaited') });
    await eventually(() => read(host, CLAIMS, tenant.onHost(claim.metadata)));
    await tenant.client.delete(SNAPSHOTS, snapshot);
    await untilEvent(snapshot, 'Waiting', /kept until PersistentVolumeClaim awaiting/);
    expect(hasData()).toBe(true);
    await remove(CLAIMS, claim);
    await untilGone(tenant.client, SNAPSHOTS, snapshot.metadata);
    await eventually(async () => expect(hasData()).toBe(false));
  });

  test.concurrent('that is retained outlives its objects, and a new content with its handle has it again', async () => {
    const taken = await take('retained');
    await retain(taken);
    await remove(SNAPSHOTS, taken.snapshot);
    await remove(CONTENTS, await read(tenant.client, CONTENTS, taken.content.metadata));
    const again = await preProvision('again', taken.onHost.name);
    expect(await restored('again', { dataSource: from('again') })).toBe('retained');
    await remove(SNAPSHOTS, again);
    await untilGone(host, CONTENTS, taken.hostContent);
    expect(taken.hasData()).toBe(false);
  });

  test.concurrent('whose content is deleted first keeps its data, though another with its handle goes', async () => {
    const taken = await take('twinned');
    await retain(taken);
    const twin = await preProvision('twin', taken.onHost.name);
    await until(tenant.client, SNAPSHOTS, twin.metadata, { status: { readyToUse: true } });
    await tenant.client.delete(CONTENTS, taken.content);
    await remove(SNAPSHOTS, twin);
    await untilGone(tenant.client, CONTENTS, { name: 'twin' });
    expect(await restored('twinned-2', { dataSource: from('twinned') })).toBe('twinned');
    await tenant.client.patch(CONTENTS, taken.content.metadata, { spec: { deletionPolicy: 'Delete' } });
    await remove(SNAPSHOTS, taken.snapshot);
    await untilGone(host, CONTENTS, taken.hostContent);
  });

  test.concurrent("of a class that the host lacks is taken with the host's default, and has its own policy", async () => {
    const own = { metadata: { name: 'csi-aws-vsc' }, driver: 'ebs.csi.aws.com', deletionPolicy: 'Delete' };
    await tenant.client.create(CLASSES, own);
    const { content, onHost } = await take('foreign', 'csi-aws-vsc');
    expect(content.spec).toMatchObject({ driver: CSI_DRIVER, volumeSnapshotClassName: 'csi-aws-vsc' });
    expect((await read(host, SNAPSHOTS, onHost)).spec.volumeSnapshotClassName).toBe('usual');
  });

  test.concurrent("is out of another tenant's reach, by any of its names and by its volume's", async () => {
    const { content, onHost, hostContent, hostHandle, hasData } = await take('private');
    await eventually(() => read(other.client, CLASSES, { name: 'usual' }));
    for (const [index, handle] of [onHost.name, hostHandle, hostContent.name].entries()) {
      const snapshot = await preProvision(`guess-${index}`, handle, other);
      await untilEvent(snapshot, 'SnapshotFailed', /This cluster has no snapshot/, other);
      const claim = await createClaim(`guess-${index}`, { dataSource: from(`guess-${index}`) }, other);
      await untilEvent(claim, 'Waiting', /is not ready to use/, other);
    }
    const spec = { source: { volumeSnapshotContentName: hostContent.name } };
    await untilEvent(
      await other.client.create(SNAPSHOTS, { metadata: at('direct'), spec }),
      'Waiting',
      /not exist/,
      other,
    );
    const copy = await other.client.create(CONTENTS, { metadata: { name: 'copy' }, spec: content.spec });
    await untilEvent(copy, 'Waiting', /This cluster has no volume/, other);
    for (const kind of [SNAPSHOTS, CLAIMS] as Resource[])
      expect(await host.list(kind, { namespace: other.workloadNamespace })).toEqual([]);

    await other.kubectl(['delete', 'pvc,volumesnapshots,volumesnapshotcontents', '--all', '--timeout=60s']);
    expect([hasData(), (await untilTaken('private')).hostHandle]).toEqual([true, hostHandle]);
  });
});

test("a tenant's choice of a default class replaces the host's for that driver alone", async () => {
  const usual = await read(tenant.client, CLASSES, { name: 'usual' });
  const fields = { driver: 'other.example.com', deletionPolicy: 'Delete' };
  const [offered, chosen] = [{ name: 'other-offered', annotations: IS_DEFAULT }, { name: 'other-chosen' }];
  for (const metadata of [offered, chosen]) {
    await host.create(CLASSES, { metadata, ...fields });
    await until(tenant.client, CLASSES, metadata, { metadata });
  }
  await tenant.client.patch(CLASSES, chosen, { metadata: { annotations: IS_DEFAULT } });
  await eventually(async () => {
    const defaults = (await tenant.client.list(CLASSES)).filter(isDefaultSnapshotClass);
    expect(defaults.map(({ metadata }) => metadata.name)).toEqual(['other-chosen', 'usual']);
  });
  for (const metadata of [offered, chosen]) {
    await host.delete(CLASSES, { metadata });
    await untilGone(tenant.client, CLASSES, metadata);
  }
  expect(await read(tenant.client, CLASSES, usual.metadata)).toEqual(usual);
});

test("a tenant's own snapshot controller works beside the syncer, and neither keeps rewriting an error", async () => {
  const { tools, folder } = provider.host.server;
  const flags = [`--kubeconfig=${tenant.kubeconfig}`, '--kube-api-qps=500', '--kube-api-burst=500'];
  const controller = new Program(join(tools, 'snapshot-controller'), flags, join(folder, 'own-controller.log'));
  try {
    await untilEvent(await createSnapshot('shared', 'shared', 'usual'), 'SnapshotContentCreationFailed', /shared/);
    await eventually(async () => {
      const before = await read(tenant.client, SNAPSHOTS, at('shared'));
      await sleep(1500);
      expect(await read(tenant.client, SNAPSHOTS, at('shared'))).toEqual(before);
    });
    await createClaim('shared');
    const { snapshot, hostContent } = await untilTaken('shared');
    await remove(CLAIMS, { metadata: at('shared') });
    await remove(SNAPSHOTS, snapshot);
    await untilGone(host, CONTENTS, hostContent);
  } finally {
    await controller.end();
  }
});

describe('the host', () => {
  let precious: Taken;
  let ordinary: Taken;
  let archived: Taken;

  test('refuses a snapshot beyond the quota or of a class that is not allowed, until the setting changes', async () => {
    const present = (await host.list(SNAPSHOTS, { namespace: tenant.workloadNamespace })).length;
    await setSpec({ quota: { hard: { [COUNT]: present } }, storage: { allowedSnapshotClasses: ['usual'] } });
    await untilGone(tenant.client, CLASSES, { name: 'archive' });
    const quota = { namespace: tenant.workloadNamespace, name: QUOTA_NAME };
    await until(host, core.QUOTAS, quota, { status: { hard: { [COUNT]: String(present) } } });
    await untilEvent(await createSnapshot('extra', 'first'), 'SnapshotFailed', /exceeded quota.*spec.quota/);
    await untilEvent(await createSnapshot('archived', 'first', 'archive'), 'NotAllowed', /allowedSnapshotClasses/);
    await setSpec({ quota: null, storage: null });
    [ordinary, archived] = await Promise.all([untilTaken('extra'), untilTaken('archived')]);
    expect(archived.content.spec.deletionPolicy).toBe('Retain');
  });

  test('deletes a snapshot that the tenant deleted while the host lacked it', async () => {
    const { snapshot, content, onHost, hasData } = await take('absent');
    await provider.manager.without(async () => {
      await host.delete(SNAPSHOTS, { metadata: onHost });
      await until(tenant.client, SNAPSHOTS, snapshot.metadata, { status: { readyToUse: false } });
      await tenant.client.delete(SNAPSHOTS, snapshot);
      await untilEvent(content, 'Waiting', /kept until the host has made snapshot .* again/);
    });
    await eventually(async () => expect(hasData()).toBe(false));
    await untilGone(host, SNAPSHOTS, onHost);
  });

  test('learns of a Retain that was set while it lacked the snapshot, though the content is deleted too', async () => {
    const taken = await take('late');
    const { snapshot, content, onHost, hasData } = taken;
    const twin = await preProvision('late-twin', onHost.name);
    await untilTaken('late-twin');
    await provider.manager.without(async () => {
      await host.delete(SNAPSHOTS, { metadata: onHost });
      await until(tenant.client, SNAPSHOTS, snapshot.metadata, { status: { readyToUse: false } });
      // It is not the last with that handle, so its policy has no say.
      await remove(SNAPSHOTS, twin);
      await retain(taken);
      await remove(SNAPSHOTS, snapshot);
      await tenant.client.delete(CONTENTS, content);
      await untilEvent(content, 'Waiting', /kept until the host has made snapshot .* again/);
    });
    await untilGone(tenant.client, CONTENTS, content.metadata);
    const { metadata } = await read(host, SNAPSHOTS, onHost);
    expect([metadata.annotations?.[`${OURS}/reclaim-policy`], hasData()]).toEqual(['Retain', true]);
    await host.patch(SNAPSHOTS, onHost, { metadata: { annotations: { [`${OURS}/reclaim`]: 'true' } } });
    await eventually(async () => expect(hasData()).toBe(false));
  });

  test('has every snapshot again after the workload namespace is deleted', async () => {
    precious = await take('precious');
    const handles = async () => (await host.list(CONTENTS)).map((one) => api.snapshotHandleOf(one) ?? '').sort();
    const before = await handles();
    const { status } = precious.snapshot;
    await provider.manager.without(async () => {
      await host.delete(core.NAMESPACES, { metadata: { name: tenant.workloadNamespace } });
      for (const name of ['precious', 'extra', 'archived'])
        await until(tenant.client, SNAPSHOTS, at(name), { status: { readyToUse: false } });
    });
    [precious, ordinary, archived] = await Promise.all([
      untilTaken('precious'),
      untilTaken('extra'),
      untilTaken('archived'),
    ]);
    await eventually(async () => expect(await handles()).toEqual(before));
    expect(precious.snapshot.status).toEqual(status);
    expect(await restored('rebound', { dataSource: from('precious') })).toBe('precious');
  });

  test('has every snapshot after a restore, and keeps the data of one that the backup lacks', async () => {
    const { namespace, name: clusterName } = tenant;
    const metadata = { namespace, name: 'backup' };
    const resources = { requests: { storage: '1Gi' } };
    await host.create(CLAIMS, {
      metadata,
      spec: { storageClassName: 'csi', accessModes: ['ReadWriteOnce'], resources },
    });
    await host.create(core.SECRETS, { metadata, stringData: { passphrase: 'secret' } });
    const storage = { claimName: 'backup', passphraseSecretName: 'backup' };
    await host.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage, volumes: { enabled: false } } });
    await untilCondition(host, NESTED_BACKUPS, metadata, 'Ready');
    await createSnapshot('late', 'precious');
    const late = await untilTaken('late');

    await host.create(NESTED_RESTORES, { metadata, spec: { clusterName, source: { backupName: 'backup' } } });
    await untilCondition(host, NESTED_RESTORES, metadata, 'Ready');
    await untilAvailable(provider.host, tenant);
    expect(await tenant.client.get(SNAPSHOTS, at('late'))).toBeUndefined();
    expect(await restored('after-restore', { dataSource: from('precious') })).toBe('precious');
    await preProvision('found', late.onHost.name);
    expect(await restored('found', { dataSource: from('found') })).toBe('precious');
  }, 300_000);

  test("names each snapshot among a deletion's losses", async () => {
    const [destroyed, kept] = describeLosses({}, await findStored(host, tenant), true).split('This keeps:');
    expect(destroyed).toContain('volume snapshot default/extra\n');
    expect(kept).toContain('volume snapshot default/archived\n');
  });

  test('keeps only the retained ones of a deleted Cluster, even one retained just before with no syncer', async () => {
    await provider.syncer.without(async () => {
      await retain(precious);
      await host.delete(CLUSTERS, { metadata: { namespace: tenant.namespace, name: tenant.name } });
      await untilGone(host, CLUSTERS, tenant);
    });
    const kept = [precious, archived].map(({ hostContent }) => hostContent.name).sort();
    await eventually(async () =>
      expect((await host.list(CONTENTS)).map(({ metadata }) => metadata.name)).toEqual(kept),
    );
    expect([precious, archived, ordinary].map(({ hasData }) => hasData())).toEqual([true, true, false]);
    const row = `${precious.hostContent.name} +team-a/demo +default/precious +${precious.onHost.name}`;
    expect(await runbook('Find retained snapshots')).toMatch(new RegExp(row));
    await runbook('Delete a retained snapshot', { CONTENT: archived.hostContent.name });
    expect(archived.hasData()).toBe(false);
  });

  test('gives a retained snapshot to another tenant, whose deletion leaves it and empties the namespace', async () => {
    tenant = other;
    await runbook('Give a snapshot to a tenant', { CONTENT: precious.hostContent.name });
    await preProvision('gift', precious.onHost.name);
    expect(await restored('gift', { dataSource: from('gift') })).toBe('precious');
    await until(tenant.client, CONTENTS, { name: 'gift' }, { spec: { deletionPolicy: 'Retain' } });
    const own = await take('own');

    await host.delete(CLUSTERS, { metadata: { namespace: tenant.namespace, name: tenant.name } });
    await untilGone(host, CLUSTERS, tenant);
    expect(await host.list(SNAPSHOTS, { namespace: 'kept' })).toEqual([]);
    await untilGone(host, CONTENTS, own.hostContent);
    expect([precious.hasData(), own.hasData()]).toEqual([true, false]);
    const labels = { [`${OURS}/volume-state`]: 'Retained', [`${OURS}/tenant`]: tenant.id };
    expect(await host.list(CONTENTS)).toMatchObject([{ metadata: { labels } }]);
  });

  test('gives it to a new Cluster of that name only if that starts from earlier data, also after a move', async () => {
    const { namespace, name, id } = tenant;
    // None of these Clusters needs to start.
    provider.host.kubelet.ignores = (pod) => pod.metadata.namespace === namespace && !isDeleting(pod);
    const fresh = { namespace, name, edit: withoutWorkers };
    const onHost = { namespace: id, name: precious.onHost.name };
    async function adopt(): Promise<api.Snapshot> {
      await applyCluster(provider.host, {
        ...fresh,
        controlPlane: { etcd: { storage: { adoptExistingClaim: true } } },
      });
      const annotations = { [`${OURS}/cluster-uid`]: (await read(host, CLUSTERS, tenant)).metadata.uid };
      const metadata = { annotations, labels: { [`${OURS}/volume-state`]: 'InUse' } };
      await eventually(async () => expect(await host.list(CONTENTS)).toMatchObject([{ metadata }]));
      return until(host, SNAPSHOTS, onHost, { status: { readyToUse: true } });
    }
    const { metadata } = await adopt();
    await moveAway(host, tenant);
    expect((await adopt()).metadata.uid).toBe(metadata.uid);
    await moveAway(host, tenant);
    await applyCluster(provider.host, fresh);
    await untilGone(host, SNAPSHOTS, onHost);
    expect(await host.list(CONTENTS)).toMatchObject([
      { metadata: { labels: { [`${OURS}/volume-state`]: 'Retained' } } },
    ]);
    expect(precious.hasData()).toBe(true);
  });

  test('keeps it from a Cluster in a namespace that was made again, though it was in use until then', async () => {
    const { namespace, name, id } = tenant;
    const controlPlane = { etcd: { storage: { adoptExistingClaim: true } } };
    const adopting = { namespace, name, edit: withoutWorkers, controlPlane };
    const onHost = { namespace: id, name: precious.onHost.name };
    const untilState = (state: string) =>
      eventually(async () =>
        expect(await host.list(CONTENTS)).toMatchObject([
          { metadata: { labels: { [`${OURS}/volume-state`]: state } } },
        ]),
      );
    async function deleteNamespace(gone: string): Promise<void> {
      await host.delete(core.NAMESPACES, { metadata: { name: gone } });
      await untilGone(host, core.NAMESPACES, { name: gone });
    }
    await moveAway(host, tenant);
    await applyCluster(provider.host, adopting);
    await until(host, SNAPSHOTS, onHost, { status: { readyToUse: true } });
    await untilState('InUse');
    await moveAway(host, tenant);
    await deleteNamespace(namespace);
    await provider.manager.without(async () => {
      await deleteNamespace(id);
      await applyCluster(provider.host, adopting);
      await untilState('InUse');
    });
    for (const content of await host.list(CONTENTS))
      await untilEvent(content, 'FailedBinding', /earlier namespace/, { ...tenant, client: host });
    // The syncer would otherwise wait for it to come back.
    await untilState('Retained');
    expect([await host.get(SNAPSHOTS, onHost), precious.hasData()]).toEqual([undefined, true]);
  });
});
