import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { connect } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { ACTIVATOR_LABEL, activatorTls, portOf, RUNNING_PODS_KEY } from '../../../src/protocol/activator.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { CLUSTER_API_USER } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlaneSpec } from '../../../src/api/nested-control-plane.js';
import { sleep } from '../../../src/kube/clock.js';
import { isDeleting, secretText } from '../../../src/kube/objects.js';
import {
  CONFIG_MAPS,
  EVENTS,
  INGRESSES,
  NETWORK_POLICIES,
  PODS,
  SECRETS,
  SERVICES,
} from '../../../src/kube/resources.js';
import { isPodReady } from '../../../src/kube/workloads.js';
import { sourceKey } from '../../../src/syncer/kinds/pods/projections.js';
import { tokenSecretName } from '../../../src/syncer/kinds/pods/volumes.js';
import { hostName } from '../../../src/syncer/naming.js';
import { eventually } from '../../support/eventually.js';
import { allow } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { read, type Tenant, untilCondition } from '../../support/in-process/tenant.js';
import { hostnameOf, ingressFor, webSlices } from '../../support/web-site.js';

const provider = useProvider();
const namespace = 'default';
const SHORT = { namespace, name: 'short' };
let tenant: Tenant;

const status = async () => (await read(provider.host.client, NESTED_CONTROL_PLANES, tenant)).status?.sleep;
const until = (type: string, wanted?: Parameters<typeof untilCondition>[4]) =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, tenant, type, wanted);
const events = async (wanted: string) =>
  (await provider.host.client.list(EVENTS, { namespace: tenant.namespace }))
    .filter(({ reason }) => reason === wanted)
    .map(({ message }) => message);
const wakes = () => events('Waking');
const activatorSecret = async () => {
  const [secret] = await provider.host.client.list(SECRETS, { labelSelector: `${ACTIVATOR_LABEL}=${tenant.id}` });
  if (!secret) throw new Error('the tenant is not asleep');
  return secret;
};
const wakePolicies = async () =>
  (await provider.host.client.list(NETWORK_POLICIES, { namespace: tenant.workloadNamespace })).filter(({ metadata }) =>
    metadata.name.startsWith('capn-wake-'),
  );
const managerTime = () => Date.now() + provider.manager.aheadMilliseconds;

/** Moves the manager's clock, and makes it reconcile. */
async function skip(seconds: number): Promise<void> {
  provider.manager.aheadMilliseconds += 1000 * seconds;
  const annotations = { 'example.com/time': String(managerTime()) };
  await provider.host.client.patch(NESTED_CONTROL_PLANES, tenant, { metadata: { annotations } });
}

async function putToSleep(settings: NestedControlPlaneSpec['sleep'] = {}) {
  const spec = { sleep: { ...settings, after: new Date(managerTime()).toISOString() } };
  await provider.host.client.patch(NESTED_CONTROL_PLANES, tenant, { spec });
  return until('Asleep');
}

async function activatorUrl(): Promise<string> {
  const [gateway] = await provider.host.client.list(PODS, { namespace: 'capn-system' });
  return `https://${gateway?.status?.podIP}:${portOf(await activatorSecret())}`;
}

/** As a client does whom the Service leads to the syncer. */
const throughActivator = async (...words: string[]) =>
  tenant.kubectl([`--server=${await activatorUrl()}`, '--tls-server-name=kubernetes', ...words]);

async function addAdmission(kind: string, name: string, fields: object): Promise<void> {
  const object = { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name }, ...fields };
  await tenant.kubectl(['create', '--validate=false', '--filename=-'], { input: JSON.stringify(object) });
}

async function shortToken(): Promise<string> {
  const name = tokenSecretName(await read(tenant.client, PODS, SHORT));
  return secretText(
    await read(provider.host.client, SECRETS, { namespace: tenant.workloadNamespace, name }),
    sourceKey('cloud', 0),
  );
}

beforeAll(async () => {
  tenant = await provider.createTenant({ namespace: 'team', name: 'demo' });
  const token = { path: 'token', audience: 'cloud', expirationSeconds: 600 };
  const volumes = [{ name: 'cloud', projected: { sources: [{ serviceAccountToken: token }] } }];
  const containers = [{ name: 'main', image: 'busybox:1' }];
  await tenant.client.create(PODS, { metadata: SHORT, spec: { containers, volumes } });
  await tenant.kubectl(['create', 'cronjob', 'daily', '--image=busybox:1', '--schedule=0 0 29 2 *']);
  await tenant.kubectl(['create', 'job', 'once', '--image=busybox:1']);
  await eventually(async () => expect((await tenant.client.list(PODS)).map(isPodReady)).toEqual([true, true, true]));
});

