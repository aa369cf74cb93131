import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { NESTED_ALLOWANCES, type NestedAllowance } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { controllerReference, encodeSecretData, type KubeObject, secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read, uniqueName } from '../../support/host.js';
import { useLab } from '../../support/suite.js';
import { onHost, patchCluster, untilOnHost, workloadNamespace } from '../../support/syncer.js';
import { createTenant, deleteCluster, type Tenant, untilCondition } from '../../support/tenant.js';
import { spaceIn } from '../syncing/tenant-space.js';
import { container, replicated, serviceSpec } from '../workloads/manifests.js';
import { PATIENCE } from '../workloads/network.js';
import type { Space } from '../workloads/space.js';
import { hostTarget } from './reach.js';

// One tenant that uses all that its host offers, in a workload namespace that the host's administrator made.

type Loose = KubeObject & { spec?: object; status?: object; [field: string]: unknown };
const loose = (apiVersion: string, kind: string, plural: string) => core.resource<Loose>(apiVersion, kind, plural);

const id = uniqueName('offers');
const DOMAIN = `${id}.test`;
const GATEWAY = { namespace: 'traefik', name: 'web' };
const AUTH = 'nginx.ingress.kubernetes.io/auth-';
const ROUTES = loose('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');
const DATABASES = loose(`${DOMAIN}/v1`, 'Database', 'databases');
const DEFINITION = `databases.${DOMAIN}`;
const PRIORITIES = loose('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');

const plainHost = hostTarget();
afterAll(() => plainHost.cleanUp());
const newNamespace = useLab('offers');

let tenant: Tenant;
let space: Space;
let shared: Space;
let workloads: Space;
let hostnames: NestedAllowance;

/** A cluster-wide object of the host that goes with the test's namespaces. */
async function offer(kind: ReturnType<typeof loose>, object: Loose): Promise<void> {
  const ownerReferences = [controllerReference(core.NAMESPACES, await read(core.NAMESPACES, { name: shared.name }))];
  await host.create(kind, { ...object, metadata: { ...object.metadata, ownerReferences } });
}

beforeAll(async () => {
  const namespace = await newNamespace();
  [shared, workloads] = await Promise.all([plainHost.namespace(), plainHost.namespace()]);
  await host.patch(
    core.NAMESPACES,
    { name: workloads.name },
    { metadata: { labels: { 'nested.cluster.x-k8s.io/workloads-for': namespace } } },
  );
  const imports = [
    { kind: 'Secret' as const, namespace: shared.name, name: 'registry', toNamespace: 'platform' },
    { kind: 'ConfigMap' as const, namespace: shared.name, name: 'trust', toNamespace: 'platform', toName: 'roots' },
    { kind: 'Service' as const, namespace: shared.name, name: 'cache', toNamespace: 'platform' },
  ];
  const references = [
    { path: 'spec.users[].passwordSecret', kind: 'Secret' as const },
    { path: 'spec.notify', kind: 'Service' as const },
    { path: 'spec.connectionSecret', kind: 'Secret' as const, madeByHost: true },
  ];
  hostnames = await allow(namespace, { hostnames: [`*.${DOMAIN}`], gateways: [GATEWAY] });
  await allow(namespace, {
    annotations: [`${AUTH}*`],
    priorityClasses: [id],
    runtimeClasses: [id],
    serviceAccounts: [{ name: 'cloud', podLabels: { identity: 'on' } }],
    imports: imports.map(({ kind }) => ({ kind, namespace: shared.name, name: '*' })),
    customResources: [{ name: DEFINITION, references }],
  });
  const infrastructure = {
    workloadNamespace: workloads.name,
    ingress: { allowedHostnames: [`*.${DOMAIN}`], allowedGateways: [GATEWAY] },
    allowedAnnotations: [`${AUTH}*`],
    pods: {
      priorityClasses: { urgent: id },
      allowedRuntimeClasses: [id],
      serviceAccounts: [{ namespace: 'shop', name: 'api', hostName: 'cloud' }],
    },
    imports,
  };
  tenant = await createTenant({ namespace, name: 'demo', workers: 1, infrastructure });
  space = await spaceIn(tenant);
  await space.create(core.SERVICES, 'web', { spec: serviceSpec('web') });
  await space.runPod('web');
});

