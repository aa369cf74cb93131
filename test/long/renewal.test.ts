import { expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { encodeSecretData } from '../../src/kube/objects.js';
import { PODS, SECRETS } from '../../src/kube/resources.js';
import { createAuthority } from '../../src/pki/certificate.js';
import { podSpec } from '../support/workloads/manifests.js';
import { capn } from '../support/capn.js';
import { expectWorking, podLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read, restartManager, scaleManager } from '../support/host.js';
import { useLab } from '../support/suite.js';
import {
  connectTenant,
  createTenant,
  deleteCluster,
  secretOf,
  type Tenant,
  untilAvailable,
  untilCondition,
} from '../support/tenant.js';
import { expectKept, writeDuring, type Writes } from '../support/writer.js';

const newNamespace = useLab('renewal');
const LIFETIME_SECONDS = 600;
let tenant: Tenant;
let writes: Writes;
let ownCa: string | undefined;

const end = async () => Date.parse((await read(NESTED_CONTROL_PLANES, tenant)).status?.certificatesExpireAt ?? '');

/** Takes the syncer's and the gateway's certificates too. */
async function expectPodToRun(name: string): Promise<void> {
  await eventually(
    () => tenant.client.create(PODS, { metadata: { namespace: 'default', name }, spec: podSpec() }),
    400,
  );
  expect(await eventually(() => tenant.kubectl(['exec', name, '--', 'echo', 'here']), 400)).toBe('here\n');
}

test('ten-minute certificates outlive themselves with no outage and no restart', async () => {
  const namespace = await newNamespace();
  const { cert, key } = createAuthority('mine', { now: new Date(), lifetimeSeconds: 86_400 });
  const data = encodeSecretData({ 'tls.crt': cert, 'tls.key': key });
  ownCa = (await host.create(SECRETS, { metadata: { namespace, name: 'demo-ca' }, data })).metadata.resourceVersion;
  tenant = await createTenant({
    namespace,
    name: 'demo',
    controlPlane: { certificates: { lifetimeSeconds: LIFETIME_SECONDS } },
  });
  const before = await podLives(tenant);
  const until = (await end()) + 90_000;
  expect(until - Date.now()).toBeLessThan(700_000);
  writes = await writeDuring(
    () => tenant,
    async () => {
      while (Date.now() < until) [tenant] = await Promise.all([connectTenant(tenant), sleep(30_000)]);
    },
  );
  expect(writes.failures).toEqual([]);
  await expectKept(tenant, writes);
  await expectPodToRun('renewed');
  expect(await podLives(tenant)).toEqual(before);
});

test("after they have lapsed with the manager down, the tenant recovers unaided, and the user's CA is untouched", async () => {
  await scaleManager(0);
  try {
    await sleep((LIFETIME_SECONDS + 30) * 1000);
    await expect((await connectTenant(tenant)).client.list(PODS)).rejects.toThrow(/expired/);
  } finally {
    await scaleManager(1);
  }
  await eventually(async () => expect(await end()).toBeGreaterThan(Date.now()));
  await untilAvailable(tenant, 400);
  tenant = await connectTenant(tenant);
  await expectKept(tenant, writes);
  await expectWorking(tenant);
  await expectPodToRun('recovered');
  await expect(capn(['rotate', 'demo', 'ca', '-n', tenant.namespace])).rejects.toThrow(/demo-ca is your own CA/);
  expect((await secretOf(tenant, 'ca')).metadata.resourceVersion).toBe(ownCa);
  await deleteCluster(tenant);
});

test('a rotation of the CA goes on through a restart of the manager in each stage', async () => {
  const { namespace } = (tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', workers: 1 }));
  const before = (await secretOf(tenant, 'ca')).data;
  writes = await writeDuring(
    () => tenant,
    async () => {
      await capn(['rotate', 'demo', 'ca', '-n', namespace, '--overlap=120s', '--no-wait']);
      for (const message of [/trusted beside/, /new CA signs/, /overlap to end/, /no longer trusted/]) {
        await untilCondition(NESTED_CONTROL_PLANES, tenant, 'AuthoritySettled', { message }, 300);
        await restartManager();
        tenant = await connectTenant(tenant);
      }
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'AuthoritySettled');
    },
  );
  expect(writes.failures).toEqual([]);
  await expectKept(tenant, writes);
  expect((await secretOf(tenant, 'ca')).data?.['tls.key']).not.toBe(before?.['tls.key']);
  await untilAvailable(tenant);
  tenant = await connectTenant(tenant);
  await expectPodToRun('rotated');
  await deleteCluster(tenant);
});