test("the end of a Job's pod wakes it, and it then sleeps again", async () => {
  const { client, kubelet } = provider.host;
  const [pod] = await tenant.client.list(PODS, { namespace, labelSelector: 'job-name=once' });
  await putToSleep();
  const port = portOf(await activatorSecret());
  await eventually(async () =>
    expect(await wakePolicies()).toMatchObject([{ spec: { egress: [{ ports: [{ port }] }] } }]),
  );
  await sleep(1000);
  expect(await wakes()).toEqual([]);

  await kubelet.finish(await read(client, PODS, tenant.onHost(pod?.metadata ?? SHORT)), 0);
  await until('Available');
  expect(await wakes()).toEqual([`Waking, for the end of Pod default/${pod?.metadata.name}`]);
  await tenant.kubectl(['wait', 'job/once', '--for=condition=Complete', '--timeout=90s']);
  await eventually(async () => expect(await wakePolicies()).toEqual([]));
}, 300_000);

test('it sleeps again until a CronJob is due, and wakes for that', async () => {
  // A manager that is more than five minutes ahead makes certificates that are not valid yet.
  const due = new Date(Math.ceil((Date.now() + 225_000) / 60_000) * 60_000);
  // Five and a half hours ahead of UTC, all year.
  const local = new Date(due.getTime() + 330 * 60_000);
  const schedule = `${local.getUTCMinutes()} ${local.getUTCHours()} * * *`;
  const patch = JSON.stringify({ spec: { schedule, timeZone: 'Asia/Kolkata' } });
  await tenant.kubectl(['patch', 'cronjob', 'daily', `--patch=${patch}`]);
  await skip(61);
  const wakeAt = new Date(due.getTime() - 10_000);
  expect((await until('Asleep')).message).toBe(`Wakes at ${wakeAt.toISOString()} for CronJob default/daily`);

  await skip((wakeAt.getTime() - managerTime()) / 1000);
  await until('Available');
  expect(await wakes()).toContain('Waking, for CronJob default/daily');
  await tenant.kubectl(['patch', 'cronjob', 'daily', '--patch={"spec":{"schedule":"0 0 29 2 *"}}']);
}, 300_000);

test('a token that is due wakes it and is renewed, even in a paused Cluster', async () => {
  const { client } = provider.host;
  const before = await shortToken();
  await putToSleep();
  await client.patch(CLUSTERS, tenant, { spec: { paused: true } });
  await until('Paused');
  provider.syncer.aheadMilliseconds = 480_000;
  await until('Available');
  expect(await wakes()).toContain('Waking, for a token of Pod default/short');
  await eventually(async () => expect(await shortToken()).not.toBe(before));
  // Or the new token would be due too, and end each later sleep.
  provider.syncer.aheadMilliseconds = 0;
  await client.patch(CLUSTERS, tenant, { spec: { paused: false } });
}, 300_000);

