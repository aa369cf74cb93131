import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { KEYRING_KEY } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';
import { PREFIXES } from '../../../src/controllers/control-plane/etcd/access.js';
import { EtcdClient } from '../../../src/etcd/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { secretText } from '../../../src/kube/objects.js';
import { CLAIMS, CONFIG_MAPS, EVENTS, SECRETS, STORAGE_CLASSES } from '../../../src/kube/resources.js';
import { parseKeyring } from '../../../src/pki/keyring.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import { type ClusterName, read, type Tenant, untilCondition, untilGone } from '../../support/in-process/tenant.js';

// With one worker, slow work that ran inside a reconcile would hold up every Cluster.
const provider = useProvider({ concurrency: 1 });
const namespace = 'team';
const slow = { namespace, name: 'slow' };
const other = { namespace, name: 'other' };
const SECRET = { metadata: { namespace: 'default', name: 'old' }, data: { text: btoa('kept') } };
let tenant: Tenant;

/** While it is set, slow work gets no further than its first write. */
let isHeld = false;
let heldCalls = 0;
/** Added to the size that etcd gives for its file. */
let extraFileBytes = 0;

/** It keeps asking on the caller's own connections, so it ends with an error when the manager cuts those. */
async function hold(etcd: EtcdClient): Promise<void> {
  heldCalls++;
  try {
    while (isHeld) await Promise.all([etcd.status(), sleep(200)]);
  } finally {
    heldCalls--;
  }
}

function holdSlowCalls(): void {
  const real = Object.create(null, Object.getOwnPropertyDescriptors(EtcdClient.prototype)) as EtcdClient;
  jest.spyOn(EtcdClient.prototype, 'compareAndSwap').mockImplementation(async function (
    this: EtcdClient,
    key,
    ...rest
  ) {
    if (key.startsWith(PREFIXES.Secret)) await hold(this);
    return real.compareAndSwap.call(this, key, ...rest);
  });
  jest.spyOn(EtcdClient.prototype, 'defragment').mockImplementation(async function (this: EtcdClient) {
    await hold(this);
    return real.defragment.call(this);
  });
  jest.spyOn(EtcdClient.prototype, 'status').mockImplementation(async function (this: EtcdClient) {
    const status = await real.status.call(this);
    return { ...status, dbSize: String(Number(status.dbSize) + extraFileBytes) };
  });
}

const untilHeld = (calls: number) => eventually(() => expect(heldCalls).toBe(calls), 120);

const until = (cluster: ClusterName, type: string, wanted?: Parameters<typeof untilCondition>[4]) =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, cluster, type, wanted, 120);

/** Returns the new generation, once the status shows that it has been reconciled. */
async function change(cluster: ClusterName, spec: object): Promise<number | undefined> {
  const { client } = provider.host;
  const { metadata } = await client.patch(NESTED_CONTROL_PLANES, cluster, { spec });
  await eventually(async () =>
    expect((await read(client, NESTED_CONTROL_PLANES, cluster)).status?.observedGeneration).toBe(metadata.generation),
  );
  return metadata.generation;
}

async function beginRewrite(cluster: ClusterName): Promise<void> {
  isHeld = true;
  await change(cluster, { apiServer: { encryption: { rotateAfter: new Date().toISOString() } } });
  await untilHeld(1);
}

