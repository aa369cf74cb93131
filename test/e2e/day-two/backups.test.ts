import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINE_DEPLOYMENTS } from '../../../src/api/cluster-api.js';
import { tenantId } from '../../../src/api/names.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { checkTenant } from '../../../src/cli/doctor/tenant.js';
import { onHost } from '../../../src/cli/host/flags.js';
import { secretText } from '../../../src/kube/objects.js';
import { CLAIMS, CONFIG_MAPS, JOBS, NODES, PODS, SECRETS } from '../../../src/kube/resources.js';
import { hostName } from '../../../src/syncer/naming.js';
import { capn, untilDoctorFinds } from '../../support/capn.js';
import { expectWorking, hasMark, leaveMark, podLives } from '../../support/checks.js';
import { loseClaim } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { host, isReady, read, untilGone } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { BUCKET, type S3, startS3 } from '../../support/s3.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import {
  asList,
  connectTenant,
  createTenant,
  deleteCluster,
  secretOf,
  type Tenant,
  untilCondition,
  untilMachines,
} from '../../support/tenant.js';
import { addTenantWebhook, removeTenantWebhook, untilWebhookAnswers } from '../../support/tenant-webhook.js';
import { expectKept, underWrites, withoutOutage, type Writes } from '../../support/writer.js';
import { claimSpec, keepingData, podSpec } from '../workloads/manifests.js';

let s3: S3;
afterAll(() => s3?.stop());
const newNamespace = useLab('backups');
let tenant: Tenant;
let written: Writes;

const ROOT_CA = { namespace: 'kube-system', name: 'kube-root-ca.crt' };

const here = (...args: string[]) => capn(['-n', tenant.namespace, ...args]);
const inDefault = (name: string) => ({ namespace: 'default', name });
const named = (name: string) => ({ namespace: tenant.namespace, name });
const s3Flags = (passphrase = 'backup-passphrase') => [
  `--s3=${s3.env.BUCKET_URL}`,
  '--s3-secret=backup-s3',
  `--passphrase-secret=${passphrase}`,
];
const hostClaims = () => host.list(CLAIMS, { namespace: tenantId(tenant.namespace, 'demo') });
const firstUser = (name: string) => tenant.kubectl(['exec', name, '--', 'cat', '/data/first']);

async function addApp(name: string): Promise<void> {
  await tenant.client.create(CLAIMS, { metadata: inDefault(name), spec: claimSpec() });
  await tenant.client.create(PODS, { metadata: inDefault(name), spec: podSpec(keepingData(name)) });
  await eventually(async () => expect(isReady(await read(PODS, inDefault(name), tenant.client))).toBe(true), 120);
  await eventually(async () =>
    expect((await read(CLAIMS, inDefault(name), tenant.client)).status?.phase).toBe('Bound'),
  );
}

/** In a clone, this draws out for good the moment in which kube-system still has the original's CA. */
function freezeRootCa(): Promise<string> {
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'frozen-ca' } };
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] };
  const policy = {
    matchConstraints: { resourceRules: [{ ...rule, resourceNames: [ROOT_CA.name] }] },
    validations: [{ expression: `request.namespace != '${ROOT_CA.namespace}'` }],
  };
  const input = asList([
    { ...common, kind: 'ValidatingAdmissionPolicy', spec: policy },
    {
      ...common,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: 'frozen-ca', validationActions: ['Deny'] },
    },
  ]);
  return tenant.kubectl(['create', '-f', '-'], { input });
}

beforeAll(async () => {
  s3 = await startS3();
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  written = await underWrites(tenant, () => Promise.all([leaveMark(tenant), addApp('stays'), addApp('deleted')]));
  await freezeRootCa();
  await tenant.kubectl(['create', 'cronjob', 'yearly', '--image=absent', '--schedule=0 0 1 1 *']);
  await addTenantWebhook(tenant);
});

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
  await addApp('newer');
  const [kept, newer] = [await firstUser('stays'), await firstUser('newer')];
  await tenant.kubectl(['delete', 'pod/deleted', 'pvc/deleted', 'configmap/mark']);
  await eventually(async () => expect(await hostClaims()).toHaveLength(2));
  await host.patch(MACHINE_DEPLOYMENTS, tenant, { spec: { replicas: 1 } });
  const [machine] = await untilMachines(tenant, 1);
  const { metadata } = await tenant.client.create(CONFIG_MAPS, { metadata: inDefault('newer') });

  const output = await runbook('how-to/backups', 'Restore', tenant.namespace);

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
  expect(await eventually(() => firstUser('stays'))).toBe(kept);
  await addApp('newer');
  expect(await firstUser('newer')).toBe(newer);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EncryptionSettled');
});

