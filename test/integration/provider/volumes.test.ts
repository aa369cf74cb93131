import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';
import type { Client } from '../../../src/kube/client.js';
import { aborted } from '../../../src/kube/clock.js';
import type { KubeObject, Metadata, Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { moveAway, withoutWorkers } from '../../support/in-process/move.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  applyCluster,
  read,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilGone,
  untilUsable,
} from '../../support/in-process/tenant.js';
import { blocksOf } from '../../support/manual.js';
import { run } from '../../support/shell.js';

const { CLAIMS, PERSISTENT_VOLUMES: VOLUMES, STORAGE_CLASSES: CLASSES } = core;
const OURS = 'nested.cluster.x-k8s.io';
const HAND_MADE = { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, hostPath: { path: '/data' } };
const provider = useProvider();
let host: Client;
let tenant: Tenant;

const at = (name: string) => ({ namespace: 'default', name });
const sized = (storage: string) => ({ resources: { requests: { storage } } });
const inState = (state: string) => ({ metadata: { labels: { [`${OURS}/volume-state`]: state } } });
const hasData = (volume: string) => existsSync(join(provider.host.server.folder, 'volumes', volume));
const hostClaims = () => host.list(CLAIMS, { namespace: tenant.workloadNamespace });
const editVolume = (name: string, spec: object, metadata = {}) =>
  tenant.client.patch(VOLUMES, { name }, { metadata, spec });
const retain = (name: string) => editVolume(name, { persistentVolumeReclaimPolicy: 'Retain' });

const untilVolume = (client: Client, name: string, wanted: Record<string, unknown>) =>
  eventually(async () => expect(await read(client, VOLUMES, { name })).toMatchObject(wanted));

const createClaim = (name: string, spec: core.Claim['spec'] = {}, metadata: Partial<Metadata> = {}) =>
  tenant.client.create(CLAIMS, {
    metadata: { ...at(name), ...metadata },
    spec: { accessModes: ['ReadWriteOnce'], ...sized('1Gi'), ...spec },
  });

/** Returns the volume's name. */
const untilBound = (name: string) =>
  eventually(async () => {
    const { spec, status } = await read(tenant.client, CLAIMS, at(name));
    expect(status?.phase).toBe('Bound');
    return spec?.volumeName ?? '';
  });

async function bound(...given: Parameters<typeof createClaim>): Promise<string> {
  await createClaim(...given);
  const volume = await untilBound(given[0]);
  await untilVolume(host, volume, inState('InUse'));
  return volume;
}

async function deleteClaim(name: string): Promise<void> {
  await tenant.client.delete(CLAIMS, { metadata: at(name) });
  await untilGone(tenant.client, CLAIMS, at(name));
}

async function released(name: string, spec: core.Claim['spec']): Promise<string> {
  const volume = await bound(name, spec);
  await retain(volume);
  await deleteClaim(name);
  await untilVolume(tenant.client, volume, { status: { phase: 'Released' } });
  return volume;
}

const untilEvent = ({ metadata }: KubeObject, reason: string, message: RegExp, client = tenant.client) =>
  eventually(async () =>
    expect(await client.list(core.EVENTS, { fieldSelector: `involvedObject.uid=${metadata.uid}` })).toContainEqual(
      expect.objectContaining({ reason, message: expect.stringMatching(message) }),
    ),
  );

async function expectRefused(claim: core.Claim, reason: string, message: RegExp): Promise<void> {
  await untilEvent(claim, reason, message);
  const origins = (await hostClaims()).map(({ metadata }) => metadata.annotations?.[`${OURS}/origin-uid`]);
  expect(origins).not.toContain(claim.metadata.uid);
}

/** So that the volumes of tests that run at once do not fit each other's claims. */
async function ownClass(name: string, fields: Partial<core.StorageClass> = {}) {
  await host.create(CLASSES, { metadata: { name }, provisioner: 'lab.local/volumes', ...fields });
  await eventually(() => read(tenant.client, CLASSES, { name }));
  return { storageClassName: name };
}