/** Fills with the number of held calls at each write of the manager's that stops or deletes a workload. */
function heldCallsAtStops(): number[] {
  const counts: number[] = [];
  provider.manager.intercept = (request, send) => {
    const { method, path, body = '' } = request;
    const stops = method === 'DELETE' || body.includes('"replicas":0');
    if (stops && /\/namespaces\/team\/(deployments|statefulsets)\//.test(path)) counts.push(heldCalls);
    return send();
  };
  return counts;
}

beforeAll(async () => {
  holdSlowCalls();
  tenant = await provider.createTenant({ ...slow, controlPlane: { etcd: { quota: '16Mi' } } });
  await tenant.client.create(SECRETS, SECRET);
});

describe("while one tenant's Secrets are being stored again", () => {
  beforeAll(async () => {
    const { client } = provider.host;
    // The backup's claim has to be on the node of each etcd that reads it.
    const { provisioner } = await read(client, STORAGE_CLASSES, { name: 'standard' });
    await client.create(STORAGE_CLASSES, {
      metadata: { name: 'late' },
      provisioner,
      volumeBindingMode: 'WaitForFirstConsumer',
    });
    await client.create(CLAIMS, {
      metadata: { namespace, name: 'backups' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, storageClassName: 'late' },
    });
    await client.create(SECRETS, { metadata: { namespace, name: 'key' }, data: { passphrase: btoa('secret') } });
    const spec = { clusterName: slow.name, storage: { claimName: 'backups', passphraseSecretName: 'key' } };
    const { metadata } = await client.create(NESTED_BACKUPS, { metadata: { namespace, name: 'first' }, spec });
    await untilCondition(client, NESTED_BACKUPS, metadata, 'Ready');
    await beginRewrite(slow);
  });

  test('another Cluster starts', async () => {
    const { client } = await provider.createTenant(other);
    expect(await client.create(SECRETS, SECRET)).toMatchObject(SECRET);
    await untilHeld(1);
  });

  test('its own status is kept up to date', async () => {
    const generation = await change(slow, { apiServer: { certSANs: ['slow.example.com'] } });
    await until(slow, 'EncryptionSettled', { reason: 'Rotating', message: /every Secret to be stored again/ });
    expect((await until(slow, 'Available')).observedGeneration).toBe(generation);
    await untilHeld(1);
  });

  test('a manager that stops cancels the work, and the next one resumes it', async () => {
    await provider.manager.without(async () => expect(heldCalls).toBe(0));
    await untilHeld(1);
  });

  test('a pause cancels it', async () => {
    const { client } = provider.host;
    await client.patch(CLUSTERS, slow, { spec: { paused: true } });
    await until(slow, 'Paused');
    expect(heldCalls).toBe(0);
    await client.patch(CLUSTERS, slow, { spec: { paused: false } });
    await untilHeld(1);
  });

  test('a restore cancels it before any pod is stopped, and the rotation then ends', async () => {
    const { client } = provider.host;
    const counts = heldCallsAtStops();
    const spec = { clusterName: slow.name, source: { backupName: 'first' } };
    const { metadata } = await client.create(NESTED_RESTORES, { metadata: { namespace, name: 'back' }, spec });
    await until(slow, 'Available', { reason: 'Restoring' });
    expect(new Set(counts)).toEqual(new Set([0]));

    isHeld = false;
    await untilCondition(client, NESTED_RESTORES, metadata, 'Ready', undefined, 180);
    await until(slow, 'EncryptionSettled');
    const keys = await read(client, SECRETS, { namespace, name: 'slow-encryption' });
    expect(parseKeyring(secretText(keys, KEYRING_KEY))).toHaveLength(1);
    await eventually(async () =>
      expect((await read(tenant.client, SECRETS, SECRET.metadata)).data).toEqual(SECRET.data),
    );
  });
});

describe("while one tenant's full etcd is being defragmented", () => {
  beforeAll(async () => {
    const fill = async () => {
      for (let count = 0; count < 100; count++) {
        const metadata = { namespace: 'default', name: `ballast-${count}`, labels: { ballast: 'true' } };
        await tenant.client.create(CONFIG_MAPS, { metadata, data: { text: randomBytes(250_000).toString('hex') } });
      }
    };
    isHeld = true;
    await expect(fill()).rejects.toThrow(/space exceeded/);
    await change(slow, { apiServer: { certSANs: null } });
    await until(slow, 'EtcdSpaceAvailable', { reason: 'EtcdFull' });
    await tenant.kubectl(['delete', 'configmaps', '-l', 'ballast', '--wait=false']);
    await untilHeld(1);
  });

  test('another Cluster is reconciled', async () => {
    const generation = await change(other, { apiServer: { certSANs: ['other.example.com'] } });
    expect((await until(other, 'Available')).observedGeneration).toBe(generation);
    await untilHeld(1);
  });

  test('a change of its members waits, and its status says so', async () => {
    await change(slow, { etcd: { members: 3 } });
    await until(slow, 'EtcdMembersReady', { reason: 'ChangingMembers', message: /maintenance/ });
    await until(slow, 'EtcdSpaceAvailable', { reason: 'EtcdFull' });
    await change(slow, { etcd: { members: 1 } });
    // One that had been added would now be being removed.
    const { status } = await read(provider.host.client, NESTED_CONTROL_PLANES, slow);
    expect(findCondition({ status }, 'EtcdMembersReady')?.status).toBe('True');
    await untilHeld(1);
  });

  test('it takes writes again when that ends', async () => {
    isHeld = false;
    await until(slow, 'EtcdSpaceAvailable');
    await until(slow, 'Available');
    await tenant.client.create(CONFIG_MAPS, { metadata: { namespace: 'default', name: 'after' } });
    const events = await provider.host.client.list(EVENTS, { namespace, fieldSelector: 'reason=EtcdDefragmented' });
    expect(events.map(({ message }) => message)).toContain('Defragmented etcd member slow-etcd-0');
  });
});

test('a sleep waits for a defragmentation', async () => {
  isHeld = true;
  extraFileBytes = 14 * 2 ** 20;
  await change(slow, { sleep: { stopWorkloads: true } });
  await untilHeld(1);
  const counts = heldCallsAtStops();
  await change(slow, { sleep: { after: new Date().toISOString() } });
  await until(slow, 'Asleep', { reason: 'FallingAsleep', message: /maintenance/ });
  expect(counts).toEqual([]);

  extraFileBytes = 0;
  isHeld = false;
  await until(slow, 'Asleep');
  expect(new Set(counts)).toEqual(new Set([0]));
});

test('a deletion cancels the work before any workload is deleted', async () => {
  const { client } = provider.host;
  await beginRewrite(other);
  const counts = heldCallsAtStops();
  await client.delete(CLUSTERS, { metadata: other });
  await untilGone(client, CLUSTERS, other);
  expect(new Set(counts)).toEqual(new Set([0]));
});
