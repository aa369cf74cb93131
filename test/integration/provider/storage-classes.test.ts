import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import type { Client } from '../../../src/kube/client.js';
import { CLAIMS, STORAGE_CLASSES as CLASSES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import { read, type Tenant, untilGone } from '../../support/in-process/tenant.js';

const provider = useProvider();
let host: Client;
let tenant: Tenant;

const marked = (value: string) => ({ annotations: { 'storageclass.kubernetes.io/is-default-class': value } });
const mark = (name: string, value = 'true') => tenant.client.patch(CLASSES, { name }, { metadata: marked(value) });
const shown = (name: string) => eventually(() => read(tenant.client, CLASSES, { name }));

async function offer(name: string, metadata = {}, fields = {}) {
  await host.create(CLASSES, { metadata: { name, ...metadata }, provisioner: 'lab.local/volumes', ...fields });
  return shown(name);
}

async function withdraw(name: string) {
  await host.delete(CLASSES, { metadata: { name } });
  await untilGone(tenant.client, CLASSES, { name });
}

const EXPANDABLE = { allowVolumeExpansion: true };
const untilExpandable = (name: string) =>
  eventually(async () => {
    const mirror = await read(tenant.client, CLASSES, { name });
    expect(mirror).toMatchObject(EXPANDABLE);
    return mirror;
  });

async function change(name: string) {
  await host.patch(CLASSES, { name }, EXPANDABLE);
  return untilExpandable(name);
}

/** As the tenant's API server decides it. */
const untilDefault = (name: string) =>
  eventually(async () => {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const claim = { metadata: { namespace: 'default', name: 'dry' }, spec };
    expect((await tenant.client.create(CLAIMS, claim, { dryRun: true })).spec?.storageClassName).toBe(name);
  });

beforeAll(async () => {
  host = provider.host.client;
  tenant = await provider.createTenant({ namespace: 'team-a', name: 'demo' });
  await shown('standard');
  await withdraw('standard');
});

afterEach(async () => {
  for (const { metadata } of await host.list(CLASSES)) await withdraw(metadata.name);
  for (const own of await tenant.client.list(CLASSES)) await tenant.client.delete(CLASSES, own);
});

test("a class keeps the labels and annotations that the tenant gave it when the host's changes", async () => {
  await offer('edited');
  const metadata = { labels: { tier: 'gold' }, ...marked('true') };
  await tenant.client.patch(CLASSES, { name: 'edited' }, { metadata });
  expect(await change('edited')).toMatchObject({ metadata });

  // Most fields can only be changed in this way.
  await withdraw('edited');
  expect(await offer('edited', {}, { reclaimPolicy: 'Retain' })).toMatchObject({ metadata, reclaimPolicy: 'Retain' });

  expect((await offer('rival', marked('true'))).metadata).not.toMatchObject(marked('true'));
  await withdraw('edited');
  await untilDefault('rival');
});

// Classes that are made within one second rank by name, so each test's winner is also the first by name.
describe("the tenant's default", () => {
  test('stays when the class that it chose earlier returns', async () => {
    await offer('chosen');
    await offer('returning');
    await mark('returning');
    await untilDefault('returning');
    await withdraw('returning');
    await mark('chosen');
    await untilDefault('chosen');
    expect((await offer('returning')).metadata).not.toMatchObject(marked('true'));
  });

  test('stays when the host changes an older default', async () => {
    await offer('older');
    await mark('older');
    await tenant.client.create(CLASSES, {
      metadata: { name: 'gp3', ...marked('true') },
      provisioner: 'ebs.csi.aws.com',
    });
    await untilDefault('gp3');
    expect((await change('older')).metadata).not.toMatchObject(marked('true'));
  });

  test('stays when the host changes it, though an older class is marked too and a request fails', async () => {
    await offer('second');
    await offer('first');
    await mark('second');
    await mark('first');
    await untilDefault('first');
    provider.syncer.intercept = ({ method, path }, send) => {
      if (method !== 'POST' || !path.includes('/storageclasses')) return send();
      provider.syncer.intercept = undefined;
      return Promise.reject(new Error('the connection was lost'));
    };
    expect((await change('first')).metadata).toMatchObject(marked('true'));
    expect(provider.syncer.intercept).toBeUndefined();
  });

  test("is the host's next one, once the tenant has unmarked the newest of the host's", async () => {
    await offer('next', marked('true'));
    await offer('newest', marked('true'));
    await eventually(async () => expect((await shown('next')).metadata).not.toMatchObject(marked('true')));
    await mark('newest', 'false');
    await untilDefault('next');
  });

  test('that it chose under 0.1.0 stays, though the host changes that class before the syncer has seen it', async () => {
    await offer('usual', marked('true'));
    await offer('fast');
    await provider.syncer.without(async () => {
      const metadata = { annotations: { 'nested.cluster.x-k8s.io/copied': null } };
      for (const name of ['usual', 'fast']) await tenant.client.patch(CLASSES, { name }, { metadata });
      await mark('usual', 'false');
      await mark('fast');
      await host.patch(CLASSES, { name: 'fast' }, EXPANDABLE);
    });
    expect((await untilExpandable('fast')).metadata).toMatchObject(marked('true'));
  });
});
