import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { BACKUP_ANNOTATION } from '../../src/api/labels.js';
import { apiServerUrl, tenantId } from '../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { checkTenant } from '../../src/cli/doctor/tenant.js';
import { onHost } from '../../src/cli/host/flags.js';
import { Client } from '../../src/kube/client.js';
import { CLAIMS, CONFIG_MAPS, PODS } from '../../src/kube/resources.js';
import { secretText } from '../../src/kube/objects.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { NO_BACKUP_ANNOTATION } from '../../src/protocol/volumes.js';
import { hostName } from '../../src/syncer/naming.js';
import { capn, untilDoctorFinds } from '../support/capn.js';
import { expectWorking, hasMark, leaveMark } from '../support/checks.js';
import { wipeVolume } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { expectUsableFromPod } from '../support/from-a-pod.js';
import { host, isReady, read } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { type S3, startS3 } from '../support/s3.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { addTenantWebhook, removeTenantWebhook, untilWebhookAnswers } from '../support/tenant-webhook.js';
import {
  asList,
  connectTenant,
  createTenant,
  deleteCluster,
  patchControlPlane,
  podsOf,
  secretOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilSettled,
} from '../support/tenant.js';
import { expectKept, underWrites, withoutOutage, type Writes } from '../support/writer.js';
import { addApp } from '../support/workloads/app.js';
import { claimSpec, podSpec } from '../support/workloads/manifests.js';

// What only real pods can show. The clone's other cases are here too, which saves starting a second one.

let s3: S3;
afterAll(() => s3?.stop());
const newNamespace = useLab('day-two');
let tenant: Tenant;
let written: Writes;

const ROOT_CA = { namespace: 'kube-system', name: 'kube-root-ca.crt' };

const inDefault = (name: string) => ({ namespace: 'default', name });
const named = (name: string) => ({ namespace: tenant.namespace, name });
const hostClaims = () => host.list(CLAIMS, { namespace: tenantId(tenant.namespace, 'demo') });
const firstUser = (name: string) => tenant.kubectl(['exec', name, '--', 'cat', '/data/first']);
const authority = async () => secretText(await secretOf(tenant, 'ca'), 'tls.crt');

async function leaveClaimsOut(isLeftOut: boolean): Promise<void> {
  await tenant.kubectl(['annotate', 'pvc', '--all', '--overwrite', `${BACKUP_ANNOTATION}=${!isLeftOut}`]);
  await eventually(async () => {
    for (const { metadata } of await hostClaims())
      expect(NO_BACKUP_ANNOTATION in (metadata.annotations ?? {})).toBe(isLeftOut);
  });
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
  written = await underWrites(tenant, () => Promise.all([leaveMark(tenant), addApp(tenant, 'stays')]));
  await freezeRootCa();
  await tenant.kubectl(['create', 'cronjob', 'yearly', '--image=absent', '--schedule=0 0 1 1 *']);
  await addTenantWebhook(tenant);
});

// Each test goes on from the one before.
test("the kubelet's report of an API server that refuses its policy is quoted, and the old server keeps serving", async () => {
  await withoutOutage(tenant, async () => {
    await patchControlPlane(tenant, { apiServer: { audit: { rules: [{ level: 'Loud' }] } } });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'APIServerReady', {
      reason: 'ContainerFailing',
      message: /Loud/,
    });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available');
    await patchControlPlane(tenant, { apiServer: { audit: null } });
    await untilSettled(tenant);
  });
});

test("a backup and a restore run as Jobs, and no pod's data is lost", async () => {
  await leaveClaimsOut(true);
  await withoutOutage(tenant, () => runbook('how-to/backups', 'Back up', tenant.namespace, s3.env));
  await addApp(tenant, 'newer');
  const [kept, newer] = [await firstUser('stays'), await firstUser('newer')];
  await tenant.kubectl(['delete', 'configmap/mark']);

  expect(await runbook('how-to/backups', 'Restore', tenant.namespace)).toMatch(/were kept: \S+newer\S+\n/);

  expect(await hasMark(tenant)).toBe(true);
  await expectKept(tenant, written);
  expect(await eventually(() => firstUser('stays'))).toBe(kept);
  await addApp(tenant, 'newer');
  expect(await firstUser('newer')).toBe(newer);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EncryptionSettled');
});