async function runbook(heading: string, variables: Record<string, string> = {}): Promise<string> {
  const script = blocksOf('docs/concepts/volumes.md', 'sh', heading).join('\n');
  expect(script).toContain('kubectl');
  const kubeconfig = join(provider.host.server.folder, 'runbook.kubeconfig');
  copyFileSync(provider.host.server.kubeconfig, kubeconfig);
  const env = { ...variables, KUBECONFIG: kubeconfig, PATH: `${provider.host.server.tools}:${process.env.PATH}` };
  await run('kubectl', ['config', 'set-context', '--current', `--namespace=${tenant.namespace}`], { env });
  return run('bash', ['-euo', 'pipefail', '-c', script], { env });
}

async function deleteCluster(): Promise<void> {
  await host.delete(CLUSTERS, { metadata: { namespace: tenant.namespace, name: tenant.name } });
  await untilGone(host, CLUSTERS, tenant);
}

/** A volume of the host's administrator, which is then given to the tenant. */
async function give(name: string, spec: object, origin?: string): Promise<void> {
  const annotations = {
    [`${OURS}/give-to`]: `${tenant.namespace}/${tenant.name}`,
    ...(origin && { [`${OURS}/origin`]: origin }),
  };
  await host.create(VOLUMES, { metadata: { name, annotations }, spec: { ...spec, ...HAND_MADE } });
  await untilVolume(host, name, { status: { phase: 'Bound' } });
}

beforeAll(async () => {
  host = provider.host.client;
  tenant = await provider.createTenant({ namespace: 'team-a', name: 'demo' });
});

