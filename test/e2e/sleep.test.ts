import { once } from 'node:events';
import { beforeAll, expect, test } from '@jest/globals';
import { WebSocket } from 'ws';
import { ACTIVATOR_LABEL } from '../../src/protocol/activator.js';
import { apiServerUrl, tenantId } from '../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { CLAIMS, CONFIG_MAPS, NAMESPACES, PODS, SECRETS } from '../../src/kube/resources.js';
import { WEB_ACTIVATOR_LABEL } from '../../src/protocol/web-activator.js';
import { hostName } from '../../src/syncer/naming.js';
import { capn, doctor } from '../support/capn.js';
import { expectNothingLeft, expectWorking, hasMark, leaveMark } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, isReady, read } from '../support/host.js';
import { clusterctl, kubectl } from '../support/shell.js';
import { ADD_ON, eventsAbout, putToSleep, setAddOn, sleepState, wakes } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import { createTenant, deleteCluster, saveFile, type Tenant, untilAvailable } from '../support/tenant.js';
import * as web from '../support/web-site.js';
import { untilDnsRuns } from '../support/workloads/tenant-space.js';
import { claimSpec, container, keepingData, podSpec } from '../support/workloads/manifests.js';

const newNamespace = useLab('sleep');
let tenant: Tenant;

const inDefault = (name: string) => ({ namespace: 'default', name });
const id = () => tenantId(tenant.namespace, tenant.name);
const hostPods = async () =>
  (await host.list(PODS, { namespace: id() })).map(
    ({ metadata, status }) => `${metadata.name} ${metadata.uid} ${status?.containerStatuses?.[0]?.restartCount}`,
  );
const untilReady = (name: string) =>
  eventually(async () => expect(isReady(await read(PODS, inDefault(name), tenant.client))).toBe(true), 120);
const untilColour = (colour: string) =>
  eventually(
    async () => expect((await read(NAMESPACES, ADD_ON, tenant.client)).metadata.labels).toMatchObject({ colour }),
    120,
  );

beforeAll(async () => {
  const namespace = await newNamespace();
  await setAddOn(namespace, 'red');
  tenant = await createTenant({ namespace, name: 'demo', infrastructure: await web.allowSite(namespace) });
  await leaveMark(tenant);
  await tenant.client.create(CLAIMS, { metadata: inDefault('data'), spec: claimSpec() });
  await tenant.client.create(PODS, { metadata: inDefault('bare'), spec: podSpec(keepingData('data')) });
  await Promise.all([untilReady('bare'), untilDnsRuns(tenant), untilColour('red')]);
});

test('asleep it has no pods and says so, stays asleep under core and its own pods, and a write wakes it', async () => {
  const workloads = await hostPods();
  await putToSleep(tenant);
  const { namespace, name } = tenant;
  expect(await kubectl(['get', 'nestedcontrolplane', name, '-n', namespace])).toContain('Asleep');
  expect(await capn(['list', '-n', namespace])).toContain('Asleep');
  await eventually(async () =>
    expect(await clusterctl(['describe', 'cluster', name, '-n', namespace])).toContain('Asleep'),
  );
  expect(await doctor(tenant)).toContainEqual(expect.objectContaining({ detail: expect.stringContaining('asleep') }));
  // Two of core's probes.
  await sleep(21_000);
  expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Asleep', []]);

  await tenant.kubectl(['create', 'configmap', 'waker']);
  expect(await wakes(tenant)).toEqual([expect.stringContaining('kubectl/')]);
  expect([await hasMark(tenant), !!(await tenant.client.get(CONFIG_MAPS, inDefault('waker')))]).toEqual([true, true]);
  await expectWorking(tenant);
  await untilAvailable(tenant);
  expect(await hostPods()).toEqual(workloads);
});

test("a pod can dial its API through the network isolation, and its token's call wakes it and is answered", async () => {
  const inPod = (script: string) =>
    kubectl(['exec', '-n', id(), hostName(inDefault('bare')), '--', 'sh', '-c', script]);
  await putToSleep(tenant);
  await eventually(() => inPod('timeout 3 nc $KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT </dev/null'));
  const mounted = (file: string) => inPod(`cat /var/run/secrets/kubernetes.io/serviceaccount/${file}`);
  const whoami = await kubectl([
    `--kubeconfig=${saveFile('')}`,
    `--server=${apiServerUrl(tenant.name, tenant.namespace)}`,
    `--certificate-authority=${saveFile(await mounted('ca.crt'))}`,
    `--token=${await mounted('token')}`,
    'auth',
    'whoami',
    '-o=jsonpath={.status.userInfo.username}',
  ]);
  expect(whoami).toBe('system:serviceaccount:default:default');
  await eventually(async () =>
    expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.sleep).toMatchObject({
      state: 'Awake',
      reason: 'Workloads',
    }),
  );
  await capn(['wake', tenant.name, '-n', tenant.namespace]);
});