/** Through the host's ingress controller, with TLS if a CA is given. */
async function visit(hostname: string, ca?: string, auth?: string) {
  const { status } = await read(core.SERVICES, { namespace: 'traefik', name: 'traefik' });
  const options = {
    host: status?.loadBalancer?.ingress?.[0]?.ip,
    headers: { host: hostname },
    auth,
    agent: false,
    signal: AbortSignal.timeout(5000),
  };
  const request = ca ? getHttps({ ...options, servername: hostname, ca }) : getHttp(options);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const serial = ca && (response.socket as TLSSocket).getPeerX509Certificate()?.serialNumber;
  return { status: response.statusCode, body: (await text(response)).trim(), serial };
}

const untilVisit = (hostname: string, wanted: Record<string, unknown>, ca?: string) =>
  eventually(async () => expect(await visit(hostname, ca)).toMatchObject(wanted));

test.concurrent('an Ingress serves its allowed hostnames with its own certificate, and no others', async () => {
  const [hostname, foreign] = [`shop.${DOMAIN}`, `bank.${id}.example`];
  const validity = { now: new Date(), lifetimeSeconds: 86_400 };
  const authority = createAuthority('shop', validity);
  const renew = async () => {
    const { cert, key } = issueCertificate(
      authority,
      { commonName: 'shop', usages: ['server'], altNames: [hostname] },
      validity,
    );
    await space.apply(core.SECRETS, 'tls', {
      type: 'kubernetes.io/tls',
      data: encodeSecretData({ 'tls.crt': cert, 'tls.key': key }),
    });
    await untilVisit(hostname, { body: 'web', serial: new X509Certificate(cert).serialNumber }, authority.cert);
  };
  await eventually(() => read(core.INGRESS_CLASSES, { name: 'traefik' }, tenant.client));
  const http = {
    paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port: { name: 'http' } } } }],
  };
  const spec = {
    ingressClassName: 'traefik',
    rules: [hostname, foreign].map((name) => ({ host: name, http })),
    tls: [{ hosts: [hostname], secretName: 'tls' }],
  };
  const ingress = await space.create(core.INGRESSES, 'shop', { spec });
  await renew();
  await renew();
  await space.until(core.INGRESSES, 'shop', { status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } } });
  await space.untilEvent(ingress, 'NotAllowed', /bank\..*spec\.ingress\.allowedHostnames/);
  expect((await visit(foreign)).status).toBe(404);

  await tenant.client.create(core.INGRESS_CLASSES, {
    metadata: { name: 'own' },
    spec: { controller: 'example.test/own' },
  });
  await space.patch(core.INGRESSES, 'shop', { spec: { ingressClassName: 'own' } });
  await untilVisit(hostname, { status: 404 });
  await eventually(async () =>
    expect(await onHost(tenant, core.SECRETS, { metadata: space.at('tls') })).toBeUndefined(),
  );
  await space.patch(core.INGRESSES, 'shop', { spec: { ingressClassName: 'traefik' } });
  await untilVisit(hostname, { body: 'web' });
});

test.concurrent('an Ingress with a password asks for it, and is not served without its Secret', async () => {
  const hostname = `staff.${DOMAIN}`;
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 80 } } } }];
  const ingress = await space.create(core.INGRESSES, 'staff', {
    metadata: { annotations: { [`${AUTH}type`]: 'basic', [`${AUTH}secret`]: 'users' } },
    spec: { ingressClassName: 'nginx', rules: [{ host: hostname, http: { paths } }] },
  });
  await space.untilEvent(ingress, 'Waiting', /not served.*Secret .*\/users/);
  expect((await visit(hostname)).status).toBe(404);

  const auth = `ada:{SHA}${createHash('sha1').update('sesame').digest('base64')}`;
  const users = await space.create(core.SECRETS, 'users', { data: encodeSecretData({ auth }) });
  await untilVisit(hostname, { status: 401 });
  expect((await visit(hostname, undefined, 'ada:wrong')).status).toBe(401);
  await eventually(async () => expect((await visit(hostname, undefined, 'ada:sesame')).body).toBe('web'));

  await space.remove(core.SECRETS, users);
  await untilVisit(hostname, { status: 404 });
});