test("a backup's pod can write to a claim, and a restore's can read from it", async () => {
  await host.create(CLAIMS, { metadata: named('backups'), spec: claimSpec() });
  await leaveClaimsOut(false);
  const flags = ['--name=local', '--claim=backups', '--passphrase-secret=backup-passphrase'];
  expect(await capn(['backup', 'demo', '-n', tenant.namespace, ...flags])).toMatch(/Wrote \S+, \d+ bytes/);
  await tenant.kubectl(['delete', 'configmap/mark']);
  const output = await capn(['restore', 'demo', '-n', tenant.namespace, '--backup=local']);
  expect(output).toMatch(/default\/stays +Completed/);
  expect(await hasMark(tenant)).toBe(true);
});

test('a clone has the objects, and none of the keys', async () => {
  const output = await runbook('how-to/backups', 'Restore into a new Cluster', tenant.namespace);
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

test("a clone's lost claims and a broken add-on are reported by doctor, but are no reason for create to give up", async () => {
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

test('a new CA voids old client certificates, and what read the old CA once still reaches the API', async () => {
  await tenant.kubectl(['delete', 'validatingadmissionpolicybinding/frozen-ca', 'pod/stays', 'pod/newer']);
  const pod = inDefault('bystander');
  await tenant.client.create(PODS, { metadata: pod, spec: podSpec() });
  await eventually(async () => expect(isReady(await read(PODS, pod, tenant.client))).toBe(true), 120);
  await tenant.kubectl(['create', 'rolebinding', 'writer', '--clusterrole=edit', '--serviceaccount=default:default']);
  const mounted = (file: string) =>
    tenant.kubectl(['exec', pod.name, '--', 'cat', `/var/run/secrets/kubernetes.io/serviceaccount/${file}`]);
  const credentials = {
    tls: { ca: await mounted('ca.crt') },
    headers: { authorization: `Bearer ${await mounted('token')}` },
  };
  const endpoint = { server: apiServerUrl('demo', tenant.namespace), credentials: () => Promise.resolve(credentials) };
  const client = new Client(new Http2Transport(endpoint), 'pod');
  const [before, [etcd]] = [await authority(), await podsOf(tenant, 'etcd')];

  await withoutOutage({ ...tenant, client }, () =>
    runbook('how-to/rotation', 'The cluster CA', tenant.namespace),
  ).finally(() => client.close());

  const after = await authority();
  expect(after).not.toContain(before);
  await expect(tenant.client.list(PODS)).rejects.toThrow(/Unauthorized/);
  tenant = await connectTenant(tenant);
  await untilAvailable(tenant);
  await expectWorking(tenant);
  await expectUsableFromPod(tenant, await newNamespace());
  await eventually(async () => expect(await mounted('ca.crt')).toBe(after), 120);
  expect((await read(CONFIG_MAPS, { namespace: 'default', name: 'kube-root-ca.crt' }, tenant.client)).data).toEqual({
    'ca.crt': after,
  });
  expect((await read(PODS, pod, tenant.client)).status?.containerStatuses).toMatchObject([
    { restartCount: 0, ready: true },
  ]);
  expect(await podsOf(tenant, 'etcd')).toMatchObject([{ metadata: { uid: etcd?.metadata.uid } }]);
  expect(
    await capn([
      'connect',
      'demo',
      '-n',
      tenant.namespace,
      '--user=ada',
      '--role=view',
      '--',
      'kubectl',
      'get',
      'pods',
      '-o=name',
    ]),
  ).toBe('pod/bystander\n');
});

test('a lone member with an empty volume is reported, and does not start', async () => {
  await wipeVolume(tenant);
  const lost = { reason: 'EtcdDataLost', message: /capn-data-demo-etcd-0.*Restore a backup/ };
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', lost);
  expect(await podsOf(tenant, 'etcd')).toMatchObject([{ status: { containerStatuses: [{ ready: false }] } }]);
});