test('with its workloads stopped, a changed add-on wakes it, and a bare pod is back with its data', async () => {
  const { uid } = (await read(PODS, inDefault('bare'), tenant.client)).metadata;
  await tenant.client.create(PODS, {
    metadata: inDefault('once'),
    spec: podSpec({ restartPolicy: 'Never', containers: [container('until [ -e /done ]; do sleep 1; done')] }),
  });
  await untilReady('once');
  const once = (await hostPods()).filter((pod) => pod.startsWith('once-'));
  await putToSleep(tenant, '--stop-workloads');
  await eventually(async () => expect((await hostPods()).map((pod) => pod.split('-')[0])).toEqual(['coredns', 'once']));
  await kubectl(['exec', '-n', id(), hostName(inDefault('once')), '--', 'touch', '/done']);
  await eventually(async () => expect(await hostPods()).toEqual(once), 120);

  await setAddOn(tenant.namespace, 'blue');
  await eventually(async () => expect(await sleepState(tenant)).toBe('Awake'), 180);
  expect(await wakes(tenant)).toContainEqual(expect.stringContaining('cluster.x-k8s.io'));
  await untilColour('blue');
  await eventually(
    async () => expect(await tenant.kubectl(['exec', 'bare', '--', 'cat', '/data/first'])).toBe(uid),
    120,
  );
  await eventually(
    async () => expect((await hostPods()).map((pod) => pod.split('-')[0])).toEqual(['bare', 'coredns', 'once']),
    120,
  );
  expect(await hostPods()).toEqual(expect.arrayContaining(once));
  expect((await read(PODS, inDefault('once'), tenant.client)).status?.phase).toBe('Succeeded');
});

test('requests to its Ingresses and its route wake it and are answered, and its NetworkPolicy still holds', async () => {
  await web.addSite(tenant);
  await web.untilSiteAnswers(tenant);
  await putToSleep(tenant, '--stop-workloads');
  await web.untilSiteStopped(tenant);
  const slices = await web.webSlices(tenant);
  expect(slices.map(({ ports }) => ports?.[0]?.name ?? '').sort()).toEqual(['h2c', 'http', 'https']);
  expect(await sleepState(tenant)).toBe('Asleep');

  const hostname = web.hostnameOf(tenant, 'plain');
  const socket = new WebSocket(`ws://${await web.traefikAddress()}`, { headers: { host: hostname } });
  const greeting = once(
    socket.on('open', () => socket.send('hi')),
    'message',
  ).then(([data]) => String(data));
  const { endpoints, ports } = slices.find((one) => one.ports?.[0]?.name === 'http') ?? {};
  const answers = Promise.all([
    web.visit(tenant, 'plain', 'x'.repeat(5_000_000)),
    web.visit(tenant, 'h2c', 'body'),
    web.visit(tenant, 'tls', 'body'),
    greeting,
    // The policy admits only Traefik, and this process is not that.
    web.post({ host: endpoints?.[0]?.addresses[0] ?? '', port: ports?.[0]?.port }, hostname),
  ]);
  const handedBack = async () => {
    await answers;
    await eventually(async () => expect(await web.webSlices(tenant)).toEqual([]));
    await sleep(2000);
  };
  expect(await web.answersDuring(tenant, 500, handedBack).finally(() => socket.terminate())).toEqual(['200 http 0']);
  expect(await answers).toEqual([
    '200 http 5000000',
    '200 h2c 4',
    '200 https 4',
    'hello',
    '503 A NetworkPolicy does not allow this connection.',
  ]);
  expect(await wakes(tenant)).toContainEqual(expect.stringMatching(/web request to port \d+ of Service default\/site/));
  expect(await eventsAbout(tenant, 'WebClientRefused')).toHaveLength(1);
  expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.sleep?.reason).toBe('WebTraffic');
});

test('no request fails while it falls asleep under them', async () => {
  const since = async () => (await read(NESTED_CONTROL_PLANES, tenant)).status?.sleep?.since;
  const before = await since();
  const sleepAndWake = async () => {
    await capn(['sleep', tenant.name, '-n', tenant.namespace, '--no-wait']);
    await eventually(async () => {
      expect(await since()).not.toBe(before);
      expect([await sleepState(tenant), await web.webSlices(tenant)]).toEqual(['Awake', []]);
    }, 180);
  };
  expect(await web.answersDuring(tenant, 300, sleepAndWake)).toEqual(['200 http 0']);
});

test('deleted in its sleep, it leaves nothing', async () => {
  const activators = (label = ACTIVATOR_LABEL) =>
    host.list(SECRETS, { namespace: 'capn-system-tenants', labelSelector: `${label}=${id()}` });
  await putToSleep(tenant);
  expect(await activators()).toHaveLength(1);
  // Those that were used in the last minute are still open too.
  const open = (await activators(WEB_ACTIVATOR_LABEL)).map(({ metadata }) => `capn-${metadata.name}`);
  expect((await web.webSlices(tenant)).filter(({ metadata }) => open.includes(metadata.name))).toHaveLength(3);
  await deleteCluster(tenant);
  await expectNothingLeft(tenant.namespace);
  expect([await activators(), await activators(WEB_ACTIVATOR_LABEL), await web.webSlices(tenant)]).toEqual([
    [],
    [],
    [],
  ]);
});