describe('a claim', () => {
  test.concurrent('gets the smallest Available volume that fits, and a new one when none does', async () => {
    const spec = await ownClass('best');
    const [small, medium, large] = await Promise.all(
      ['1Gi', '3Gi', '5Gi'].map((size, index) => released(`best-${index}`, { ...spec, ...sized(size) })),
    );
    for (const volume of [small, medium, large]) await editVolume(volume ?? '', { claimRef: null });
    expect(await bound('best', { ...spec, ...sized('2Gi') })).toBe(medium);
    expect([small, medium, large]).not.toContain(await bound('shared', { ...spec, accessModes: ['ReadWriteMany'] }));
    const rivals = await Promise.all(['rival-a', 'rival-b'].map((name) => bound(name, spec)));
    expect(new Set(rivals)).toEqual(new Set([small, large]));
  });

  test.concurrent('with a selector and an empty class waits for a volume that matches', async () => {
    const volume = await released('selected-old', await ownClass('selected'));
    const claim = await createClaim('selected', { storageClassName: '', selector: { matchLabels: { a: 'b' } } });
    await expectRefused(claim, 'NotSupported', /spec.selector.*no Available PersistentVolume/);
    await editVolume(volume, { claimRef: null, storageClassName: '' }, { labels: { a: 'b' } });
    expect(await untilBound('selected')).toBe(volume);
  });

  test.concurrent('that a volume does not fit is refused, whichever names the other', async () => {
    const spec = await ownClass('named');
    const volumeName = await released('named-old', spec);
    await expectRefused(await createClaim('early', { ...spec, volumeName }), 'Waiting', /clear its spec.claimRef/);
    await deleteClaim('early');
    await editVolume(volumeName, { claimRef: { name: 'large', uid: null } });
    await expectRefused(await createClaim('large', { ...spec, ...sized('2Gi') }), 'VolumeMismatch', /holds 1Gi/);
    await deleteClaim('large');
    await editVolume(volumeName, { claimRef: null });
    const block = await createClaim('block', { ...spec, volumeName, volumeMode: 'Block' });
    await expectRefused(block, 'VolumeMismatch', /volumeMode/);
    expect(await bound('named', { ...spec, volumeName })).toBe(volumeName);
  });

  test.concurrent('that waits for a pod takes a volume that is reserved for it later', async () => {
    const volume = await released('late-old', await ownClass('late-old'));
    const claim = await createClaim('late', await ownClass('late', { volumeBindingMode: 'WaitForFirstConsumer' }));
    await eventually(() => read(host, CLAIMS, tenant.onHost(claim.metadata)));
    await editVolume(volume, { claimRef: { name: 'late', uid: claim.metadata.uid } });
    expect(await untilBound('late')).toBe(volume);
    await untilGone(host, CLAIMS, tenant.onHost(claim.metadata));
  });

  test.concurrent('whose pod waits for a provisioner takes the volume that it names later, and the pod runs', async () => {
    const spec = await ownClass('stuck', { provisioner: 'example.test/none' });
    const volumeName = await released('stuck-old', await ownClass('stuck-old'));
    await createClaim('stuck', spec);
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'stuck' } }];
    const containers = [{ name: 'main', image: 'busybox:1' }];
    const pod = await tenant.client.create(core.PODS, { metadata: at('stuck'), spec: { containers, volumes } });
    await eventually(() => read(host, core.PODS, tenant.onHost(pod.metadata)));
    await editVolume(volumeName, { ...spec, claimRef: { name: 'nobody', uid: null } });
    await tenant.client.patch(CLAIMS, at('stuck'), { spec: { volumeName } });
    await editVolume(volumeName, { claimRef: null });
    await eventually(async () =>
      expect((await read(tenant.client, core.PODS, at('stuck'))).status?.phase).toBe('Running'),
    );
    const { spec: mounted } = await read(host, core.PODS, tenant.onHost(pod.metadata));
    expect(mounted?.volumes?.[0]?.persistentVolumeClaim?.claimName).toBe(tenant.onHost(at('stuck-old')).name);
    await tenant.client.delete(core.PODS, pod);
  });

  test.concurrent('that a hand-made volume fits gets no empty one, until that volume is deleted', async () => {
    const spec = await ownClass('own');
    const own = await tenant.client.create(VOLUMES, {
      metadata: { name: 'own' },
      spec: { ...spec, ...HAND_MADE },
    });
    await expectRefused(await createClaim('own', spec), 'NotSupported', /PersistentVolume own is the match/);
    await untilEvent(own, 'NotSupported', /never reaches the host/);
    expect((await read(tenant.client, VOLUMES, own.metadata)).status).toEqual(own.status);
    await tenant.client.delete(VOLUMES, own);
    expect(await untilBound('own')).toMatch(/^pvc-/);
  });

  test.concurrent('gets the class of the old annotation', async () => {
    const { storageClassName } = await ownClass('beta');
    const annotations = { 'volume.beta.kubernetes.io/storage-class': storageClassName };
    const name = await bound('beta', {}, { annotations });
    expect((await read(host, VOLUMES, { name })).spec?.storageClassName).toBe(storageClassName);
  });

  test.concurrent('is not cloned by a provisioner that could ignore its source', async () => {
    const spec = await ownClass('clone');
    await bound('source', spec);
    const dataSource = { kind: 'PersistentVolumeClaim', name: 'source' };
    await expectRefused(await createClaim('clone', { ...spec, dataSource }), 'NotSupported', /only a CSI volume/);
    expect((await read(tenant.client, CLAIMS, at('clone'))).status?.phase).toBe('Pending');
  });

  test.concurrent('that is deleted takes its volume along, at once or when that is no longer retained', async () => {
    const spec = await ownClass('gone');
    const [first, second] = await Promise.all([bound('gone', spec), released('gone-later', spec)]);
    await deleteClaim('gone');
    await untilGone(host, VOLUMES, { name: first });
    expect([first, second].map(hasData)).toEqual([false, true]);
    await editVolume(second, { persistentVolumeReclaimPolicy: 'Delete' });
    await Promise.all([host, tenant.client].map((client) => untilGone(client, VOLUMES, { name: second })));
  });

  test.concurrent('whose volume is gone is Lost, and says so', async () => {
    const volume = await bound('lost', await ownClass('lost'));
    const { name } = tenant.onHost(at('lost'));
    await runbook('Delete a host claim for good', { CLAIM: name, WORKLOAD_NAMESPACE: tenant.workloadNamespace });
    await untilGone(host, VOLUMES, { name: volume });
    await untilEvent(await read(tenant.client, CLAIMS, at('lost')), 'ClaimLost', new RegExp(`no data.*${volume}`));
    expect((await read(tenant.client, CLAIMS, at('lost'))).status?.phase).toBe('Lost');
  });

  test.concurrent('that names no class gets the newest default, when one appears', async () => {
    const isDefault = (value: string) => ({ annotations: { 'storageclass.kubernetes.io/is-default-class': value } });
    await ownClass('younger');
    await tenant.client.patch(CLASSES, { name: 'standard' }, { metadata: isDefault('false') });
    await eventually(async () => {
      const wanted = { metadata: at('dry'), spec: { accessModes: ['ReadWriteOnce'], ...sized('1Gi') } };
      expect((await tenant.client.create(CLAIMS, wanted, { dryRun: true })).spec?.storageClassName).toBeUndefined();
    });
    await expectRefused(await createClaim('classless'), 'Waiting', /no default/);
    await host.patch(CLASSES, { name: 'younger' }, { metadata: isDefault('true') });
    await untilVolume(host, await untilBound('classless'), { spec: { storageClassName: 'younger' } });
    await host.patch(CLASSES, { name: 'younger' }, { metadata: isDefault('false') });
  });
});