test.concurrent("an HTTPRoute attaches to the host's Gateway, and shows its status", async () => {
  const spec = (name: string, parent = GATEWAY) => ({
    parentRefs: [parent],
    hostnames: [`${name}.${DOMAIN}`],
    rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
  });
  await eventually(() => space.create(ROUTES, 'route', { spec: spec('route') }));
  await untilVisit(`route.${DOMAIN}`, { body: 'web' });
  const conditions = expect.arrayContaining([
    expect.objectContaining({ type: 'Accepted', status: 'True', observedGeneration: 1 }),
  ]);
  await space.until(ROUTES, 'route', { status: { parents: [{ parentRef: GATEWAY, conditions }] } });
  const stray = await space.create(ROUTES, 'stray', { spec: spec('stray', { ...GATEWAY, name: 'passthrough' }) });
  await space.untilEvent(stray, 'NotAllowed', /traefik\/passthrough.*spec\.ingress\.allowedGateways/);
  expect(await onHost(tenant, ROUTES, stray)).toBeUndefined();
});

test.concurrent('a pod gets the identity, priority and runtime that it is mapped to, and is told of what is not', async () => {
  await offer(PRIORITIES, { metadata: { name: id }, value: 7, preemptionPolicy: 'Never' });
  await offer(loose('node.k8s.io/v1', 'RuntimeClass', 'runtimeclasses'), {
    metadata: { name: id },
    handler: 'runc',
    overhead: { podFixed: { memory: '1Mi' } },
  });
  await workloads.create(core.SERVICE_ACCOUNTS, 'cloud', {});
  for (const name of ['urgent', 'unlisted'])
    await tenant.client.create(PRIORITIES, { metadata: { name }, value: 1_000_000 });
  await tenant.client.create(core.RUNTIME_CLASSES, { metadata: { name: 'unlisted' }, handler: 'runc' });
  await eventually(() => read(core.RUNTIME_CLASSES, { name: id }, tenant.client));
  const shop = await space.target.namespace('shop');
  await shop.create(core.SERVICE_ACCOUNTS, 'api', {});

  const mapped = await shop.runPod('mapped', {
    serviceAccountName: 'api',
    priorityClassName: 'urgent',
    runtimeClassName: id,
  });
  expect(await untilOnHost(tenant, core.PODS, mapped)).toMatchObject({
    metadata: { labels: { identity: 'on' } },
    spec: {
      serviceAccountName: 'cloud',
      automountServiceAccountToken: false,
      priority: 7,
      overhead: { memory: '1Mi' },
    },
  });
  const plain = await shop.runPod(
    'plain',
    { priorityClassName: 'unlisted' },
    { annotations: { 'k8s.v1.cni.cncf.io/networks': 'storage' } },
  );
  expect((await untilOnHost(tenant, core.PODS, plain)).spec).toMatchObject({
    serviceAccountName: 'capn-workload',
    priority: -9,
  });
  await shop.untilEvent(plain, 'NotAllowed', /PriorityClass unlisted.*spec\.pods\.priorityClasses/);
  await shop.untilEvent(plain, 'NotAllowed', /k8s\.v1\.cni\.cncf\.io\/networks.*spec\.allowedAnnotations/);
  await shop.untilEvent(
    await shop.createPod('runtime', { runtimeClassName: 'unlisted' }),
    'NotAllowed',
    /spec\.pods\.allowedRuntimeClasses/,
  );
});