describe('with stopWorkloads', () => {
  const HELD = { namespace, name: 'held' };
  const holdBackWebhook = () => {
    provider.host.kubelet.ignores = (pod) => pod.metadata.name.startsWith('guard-') && !isDeleting(pod);
  };
  const untilStopped = () =>
    eventually(async () =>
      expect(
        (await provider.host.client.list(PODS, { namespace: tenant.workloadNamespace })).filter(isPodReady),
      ).toEqual([]),
    );
  const untilHolding = () =>
    until('Available', { reason: 'Waking', message: /Service default\/guard, which serves a webhook/ });

  beforeAll(async () => {
    await tenant.kubectl(['create', 'deployment', 'guard', '--image=busybox:1']);
    const neverSettled = { spec: { minReadySeconds: 3600, progressDeadlineSeconds: 7200 } };
    await tenant.kubectl(['patch', 'deployment', 'guard', `--patch=${JSON.stringify(neverSettled)}`]);
    await tenant.kubectl(['expose', 'deployment', 'guard', '--port=443']);
    await tenant.kubectl(['create', 'service', 'clusterip', 'dead', '--tcp=443']);
    const rules = [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] }];
    const common = { admissionReviewVersions: ['v1'], sideEffects: 'None', failurePolicy: 'Ignore', rules };
    const webhooks = ['dead', 'guard'].map((name) => ({
      name: `${name}.example.test`,
      clientConfig: { service: { namespace, name } },
      ...common,
    }));
    await addAdmission('ValidatingWebhookConfiguration', 'guard', { webhooks });
    const role = '--clusterrole=system:service-account-issuer-discovery';
    await tenant.kubectl(['create', 'clusterrolebinding', 'keys', role, '--group=system:unauthenticated']);
    await tenant.kubectl(['wait', 'deployment/guard', '--for=jsonpath={.status.readyReplicas}=1', '--timeout=90s']);
  });

  test("it says what will not run, and a write is answered once the webhook's pod is back, though its Secret is as the release made it", async () => {
    const { client, kubelet } = provider.host;
    const { message } = await putToSleep({ stopWorkloads: true });
    expect(message).toMatch(/no CronJob, Job or autoscaler runs: CronJob default\/daily, Deployment default\/guard$/);
    const data = { server: null, 'front-proxy-client.crt': null, 'front-proxy-client.key': null };
    await client.patch(SECRETS, (await activatorSecret()).metadata, { data });
    await untilStopped();
    holdBackWebhook();

    const answer = throughActivator('create', 'configmap', 'held');
    await untilHolding();
    expect(await tenant.client.get(CONFIG_MAPS, HELD)).toBeUndefined();
    kubelet.ignores = () => false;
    await answer;
    await until('Available');
    expect(await status()).toMatchObject({ state: 'Awake', reason: 'Requested' });
    expect(await tenant.client.get(CONFIG_MAPS, HELD)).toBeDefined();
    expect(await events('BackendNotReady')).toEqual([]);
  }, 300_000);

  test('a request with no credentials that RBAC allows is answered, even if the webhook never comes back', async () => {
    const { client, kubelet } = provider.host;
    await putToSleep();
    await untilStopped();
    holdBackWebhook();

    const options = { ca: activatorTls(await activatorSecret()).ca, servername: 'kubernetes', agent: false };
    const answer = once(get(`${await activatorUrl()}/openid/v1/jwks`, options), 'response') as Promise<
      [IncomingMessage]
    >;
    await untilHolding();
    const { since = '', heldUntil = '' } = (await status()) ?? {};
    expect(Math.round((Date.parse(heldUntil) - Date.parse(since)) / 1000)).toBe(60);
    // The manager's clock is as far ahead as it can be, so the end of the wait is moved instead.
    await eventually(async () => {
      const patch = { status: { sleep: { heldUntil: since } } };
      if ((await status())?.heldUntil)
        await client.patch(NESTED_CONTROL_PLANES, tenant, patch, { subresource: 'status' });
      expect(await events('BackendNotReady')).toEqual([expect.stringContaining('Service default/guard')]);
    });
    expect(await json((await answer)[0])).toHaveProperty('keys');
    await until('Available');
    expect(await status()).toMatchObject({ state: 'Awake', reason: 'Workloads' });
    kubelet.ignores = () => false;
  }, 300_000);

  test('a web request wakes it through a restarted syncer, unless its hostname is withdrawn or that is turned off', async () => {
    const { client } = provider.host;
    const allowHostnames = (...names: string[]) => {
      const allowedHostnames = names.map((name) => hostnameOf(tenant, name));
      return client.patch(NESTED_CLUSTERS, tenant, { spec: { ingress: { allowedHostnames } } });
    };
    const routed = async () =>
      (await webSlices(tenant)).map(({ metadata }) => metadata.labels?.['kubernetes.io/service-name'] ?? '').sort();
    const untilRouted = (...names: string[]) =>
      eventually(async () => expect(await routed()).toEqual(names.map((name) => hostName({ namespace, name }))));
    const untilIngresses = (count: number) =>
      eventually(async () =>
        expect(await client.list(INGRESSES, { namespace: tenant.workloadNamespace })).toHaveLength(count),
      );
    await allow(tenant.namespace, { hostnames: [hostnameOf(tenant, '*')] });
    await allowHostnames('blog', 'manual', 'shop');
    // None of them has a pod, so the syncer dials nothing.
    for (const name of ['blog', 'manual', 'refused', 'shop']) {
      const spec = { selector: name === 'manual' ? undefined : { app: name }, ports: [{ port: 80 }] };
      await tenant.client.create(SERVICES, { metadata: { namespace, name }, spec });
      await tenant.client.create(INGRESSES, ingressFor(tenant, name, name, 80));
    }
    await untilIngresses(3);
    await putToSleep();
    await untilRouted('blog', 'shop');
    await untilStopped();
    const slices = await webSlices(tenant);
    const request = async (name: string) => {
      const slice = slices.find(
        ({ metadata }) => metadata.ownerReferences?.[0]?.name === hostName({ namespace, name }),
      );
      const [gateway] = (await client.list(PODS, { namespace: 'capn-system' })).filter(isPodReady);
      const socket = connect(slice?.ports?.[0]?.port ?? 0, gateway?.status?.podIP ?? '127.0.0.1');
      socket.write('GET / HTTP/1.1\r\n\r\n');
      return socket;
    };
    const earlier = await wakes();

    await allowHostnames('manual', 'shop');
    await untilIngresses(2);
    expect(await text(await request('blog'))).toContain('This site is not running');
    await untilRouted('shop');

    const setWakes = (value: boolean) =>
      client.patch(NESTED_CONTROL_PLANES, tenant, { spec: { sleep: { webTraffic: { wakes: value } } } });
    await setWakes(false);
    await untilRouted();
    expect(await text(await request('shop'))).toContain('This site is not running');
    await setWakes(true);
    await untilRouted('shop');

    await provider.syncer.without(() => provider.manager.without(() => Promise.resolve()));
    expect([(await status())?.state, await wakes()]).toEqual(['Asleep', earlier]);
    const held = await request('shop');
    await until('Available');
    expect(await wakes()).toContain('Waking, for a web request to port 80 of Service default/shop');
    expect([(await status())?.reason, held.bytesRead, held.destroyed]).toEqual(['WebTraffic', 0, false]);
    held.destroy();
  }, 300_000);
});