describe('a class that the host lacks', () => {
  const isDefault = (value: string) => ({ annotations: { 'storageclass.kubernetes.io/is-default-class': value } });
  const classesOf = (name: string) =>
    Promise.all(
      [tenant.client, host].map(async (client) => (await read(client, VOLUMES, { name })).spec?.storageClassName),
    );

  test("is served by the host's default, also as the tenant's own default, and its volumes keep its name", async () => {
    const metadata = { name: 'gp3', ...isDefault('true') };
    const own = { metadata, provisioner: 'ebs.csi.aws.com', reclaimPolicy: 'Retain', allowVolumeExpansion: true };
    await tenant.client.create(CLASSES, own);
    await eventually(async () => {
      const wanted = { metadata: at('dry'), spec: { accessModes: ['ReadWriteOnce'], ...sized('1Gi') } };
      expect((await tenant.client.create(CLAIMS, wanted, { dryRun: true })).spec?.storageClassName).toBe('gp3');
    });
    const volume = await bound('delivered');
    expect(await classesOf(volume)).toEqual(['gp3', 'standard']);
    await untilEvent(await read(tenant.client, CLAIMS, at('delivered')), 'StorageClassMapped', /its class standard/);
    await tenant.client.patch(CLAIMS, at('delivered'), { spec: sized('2Gi') });
    await untilVolume(tenant.client, volume, { spec: { capacity: { storage: '2Gi' } } });

    await deleteClaim('delivered');
    await editVolume(volume, { claimRef: null });
    expect(await bound('delivered-again')).toBe(volume);
    await tenant.client.delete(CLASSES, own);
  });

  test('is served by the class that the NestedCluster maps it to, and appears in the tenant', async () => {
    await ownClass('quick');
    const claim = await createClaim('mapped', { storageClassName: 'io2' });
    await expectRefused(claim, 'RefusedByHost', /spec.storage.classes/);
    await host.patch(NESTED_CLUSTERS, tenant, { spec: { storage: { classes: { io2: 'quick' } } } });
    expect(await classesOf(await untilBound('mapped'))).toEqual(['io2', 'quick']);
    expect((await eventually(() => read(tenant.client, CLASSES, { name: 'io2' }))).provisioner).toBe(
      'lab.local/volumes',
    );
    await host.patch(NESTED_CLUSTERS, tenant, { spec: { storage: null } });
    await untilGone(tenant.client, CLASSES, { name: 'io2' });
  });
});

describe('a given volume', () => {
  afterEach(() => {
    provider.syncer.intercept = undefined;
  });

  test('goes to its claim, or to one that it fits, though the tenant has not been shown it yet', async () => {
    const spec = await ownClass('given');
    provider.syncer.intercept = ({ method, path }, send) =>
      method === 'POST' && path.includes('/persistentvolumes') ? Promise.reject(new Error('not yet')) : send();
    await Promise.all([give('reserved', spec, 'default/heir'), give('free', spec)]);
    for (const name of ['anyone', 'heir']) {
      const { uid } = (await createClaim(name, spec)).metadata;
      await eventually(async () =>
        expect((await hostClaims()).map(({ metadata }) => metadata.annotations?.[`${OURS}/origin-uid`])).toContain(uid),
      );
    }
    provider.syncer.intercept = undefined;
    expect([await untilBound('heir'), await untilBound('anyone')]).toEqual(['reserved', 'free']);
  });

  test('is retained though the tenant already shows it with Delete, as a clone does', async () => {
    const spec = { storageClassName: 'shown', persistentVolumeReclaimPolicy: 'Delete' };
    const csi = { driver: OURS, volumeHandle: 'shown' };
    const shown = await tenant.client.create(VOLUMES, {
      metadata: { name: 'shown' },
      spec: { ...spec, ...HAND_MADE, hostPath: undefined, csi },
    });
    await give('shown', spec);
    await untilEvent(shown, 'VolumeRetained', /set to Retain/);
    expect((await read(tenant.client, VOLUMES, shown.metadata)).spec?.persistentVolumeReclaimPolicy).toBe('Retain');
  });
});