test.concurrent("kubectl top shows the tenant's pods alone, and an autoscaler follows them", async () => {
  const busy = container(`trap 'exit 0' TERM; (while :; do :; done) & wait`, {
    resources: { requests: { cpu: '10m' }, limits: { cpu: '50m' } },
  });
  await space.create(core.DEPLOYMENTS, 'busy', { spec: replicated('busy', { containers: [busy] }) });
  await eventually(() => space.kubectl(['autoscale', 'deployment/busy', '--max=2', '--cpu=50%']));
  await space.untilPods('busy', 2);
  const top = async (...args: string[]) =>
    (await space.kubectl(['top', ...args, '--no-headers']))
      .trim()
      .split('\n')
      .map((line) => line.split(/\s+/));
  await eventually(async () => {
    const shown = (await top('pods', '--all-namespaces')).map(([namespace, name]) => `${namespace}/${name}`);
    const own = (await tenant.client.list(core.PODS)).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    expect(own).toEqual(expect.arrayContaining(shown));
    expect(shown).toContain(`${space.name}/web`);
  }, PATIENCE);
  expect((await top('pods', '--selector=app in (web)')).map(([name]) => name)).toEqual(['web']);
  expect((await top('pod', 'web', '--containers')).map((row) => row.slice(0, 2))).toEqual([['web', 'main']]);
  const [node] = await tenant.client.list(core.NODES);
  expect((await top('nodes')).map((row) => row.slice(0, 2))).toEqual([
    [node?.metadata.name, expect.stringMatching(/^[1-9]\d*m$/)],
  ]);
  await expect(space.kubectl(['top', 'pods', '--as=nobody'])).rejects.toThrow(/forbidden/i);
  await space.kubectl(['delete', 'deployment/busy']);
});

test.concurrent('imports follow the host, and edits in the tenant are undone', async () => {
  await untilCondition(NESTED_CLUSTERS, tenant, 'ImportsReady', {
    reason: 'ImportUnavailable',
    message: /Secret .*registry does not exist/,
  });
  const source = await shared.create(core.SECRETS, 'registry', {
    type: 'kubernetes.io/basic-auth',
    data: encodeSecretData({ password: 'first' }),
  });
  await shared.create(core.CONFIG_MAPS, 'trust', { data: { root: 'one' } });
  await shared.create(core.SERVICES, 'cache', { spec: serviceSpec('cache') });
  await shared.runPod('cache');
  await untilCondition(NESTED_CLUSTERS, tenant, 'ImportsReady');
  const copy = { namespace: 'platform', name: 'registry' };
  const untilPassword = (password: string) =>
    eventually(async () =>
      expect(await read(core.SECRETS, copy, tenant.client)).toMatchObject({
        type: source.type,
        data: encodeSecretData({ password }),
      }),
    );
  await untilPassword('first');
  await eventually(async () =>
    expect((await read(core.CONFIG_MAPS, { ...copy, name: 'roots' }, tenant.client)).data).toEqual({ root: 'one' }),
  );
  await space.untilPrints('web', 'wget -qO- http://cache.platform/', 'cache');

  await tenant.client.patch(core.SECRETS, copy, { data: encodeSecretData({ password: 'edited' }) });
  await untilPassword('first');
  await tenant.client.delete(core.SECRETS, { metadata: copy });
  await untilPassword('first');
  expect(await shared.read(core.SECRETS, 'registry')).toEqual(source);
  await shared.patch(core.SECRETS, 'registry', { data: encodeSecretData({ password: 'second' }) });
  await untilPassword('second');
  await host.delete(core.SECRETS, source);
  await eventually(async () => expect(await tenant.client.get(core.SECRETS, copy)).toBeUndefined());
});

// From here on one at a time: these settings restart the tenant's sync.

