import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { secretText } from '../../src/kube/objects.js';
import { CONFIG_MAPS, PODS } from '../../src/kube/resources.js';
import { isPodReady } from '../../src/kube/workloads.js';
import { readKubeconfigClient } from '../../src/pki/kubeconfig.js';
import { untilDnsRuns } from '../support/workloads/tenant-space.js';
import { podSpec } from '../support/workloads/manifests.js';
import { expectWorking, hasMark, leaveMark } from '../support/checks.js';
import { membersOf, untilMembers } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { read, uniqueName } from '../support/host.js';
import { publishTraefik } from '../support/public-names.js';
import { run } from '../support/shell.js';
import { putToSleep, sleepState } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import {
  connectTenant,
  createTenant,
  patchControlPlane,
  podsOf,
  saveFile,
  secretOf,
  type Tenant,
  untilSettled,
} from '../support/tenant.js';

const newNamespace = useLab('sleep-exposure');
let tenant: Tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  await leaveMark(tenant);
  await tenant.client.create(PODS, { metadata: { namespace: 'default', name: 'shell' }, spec: podSpec() });
  await tenant.kubectl(['wait', '--for=condition=Ready', 'pod/shell', '--timeout=120s']);
  await untilDnsRuns(tenant);
});

/** Sends a request to the outside address. curl follows no redirect and repeats nothing. */
async function curl(path: string, ...flags: string[]): Promise<string> {
  const { host, port } = (await read(NESTED_CONTROL_PLANES, tenant)).status?.externalEndpoint ?? {};
  const ca = saveFile(secretText(await secretOf(tenant, 'ca'), 'tls.crt'));
  return run('curl', ['-fsS', '--noproxy', '*', '--cacert', ca, ...flags, `https://${host}:${port}${path}`]);
}

const routed = (name: string) => publishTraefik(tenant.namespace, name);
const parentRefs = [{ namespace: 'traefik', name: 'passthrough' }];

test.each<[string, () => Promise<object>]>([
  ['NodePort', () => Promise.resolve({})],
  ['LoadBalancer', () => Promise.resolve({})],
  ['LoadBalancer', () => Promise.resolve({ service: { port: 8443 } })],
  ['Ingress', async () => ({ host: await routed('by-ingress'), ingress: { className: 'nginx' } })],
  ['TLSRoute', async () => ({ host: await routed('by-route'), ingress: null, tlsRoute: { parentRefs } })],
])('behind a %s, a health check leaves it asleep, and a write and an exec are answered', async (type, settings) => {
  await patchControlPlane(tenant, { exposure: { type, ...(await settings()) } });
  await untilSettled(tenant);
  await eventually(() => curl('/readyz'));
  const outside = await connectTenant(tenant, 'kubeconfig-external');
  const admin = readKubeconfigClient(secretText(await secretOf(tenant, 'kubeconfig-external'), 'value'));
  await putToSleep(tenant);
  expect([await curl('/readyz'), await sleepState(tenant)]).toEqual(['ok', 'Asleep']);

  const metadata = { namespace: 'default', name: uniqueName(type.toLowerCase()) };
  const identity = ['--cert', saveFile(admin?.cert ?? ''), '--key', saveFile(admin?.key ?? '')];
  const body = ['-H', 'content-type: application/json', '-d', JSON.stringify({ metadata })];
  const [, said] = await Promise.all([
    curl('/api/v1/namespaces/default/configmaps', ...identity, ...body),
    outside.kubectl(['exec', 'shell', '--', 'hostname']),
  ]);
  expect([said, !!(await tenant.client.get(CONFIG_MAPS, metadata))]).toEqual(['shell\n', true]);
  await untilSettled(tenant);
});

test('with two API servers and three etcd members, it sleeps with no pods and wakes with the same members', async () => {
  await patchControlPlane(tenant, { replicas: 2, etcd: { members: 3 } });
  await untilMembers(tenant, 3);
  await untilSettled(tenant);
  const members = await membersOf(tenant);
  await putToSleep(tenant);
  await tenant.kubectl(['create', 'configmap', 'waker']);
  expect(await hasMark(tenant)).toBe(true);
  await expectWorking(tenant);
  await untilMembers(tenant, 3);
  await eventually(async () => expect((await podsOf(tenant, 'apiserver')).filter(isPodReady)).toHaveLength(2), 120);
  expect(await membersOf(tenant)).toEqual(members);
});
