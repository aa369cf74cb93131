import { beforeAll, expect, test } from '@jest/globals';
import { componentLabels } from '../../src/api/labels.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CLAIMS, NAMESPACES, NETWORK_POLICIES, PERSISTENT_VOLUMES, PODS, SECRETS } from '../../src/kube/resources.js';
import { claimSpec, keepingData, podSpec } from '../support/workloads/manifests.js';
import { capn } from '../support/capn.js';
import { useCheckouts } from '../support/checkout.js';
import { allPodLives, hasMark, leaveMark } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, isReady, read, untilGone } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { clusterctl, kubectl } from '../support/shell.js';
import { putToSleep, sleepState } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import { createTenant, deleteCluster, type Tenant, untilCondition, untilSettled } from '../support/tenant.js';
import { withoutOutage } from '../support/writer.js';

const RELEASE = '97cb6e5';
const TOLERATION = { key: 'example.com/reserved', operator: 'Exists' } as const;

const checkouts = useCheckouts();
const newNamespace = useLab('release');
let tenant: Tenant;
let sleeper: Tenant;
let version: string;

const here = (...args: string[]) => capn(['-n', tenant.namespace, ...args]);
const inDefault = (name: string) => ({ namespace: 'default', name });
const firstUser = (name: string) => tenant.kubectl(['exec', name, '--', 'cat', '/data/first']);
const volumeOf = async (name: string) => ({
  name: (await read(CLAIMS, inDefault(name), tenant.client)).spec?.volumeName ?? '',
});

async function addApp(name: string): Promise<void> {
  await tenant.client.create(CLAIMS, { metadata: inDefault(name), spec: claimSpec() });
  await tenant.client.create(PODS, { metadata: inDefault(name), spec: podSpec(keepingData(name)) });
  await eventually(async () => expect(isReady(await read(PODS, inDefault(name), tenant.client))).toBe(true), 120);
  await eventually(async () => read(PERSISTENT_VOLUMES, await volumeOf(name), tenant.client));
}

/** The release's Job dials etcd only once, which may be before the host has applied the policies for its pod. */
async function backUpWithRelease(): Promise<void> {
  const opening = await host.create(NETWORK_POLICIES, {
    metadata: { namespace: tenant.namespace, name: 'open' },
    spec: { podSelector: { matchLabels: componentLabels('demo', 'etcd') }, ingress: [{ ports: [{ port: 2379 }] }] },
  });
  await here('backup', 'demo', '--name=old', '--claim=backups', '--passphrase-secret=passphrase');
  await host.delete(NETWORK_POLICIES, opening);
}

beforeAll(async () => {
  // It refuses while any of the earlier files' objects is still on its way out.
  await eventually(() => clusterctl(['delete', '--infrastructure=nested', '--include-crd']), 300);
  await (await checkouts.ofCommit(RELEASE)).lab(['up']);

  const namespace = await newNamespace();
  // The release let a control plane tolerate anything. Now that takes an allowance.
  const controlPlane = { placement: { tolerations: [TOLERATION] } };
  tenant = await createTenant({ namespace, name: 'demo', workers: 1, controlPlane });
  await Promise.all([addApp('plain'), addApp('retained')]);
  const retain = { spec: { persistentVolumeReclaimPolicy: 'Retain' } };
  await tenant.client.patch(PERSISTENT_VOLUMES, await volumeOf('retained'), retain);
  await tenant.client.create(SECRETS, { metadata: inDefault('backed-up'), data: { word: btoa('kept') } });
  await host.create(SECRETS, { metadata: { namespace, name: 'passphrase' }, data: { passphrase: btoa('open') } });
  await host.create(CLAIMS, { metadata: { namespace, name: 'backups' }, spec: claimSpec() });
  await backUpWithRelease();
  await untilSettled(tenant);
  sleeper = await createTenant({ namespace: await newNamespace(), name: 'sleeper' });
  await leaveMark(sleeper);
  await untilSettled(sleeper);
  await putToSleep(sleeper);
  version = (await (await checkouts.ofNextVersion()).lab(['publish'])).trim();
});

// Each test goes on from the one before.
test('the upgrade restarts no pod, and says what the allowance of the old tenant needs', async () => {
  const before = await allPodLives(tenant);
  await withoutOutage(tenant, async () => {
    await clusterctl(['upgrade', 'apply', `--infrastructure=nested:${version}`, '--wait-providers']);
    const needs = { reason: 'BeyondAllowance', message: /example.com\/reserved/ };
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'SettingsAllowed', needs);
    await addApp('after');
  });
  await untilSettled(tenant);
  expect(await allPodLives(tenant)).toEqual(expect.arrayContaining(before));
});

test('a tenant that the release put to sleep sleeps on, and answers the request that wakes it', async () => {
  expect(await sleepState(sleeper)).toBe('Asleep');
  await sleeper.kubectl(['create', 'configmap', 'held']);
  expect(await sleeper.kubectl(['get', 'configmap', 'held', '-o=name'])).toBe('configmap/held\n');
  expect(await hasMark(sleeper)).toBe(true);
  await deleteCluster(sleeper);
});

test('past the new bound it still sleeps and wakes, with the same toleration', async () => {
  await here('sleep', 'demo');
  expect(await tenant.kubectl(['get', 'secret', 'backed-up', '-o=name'])).toBe('secret/backed-up\n');
  await untilSettled(tenant);
  const pods = await host.list(PODS, { namespace: tenant.namespace, fieldSelector: 'status.phase=Running' });
  expect(pods.map(({ spec }) => spec?.tolerations)).toEqual(Array(4).fill(expect.arrayContaining([TOLERATION])));
});

test("the release's backup restores", async () => {
  const data = await firstUser('plain');
  await tenant.kubectl(['delete', 'secret', 'backed-up']);
  await here('restore', 'demo', '--backup=old', '--yes');
  expect((await eventually(() => read(SECRETS, inDefault('backed-up'), tenant.client))).data).toEqual({
    word: btoa('kept'),
  });
  expect(await eventually(() => firstUser('plain'))).toBe(data);
});

test('its control plane can be deleted in the foreground and replaced, and no pod restarts', async () => {
  const PART = 'nestedcontrolplane/demo';
  await untilSettled(tenant);
  const before = await allPodLives(tenant);
  await kubectl(['delete', '-n', tenant.namespace, PART, '--cascade=foreground', '--wait=false']);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Deleting', { reason: 'StillInUse' });
  await runbook('how-to/deletion', 'A deleted part', tenant.namespace, { PART });
  await untilSettled(tenant);
  expect(await allPodLives(tenant)).toEqual(before);
});

test('its volumes outlive the workload namespace', async () => {
  const data = await firstUser('plain');
  const name = (await read(NESTED_CLUSTERS, tenant)).status?.workloadNamespace ?? '';
  await host.delete(NAMESPACES, { metadata: { name } });
  await eventually(async () => expect(await tenant.client.get(PODS, inDefault('plain'))).toBeUndefined(), 180);
  await tenant.client.create(PODS, { metadata: inDefault('again'), spec: podSpec(keepingData('plain')) });
  expect(await eventually(() => firstUser('again'), 180)).toBe(data);
});

test('its retained volume outlives the Cluster, and the other goes', async () => {
  const [plain, retained] = await Promise.all([volumeOf('plain'), volumeOf('retained')]);
  await deleteCluster(tenant);
  await untilGone(PERSISTENT_VOLUMES, plain);
  expect((await read(PERSISTENT_VOLUMES, retained)).spec?.persistentVolumeReclaimPolicy).toBe('Retain');
  await host.patch(PERSISTENT_VOLUMES, retained, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
});