test("a custom resource goes to the host's operator with its references, and its status and Secret come back", async () => {
  await patchCluster(tenant, { customResources: [DEFINITION] });
  await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady', { message: /does not serve/ });
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
  await offer(core.CUSTOM_DEFINITIONS as never, {
    metadata: { name: DEFINITION },
    spec: { group: DOMAIN, scope: 'Namespaced', names: { kind: 'Database', plural: 'databases' }, versions },
  });
  await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady', {
    message: /no rights.*aggregate-to-workloads/,
  });
  await offer(loose('rbac.authorization.k8s.io/v1', 'ClusterRole', 'clusterroles'), {
    metadata: { name: id, labels: { 'nested.cluster.x-k8s.io/aggregate-to-workloads': 'true' } },
    rules: [
      { apiGroups: [DOMAIN], resources: ['databases'], verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'] },
    ],
  });
  await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady');

  await space.create(core.SECRETS, 'password', { data: encodeSecretData({ password: 'secret' }) });
  const spec = { size: 1, users: [{ passwordSecret: 'password' }], notify: 'web', connectionSecret: 'connection' };
  const database = await eventually(() => space.create(DATABASES, 'orders', { spec }));

  // This process is the operator.
  const seen = await untilOnHost(tenant, DATABASES, database);
  const { users, notify, connectionSecret } = seen.spec as typeof spec;
  await workloads.until(core.SECRETS, users[0]?.passwordSecret ?? '', {
    data: encodeSecretData({ password: 'secret' }),
  });
  expect((await workloads.read(core.SERVICES, notify)).spec?.clusterIP).toBe(
    (await space.read(core.SERVICES, 'web')).spec?.clusterIP,
  );
  await workloads.create(core.SECRETS, connectionSecret, { data: encodeSecretData({ url: 'db://orders' }) });
  await workloads.patch(DATABASES, seen.metadata.name, {
    metadata: { finalizers: ['example.test/operator'] },
    spec: { defaulted: true },
  });
  await workloads.patch(
    DATABASES,
    seen.metadata.name,
    { status: { observedGeneration: 2, secret: connectionSecret } },
    'status',
  );
  await space.until(DATABASES, 'orders', { status: { observedGeneration: 1, secret: 'connection' } });
  await space.until(core.SECRETS, 'connection', (secret) => expect(secretText(secret, 'url')).toBe('db://orders'));

  await space.patch(DATABASES, 'orders', { spec: { size: 2, notify: null } });
  await workloads.until(DATABASES, seen.metadata.name, (now) =>
    expect(now.spec).toEqual({ size: 2, users, connectionSecret, defaulted: true }),
  );
  await tenant.client.delete(DATABASES, database);
  await workloads.until(DATABASES, seen.metadata.name, { metadata: { deletionTimestamp: expect.any(String) } });
  await space.read(DATABASES, 'orders');
  await workloads.patch(DATABASES, seen.metadata.name, { metadata: { finalizers: null } });
  await space.untilGone(DATABASES, database);
  await untilOnHost(tenant, DATABASES, await space.create(DATABASES, 'left', { spec: {} }));
});

test('a hostname that is taken back is no longer served', async () => {
  await host.delete(NESTED_ALLOWANCES, hostnames);
  await Promise.all(['shop', 'route'].map((name) => untilVisit(`${name}.${DOMAIN}`, { status: 404 })));
});

test("the Cluster's deletion leaves the host's namespace with only what its administrator put there", async () => {
  expect(await workloadNamespace(tenant)).toBe(workloads.name);
  await deleteCluster(tenant);
  const kinds =
    'all,ingresses,networkpolicies,httproutes,configmaps,serviceaccounts,rolebindings,resourcequotas,limitranges';
  const left = await workloads.kubectl(['get', `${kinds},${DEFINITION}`, '--output=name']);
  expect(left.trim().split('\n').sort()).toEqual([
    'configmap/kube-root-ca.crt',
    'serviceaccount/cloud',
    'serviceaccount/default',
  ]);
  expect(await workloads.list(core.SECRETS, 'nested.cluster.x-k8s.io/tenant')).toEqual([]);
});