describe('after a restore', () => {
  const spec = { storageClassName: 'standard' };
  const untilRecorded = (name: string, policy: string) =>
    untilVolume(host, name, { metadata: { annotations: { [`${OURS}/reclaim-policy`]: policy } } });
  let precious: string;
  let ordinary: string;
  let left: string;

  beforeAll(async () => {
    const { namespace, name: clusterName } = tenant;
    const metadata = { namespace, name: 'backup' };
    const waiting = await ownClass('waiting', { volumeBindingMode: 'WaitForFirstConsumer' });
    [precious, ordinary] = await Promise.all([bound('precious', spec), bound('ordinary', spec)]);
    await host.create(CLAIMS, { metadata, spec: { ...waiting, accessModes: ['ReadWriteOnce'], ...sized('1Gi') } });
    await host.create(core.SECRETS, { metadata, stringData: { passphrase: 'secret' } });
    const storage = { claimName: 'backup', passphraseSecretName: 'backup' };
    await host.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage, volumes: { enabled: false } } });
    await untilCondition(host, NESTED_BACKUPS, metadata, 'Ready');

    await Promise.all([retain(precious), createClaim('unbound', waiting)]);
    left = await bound('left', spec);
    await untilRecorded(precious, 'Retain');
    await eventually(() => read(host, CLAIMS, tenant.onHost(at('unbound'))));
    await host.create(NESTED_RESTORES, { metadata, spec: { clusterName, source: { backupName: 'backup' } } });
    await untilCondition(host, NESTED_RESTORES, metadata, 'Ready');
    await untilAvailable(provider.host, tenant);
    // Later tests count the host's volumes.
    for (const kind of [NESTED_RESTORES, NESTED_BACKUPS, CLAIMS] as Resource[]) {
      await host.delete(kind, { metadata });
      await untilGone(host, kind, metadata);
    }
  }, 300_000);

  test('a volume that was retained since the backup still is, until the tenant says otherwise', async () => {
    await untilEvent(
      await eventually(() => read(tenant.client, VOLUMES, { name: precious })),
      'VolumeRetained',
      /set to Retain/,
    );
    const policyOf = async (name: string) =>
      (await read(tenant.client, VOLUMES, { name })).spec?.persistentVolumeReclaimPolicy;
    expect([await policyOf(precious), await policyOf(ordinary)]).toEqual(['Retain', 'Delete']);
    const { lastRestore } = (await read(host, NESTED_CONTROL_PLANES, tenant)).status ?? {};
    const annotations = { [`${OURS}/reclaim-policy`]: 'Retain', [`${OURS}/reclaim-policy-source`]: lastRestore };
    await untilVolume(host, precious, { metadata: { annotations } });
    await editVolume(precious, { persistentVolumeReclaimPolicy: 'Delete' });
    await untilRecorded(precious, 'Delete');
  });

  test('a claim gets the data of a vanished one of its name only if that is what it asks for', async () => {
    const dataSource = { kind: 'PersistentVolumeClaim', name: 'ordinary' };
    await expectRefused(await createClaim('left', { ...spec, dataSource }), 'VolumeMismatch', /earlier claim.*source/);
    await deleteClaim('left');
    expect([await bound('left', spec), hasData(left)]).toEqual([left, true]);
  });

  test('a claim does not get the host claim of a vanished one that had no volume', async () => {
    expect(await read(host, VOLUMES, { name: await bound('unbound', spec) })).toMatchObject({ spec });
    await untilGone(host, CLAIMS, tenant.onHost(at('unbound')));
  });
});