test('a clone has the objects, and none of the keys', async () => {
  const output = await runbook('how-to/backups', 'Clone', tenant.namespace);
  expect(output).toMatch(/have no data.*: .*default\/stays.*\n.*suspended.*: default\/yearly\n/);
  const copy = await connectTenant(named('copy'));
  const suspended = ['get', 'cronjob', 'yearly', '--output=jsonpath={.spec.suspend}'];
  expect([await copy.kubectl(suspended), await tenant.kubectl(suspended)]).toEqual(['true', 'false']);
  expect(await hasMark(copy)).toBe(true);
  await untilCondition(NESTED_CONTROL_PLANES, copy, 'EncryptionSettled');
  await expectKept(copy, written);
  for (const [purpose, key] of [
    ['ca', 'tls.key'],
    ['sa', 'tls.key'],
  ] as const) {
    expect(secretText(await secretOf(copy, purpose), key)).not.toBe(secretText(await secretOf(tenant, purpose), key));
  }
  const [own, original] = await Promise.all(
    [copy, tenant].map(async (one) => JSON.parse(secretText(await secretOf(one, 'encryption'), 'keys.json'))),
  );
  expect(own).toHaveLength(1);
  expect(original).not.toContainEqual(own[0]);
});

test("a clone's own pod serves its webhook, which then admits writes with no exemption", async () => {
  await untilWebhookAnswers(tenant);
  // So that only the clone's pod can be the one that answers.
  await removeTenantWebhook(tenant);
  const copy = await connectTenant(named('copy'));
  await untilWebhookAnswers(copy);
  await expectWorking(copy);
});

test("a clone's pods get its own CA before the controller manager has published it", async () => {
  const copy = await connectTenant(named('copy'));
  const published = await read(CONFIG_MAPS, ROOT_CA, copy.client);
  expect(published.data).toEqual({ 'ca.crt': secretText(await secretOf(tenant, 'ca'), 'tls.crt') });
  const mounted = await read(CONFIG_MAPS, { namespace: tenantId(copy.namespace, 'copy'), name: hostName(ROOT_CA) });
  expect(mounted.data).toEqual({ 'ca.crt': secretText(await secretOf(copy, 'ca'), 'tls.crt') });
});

test("a clone's lost claims and a broken add-on are findings of doctor, but no reason for create to give up", async () => {
  const copy = named('copy');
  const set = {
    apiVersion: 'addons.cluster.x-k8s.io/v1beta2',
    kind: 'ClusterResourceSet',
    metadata: named('broken'),
    spec: { clusterSelector: { matchLabels: { broken: 'yes' } }, resources: [{ kind: 'Secret', name: 'absent' }] },
  };
  await host.patch(CLUSTERS, copy, { metadata: { labels: { broken: 'yes' } } });
  await kubectl(['create', '-f', '-'], { input: asList([set]) });
  await untilDoctorFinds(copy, 'ClusterResourceSet broken', /does not exist/, /Create it/);
  await untilDoctorFinds(copy, 'PersistentVolumeClaim default/stays', /is gone/, /Delete the claim/);
  await eventually(async () => {
    const checks = await onHost({ namespace: copy.namespace }, (cli) => checkTenant(cli, copy.name, 'startup'));
    expect(checks).toContainEqual(expect.objectContaining({ name: "The tenant's DNS", status: 'ok' }));
    expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
  });
});

test("deleting a clone leaves the original's volumes", async () => {
  await deleteCluster(named('copy'));
  expect(await hostClaims()).toHaveLength(2);
});

test('a backup on a claim mends a tenant that has lost its volume and its key', async () => {
  await host.create(CLAIMS, { metadata: named('backups'), spec: claimSpec() });
  const writes = await underWrites(tenant, () => expectWorking(tenant));
  await here('backup', 'demo', '--name=local', '--claim=backups', '--passphrase-secret=backup-passphrase');
  await here('restore', 'demo', '--backup=local');
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EncryptionSettled');
  await host.delete(SECRETS, await secretOf(tenant, 'encryption'));
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'APIServerReady', { reason: 'EncryptionKeyMissing' });
  await loseClaim(tenant);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', { reason: 'ClaimMissing' });
  await here('restore', 'demo', '--backup=local');
  await expectKept(tenant, writes);
  await expectWorking(tenant);
});

test('a schedule keeps its newest backups, and deletes the files of the rest', async () => {
  await expect(here('backup', 'demo', '--schedule=daily', ...s3Flags())).rejects.toThrow(
    /spec.schedule is not a schedule/,
  );
  await runbook('how-to/backups', 'On a schedule', tenant.namespace, s3.env);
  await host.patch(NESTED_BACKUP_SCHEDULES, tenant, { spec: { schedule: '* * * * *', keep: 1 } });
  const scheduled = () =>
    host.list(NESTED_BACKUPS, { namespace: tenant.namespace, labelSelector: 'nested.cluster.x-k8s.io/schedule=demo' });
  const oldest = await eventually(
    async () => (await scheduled()).find(({ status }) => status?.sha256) ?? Promise.reject(new Error('none yet')),
    180,
  );
  await s3.client.statObject(BUCKET, oldest.status?.file ?? '');
  await untilGone(NESTED_BACKUPS, oldest.metadata, 180);
  await expect(s3.client.statObject(BUCKET, oldest.status?.file ?? '')).rejects.toThrow(/Not Found/);

  await host.delete(NESTED_BACKUP_SCHEDULES, { metadata: named('demo') });
  await deleteCluster(tenant);
  const [newest] = await scheduled();
  await host.delete(NESTED_BACKUPS, newest ?? oldest);
  await untilGone(NESTED_BACKUPS, newest?.metadata ?? oldest.metadata);
  expect((await s3.client.statObject(BUCKET, newest?.status?.file ?? '')).size).toBe(newest?.status?.bytes);
});