test('a policy that refuses all that the controllers do does not keep it awake', async () => {
  // In its first 15 s awake a tenant may not have been told of a pod's end, and is rightly woken for it.
  const { lastTransitionTime } = await until('Available');
  await sleep(Date.parse(lastTransitionTime) + 16_000 - managerTime());
  const guard = await eventually(async () => {
    const [pod] = (await tenant.client.list(PODS, { labelSelector: 'app=guard' })).filter(isPodReady);
    return pod ?? Promise.reject(new Error('guard has no ready pod'));
  });
  const everything = { operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] };
  const validations = [{ expression: `request.userInfo.username == '${CLUSTER_API_USER}' && request.name != 'probe'` }];
  await addAdmission('ValidatingAdmissionPolicy', 'deny', {
    spec: { matchConstraints: { resourceRules: [everything] }, validations },
  });
  await addAdmission('ValidatingAdmissionPolicyBinding', 'deny', {
    spec: { policyName: 'deny', validationActions: ['Deny'] },
  });
  const probe = () => tenant.client.create(SECRETS, { metadata: { namespace, name: 'probe' } }, { dryRun: true });
  await eventually(() => expect(probe()).rejects.toThrow(/ValidatingAdmissionPolicy 'deny'/));
  await tenant.kubectl(['create', 'cronjob', 'tick', '--image=busybox:1', '--schedule=* * * * *']);
  await tenant.kubectl(['create', 'job', 'refused', '--image=busybox:1']);

  // Nor does the tenant take the news that this pod is gone.
  await provider.host.client.delete(PODS, { metadata: tenant.onHost(guard.metadata) });

  // By the manager's clock, which is ahead, all three have been stuck for minutes.
  await putToSleep({ stopWorkloads: false });
  const { since = '', nextWake, scheduled } = (await status()) ?? {};
  expect(scheduled).toEqual(expect.arrayContaining(['CronJob default/tick', 'Job default/refused']));
  expect(Math.round((Date.parse(nextWake?.time ?? '') - Date.parse(since)) / 60_000)).toBe(5);
  const awaited = secretText(await activatorSecret(), RUNNING_PODS_KEY).split('\n');
  expect(awaited).not.toContain(guard.metadata.uid);
  // The syncer writes these as it begins to watch the pods.
  await eventually(async () => expect(await wakePolicies()).not.toEqual([]));
  await sleep(3000);
  expect(await status()).toMatchObject({ state: 'Asleep', since });
}, 300_000);