describe('a volume', () => {
  const spec = { storageClassName: 'standard' };
  const bindings = async () =>
    Object.fromEntries(
      (await hostClaims()).map(({ metadata, spec, status }) => [
        spec?.volumeName,
        [metadata.name, status?.phase, metadata.annotations?.[`${OURS}/origin-uid`]],
      ]),
    );
  let kept: string;
  let spare: string;

  test('is bound again after its host claim is deleted, even if the manager is down at the time', async () => {
    [kept, spare] = await Promise.all([bound('kept', spec), bound('spare', spec)]);
    const before = await bindings();
    await provider.manager.without(async () => {
      await host.delete(CLAIMS, { metadata: tenant.onHost(at('kept')) });
      await expectRefused(await read(tenant.client, CLAIMS, at('kept')), 'Waiting', /The data is kept/);
    });
    await eventually(async () => expect(await bindings()).toEqual(before));
    expect(hasData(kept)).toBe(true);
  });

  test('is bound again after the workload namespace is deleted, and no other is made', async () => {
    const names = async () => (await host.list(VOLUMES)).map(({ metadata }) => metadata.name);
    const [before, volumes] = [await bindings(), await names()];
    await host.delete(core.NAMESPACES, { metadata: { name: tenant.workloadNamespace } });
    await runbook('After a workload namespace is deleted');
    await eventually(async () => expect(await bindings()).toEqual(before));
    expect(await names()).toEqual(volumes);
    expect([await untilBound('kept'), hasData(kept)]).toEqual([kept, true]);
  });

  test('outlives its Cluster if it was retained just before, with the syncer down, and no other does', async () => {
    const isRetained = ({ spec }: core.PersistentVolume) => spec?.persistentVolumeReclaimPolicy === 'Retain';
    let retained: string[] = [];
    await provider.syncer.without(async () => {
      await Promise.all([retain(kept), retain(spare)]);
      retained = (await tenant.client.list(VOLUMES)).filter(isRetained).map(({ metadata }) => metadata.name);
      await deleteCluster();
    });
    await eventually(async () =>
      expect((await host.list(VOLUMES)).map(({ metadata }) => metadata.name)).toEqual(retained),
    );
    expect(await runbook('Find retained volumes')).toMatch(new RegExp(`${kept} +team-a/demo +default/kept +1Gi`));
    await runbook('Delete a retained volume', { VOLUME: spare });
    expect([kept, spare].map(hasData)).toEqual([true, false]);
  });

  test("goes to another namespace's tenant only when the host's administrator gives it", async () => {
    const storage = { adoptExistingClaim: true, deletionPolicy: 'Retain' } as const;
    tenant = await provider.createTenant({ namespace: 'team-b', name: 'demo', controlPlane: { etcd: { storage } } });
    await expectRefused(await createClaim('taker', { ...spec, volumeName: kept }), 'NotSupported', /there is no/);
    await deleteClaim('taker');
    await host.patch(VOLUMES, { name: kept }, { metadata: { annotations: { [`${OURS}/give-to`]: 'demo' } } });
    await untilEvent(await read(host, VOLUMES, { name: kept }), 'FailedBinding', /no Cluster "demo"/, host);

    await runbook('Give a volume to a tenant', { VOLUME: kept });
    await untilVolume(tenant.client, kept, {
      spec: { persistentVolumeReclaimPolicy: 'Retain', claimRef: at('kept') },
      status: { phase: 'Available' },
    });
    expect([await bound('kept', spec), hasData(kept)]).toEqual([kept, true]);
  });

  test('of a retained tenant stays whatever its policy, and the Cluster that adopts the tenant has it again', async () => {
    const plain = await bound('plain', spec);
    await deleteCluster();
    await untilVolume(host, plain, inState('Retained'));
    const controlPlane = { etcd: { storage: { adoptExistingClaim: true } } };
    tenant = await provider.createTenant({ namespace: 'team-b', name: 'demo', controlPlane });
    await untilVolume(host, plain, {
      metadata: { annotations: { [`${OURS}/reclaim-policy`]: 'Delete' } },
      status: { phase: 'Bound' },
    });
    expect([await untilBound('plain'), await untilBound('kept'), hasData(plain)]).toEqual([plain, kept, true]);
  });

  test("that is retained outlives its Cluster's namespace, and the others go", async () => {
    const plain = await untilBound('plain');
    // A slow start is reported as an interruption, and while that stands a deletion retains every volume.
    await untilCondition(host, NESTED_CLUSTERS, tenant, 'SyncReady');
    await host.delete(core.NAMESPACES, { metadata: { name: tenant.namespace } });
    await untilGone(host, NESTED_CONTROL_PLANES, tenant);
    await untilGone(host, VOLUMES, { name: plain });
    expect(await runbook('Find retained volumes')).toMatch(new RegExp(`${kept} +team-b/demo +default/kept`));
    expect(hasData(kept)).toBe(true);
  });

  test('is not adopted from a namespace that was deleted and made again', async () => {
    await untilGone(host, core.NAMESPACES, { name: tenant.namespace });
    const controlPlane = { etcd: { storage: { adoptExistingClaim: true } } };
    await applyCluster(provider.host, { namespace: tenant.namespace, name: tenant.name, controlPlane });
    await untilEvent(await read(host, VOLUMES, { name: kept }), 'FailedBinding', /earlier namespace/, host);
    expect(await hostClaims()).toEqual([]);
  });

  test('outlives its Cluster if the tenant cannot be asked, and the syncer has only just frozen', async () => {
    await untilAvailable(provider.host, tenant);
    tenant = await provider.connectTenant(tenant);
    await untilUsable(tenant);
    await eventually(() => read(tenant.client, CLASSES, { name: 'standard' }));
    kept = await bound('frozen', spec);
    const thaw = new AbortController();
    provider.syncer.intercept = (_, send) => aborted(thaw.signal).then(send);
    provider.manager.intercept = (_, send, to) => (to === 'tenant' ? Promise.reject(new Error('no answer')) : send());
    try {
      await retain(kept);
      await deleteCluster();
    } finally {
      thaw.abort();
      provider.syncer.intercept = provider.manager.intercept = undefined;
    }
    await untilVolume(host, kept, inState('Retained'));
    expect(hasData(kept)).toBe(true);
  });

  test('that a move left goes to a new Cluster of the name only if that starts from earlier data', async () => {
    const { namespace, name } = tenant;
    // None of these Clusters needs to start.
    provider.host.kubelet.ignores = ({ metadata }) => metadata.namespace === namespace;
    const edit = withoutWorkers;
    const adopter = { namespace, name, edit, controlPlane: { etcd: { storage: { adoptExistingClaim: true } } } };
    const owner = async () => (await read(host, VOLUMES, { name: kept })).metadata.annotations?.[`${OURS}/cluster-uid`];
    async function adopt(): Promise<core.Claim> {
      await applyCluster(provider.host, adopter);
      const { uid } = (await read(host, CLUSTERS, tenant)).metadata;
      await eventually(async () => expect(await owner()).toBe(uid));
      await untilVolume(host, kept, { ...inState('InUse'), status: { phase: 'Bound' } });
      return read(host, CLAIMS, tenant.onHost(at('frozen')));
    }
    const { metadata } = await adopt();
    await moveAway(host, tenant);
    expect((await adopt()).metadata.uid).toBe(metadata.uid);

    // As the syncer of a tenant that ran would have left it.
    const annotations = { [`${OURS}/reclaim-policy`]: 'Delete', [`${OURS}/given`]: null };
    await host.patch(CLAIMS, metadata, { metadata: { annotations } });
    const earlier = await owner();
    await moveAway(host, tenant);
    await applyCluster(provider.host, { namespace, name, edit });
    await untilGone(host, CLAIMS, metadata);
    await untilCondition(host, NESTED_CONTROL_PLANES, tenant, 'Available', { reason: 'ClaimFromEarlierCluster' });
    provider.host.kubelet.ignores = () => false;
    await deleteCluster();
    await untilVolume(host, kept, inState('Retained'));
    expect([await owner(), hasData(kept)]).toEqual([earlier, true]);
  });
});
