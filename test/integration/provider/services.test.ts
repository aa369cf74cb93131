import { beforeAll, describe, expect, test } from '@jest/globals';
import { ORIGIN_ANNOTATION, SERVICE_NAME_LABEL } from '../../../src/api/labels.js';
import { NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME } from '../../../src/protocol/webhooks.js';
import { covers } from '../../../src/kube/covers.js';
import { encodeSecretData, keyOf, type KubeObject, type Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { tlsSecret } from '../../../src/syncer/kinds/ingress/certificates.fixture.js';
import { slotsOf } from '../../../src/syncer/kinds/services/allocation.js';
import { isReservation } from '../../../src/syncer/kinds/services/reservation.js';
import { narrowedService } from '../../../src/syncer/kinds/services/withdrawal.js';
import { hostLabels } from '../../../src/syncer/naming.js';
import { settings } from '../../../src/syncer/syncer.fixture.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import { applyCluster, read, type Tenant, untilAvailable, untilUsable } from '../../support/in-process/tenant.js';

const { SERVICES, SECRETS, INGRESSES } = core;
const NGINX = 'nginx.ingress.kubernetes.io';
const DOWN = /services-need-a-running-syncer/;
const SECONDS = 15;

const provider = useProvider();
let tenant: Tenant;
let early: { refusal: string; apiAddress?: string };

const at = (name: string, namespace = 'default') => ({ namespace, name });
const web = (spec: core.ServiceSpec = {}): core.ServiceSpec => ({
  selector: { app: 'web' },
  ports: [{ name: 'a', port: 80 }],
  ...spec,
});
const onPort = (nodePort: number) => web({ type: 'NodePort', ports: [{ name: 'a', port: 80, nodePort }] });
const create = (name: string, spec = web(), namespace = 'default') =>
  tenant.client.create(SERVICES, { metadata: at(name, namespace), spec });
const change = (name: string, spec: object) => tenant.client.patch(SERVICES, at(name), { spec });
const numbers = ({ spec }: core.Service) => [spec?.clusterIP, ...slotsOf(spec).map(({ nodePort }) => nodePort)];

async function onHost({ metadata }: KubeObject): Promise<core.Service[]> {
  const all = await provider.host.client.list(SERVICES, { namespace: tenant.workloadNamespace });
  return all.filter((one) => one.metadata.annotations?.[ORIGIN_ANNOTATION] === keyOf(metadata));
}

/** The numbers that the request returned are the host's, and the tenant still shows them. */
async function expectSettled(answered: core.Service): Promise<void> {
  const wanted = [[false, answered.spec?.type, ...numbers(answered)]];
  await eventually(async () => {
    const hosted = await onHost(answered);
    expect(hosted.map((one) => [isReservation(one), one.spec?.type, ...numbers(one)])).toEqual(wanted);
  }, SECONDS);
  expect((await read(tenant.client, SERVICES, answered.metadata)).spec).toEqual(answered.spec);
}

const untilEvent = ({ metadata }: KubeObject, words: RegExp) =>
  eventually(async () => {
    const events = await tenant.client.list(core.EVENTS, { fieldSelector: `involvedObject.uid=${metadata.uid}` });
    expect(events.map(({ message }) => message).join('\n')).toMatch(words);
  }, SECONDS);

/** Keeps every version of the host's objects of a kind, from now on. */
function recordHost<T extends KubeObject>(resource: Resource<T>) {
  const [seen, stop] = [[] as T[], new AbortController()];
  const options = { namespace: tenant.workloadNamespace, resourceVersion: '', seconds: 120, signal: stop.signal };
  const watch = async () => {
    for await (const { object } of provider.host.client.watch(resource, options)) seen.push(object);
  };
  watch().catch(() => undefined);
  return () => (stop.abort(), seen);
}

beforeAll(async () => {
  const { host, syncer } = provider;
  const spec = { namespaces: ['team'], hostnames: ['*.team.test'], annotations: [`${NGINX}/auth-*`] };
  await host.client.create(NESTED_ALLOWANCES, { metadata: { name: 'team' }, spec });
  await host.client.create(core.INGRESS_CLASSES, { metadata: { name: 'nginx' }, spec: { controller: 'a.test/nginx' } });
  const infrastructure = { ingress: { allowedHostnames: spec.hostnames }, allowedAnnotations: spec.annotations };
  const cluster = { namespace: 'team', name: 'demo' };
  await syncer.without(async () => {
    await applyCluster(host, { ...cluster, infrastructure });
    await eventually(async () => {
      const { status } = await read(host.client, NESTED_CLUSTERS, cluster);
      expect(status?.initialization?.provisioned).toBe(true);
    }, 90);
    tenant = await provider.connectTenant(cluster);
    early = {
      refusal: await create('early').then(String, String),
      apiAddress: (await read(tenant.client, SERVICES, at('kubernetes'))).spec?.clusterIP,
    };
  });
  await untilAvailable(host, cluster);
  await untilUsable(tenant);
});

describe("a Service's address and node ports are its own", () => {
  test('in a tenant that no syncer has seen yet', async () => {
    const { spec } = await read(provider.host.client, SERVICES, { namespace: 'team', name: 'demo-apiserver' });
    expect(early).toEqual({ refusal: expect.stringMatching(DOWN), apiAddress: spec?.clusterIP });
  });

  test("for the syncer's own Service, which was never moved", async () => {
    const dns = await read(tenant.client, SERVICES, at('kube-dns', 'kube-system'));
    await expectSettled(dns);
    const owned = dns.metadata.managedFields?.find(({ operation }) => operation === 'Apply')?.fieldsV1;
    expect(owned).toHaveProperty(['f:spec', 'f:clusterIP']);
  });

  test('under generateName', async () => {
    const metadata = { ...at(''), generateName: 'made-' };
    const made = await tenant.client.create(SERVICES, { metadata, spec: web({ type: 'NodePort' }) });
    expect(made.metadata.name).toMatch(/^made-\w{5}$/);
    await expectSettled(made);
  });

  test('when a type, a port or a health check is added', async () => {
    await expectSettled(await create('grows'));
    const ports = [80, 81].map((port, index) => ({ name: 'ab'[index], port }));
    for (const spec of [{ type: 'NodePort' }, { ports }, { type: 'LoadBalancer', externalTrafficPolicy: 'Local' }])
      await expectSettled(await change('grows', spec));
    await expectSettled(
      await change('grows', { type: 'ExternalName', externalName: 'a.test' }).then(() =>
        change('grows', { type: 'LoadBalancer', externalName: null, externalTrafficPolicy: 'Local' }),
      ),
    );
    expect(numbers(await read(tenant.client, SERVICES, at('grows')))).toHaveLength(4);
    await tenant.client.delete(SERVICES, { metadata: at('grows') });
  });

  test("or the request is refused, as for another's node port", async () => {
    await provider.host.client.create(SERVICES, { metadata: at('theirs'), spec: onPort(30100) });
    await create('taker');
    await expect(change('taker', onPort(30100))).rejects.toThrow(/already allocated/);
  });

  test('while the host refuses a change', async () => {
    const quota = {
      metadata: at('no-balancers', tenant.workloadNamespace),
      spec: { hard: { 'services.loadbalancers': '0' } },
    };
    await provider.host.client.create(core.QUOTAS, quota);
    await eventually(async () => {
      const { status } = await read(provider.host.client, core.QUOTAS, quota.metadata);
      expect(status?.used).toEqual(quota.spec.hard);
    }, SECONDS);
    await expectSettled(await create('stuck'));
    const changed = await change('stuck', { type: 'LoadBalancer' });
    await untilEvent(changed, /exceeded quota/);
    expect((await onHost(changed)).flatMap(numbers)).toEqual(expect.arrayContaining(numbers(changed)));
    await provider.host.client.delete(core.QUOTAS, quota);
    await expectSettled(await change('stuck', { sessionAffinity: 'ClientIP' }));
    await tenant.client.delete(SERVICES, changed);
  });

  test('or it shows none, while the host has no room for it', async () => {
    const { client } = provider.host;
    const homeless = await create('homeless');
    await expectSettled(homeless);
    const quota = { metadata: at('no-services', tenant.workloadNamespace), spec: { hard: { services: '0' } } };
    await client.create(core.QUOTAS, quota);
    await eventually(async () => expect((await read(client, core.QUOTAS, quota.metadata)).status?.used).toBeDefined());
    await client.delete(SERVICES, { metadata: tenant.onHost(homeless.metadata) });
    await untilEvent(homeless, /exceeded quota/);
    expect(numbers(await read(tenant.client, SERVICES, homeless.metadata))).toEqual([undefined]);
    await client.delete(core.QUOTAS, quota);
    await eventually(() => expectSettled(homeless), SECONDS);
  });

  test('after the webhook has been narrowed or deleted', async () => {
    const name = { name: WEBHOOK_NAME };
    const before = await read(tenant.client, WEBHOOK_CONFIGURATIONS, name);
    const untilBack = () =>
      eventually(
        async () => expect((await read(tenant.client, WEBHOOK_CONFIGURATIONS, name)).webhooks).toEqual(before.webhooks),
        SECONDS,
      );
    const narrow = [{ op: 'add', path: '/webhooks/0/objectSelector', value: { matchLabels: { a: 'b' } } }];
    await tenant.client.patch(WEBHOOK_CONFIGURATIONS, name, narrow);
    await untilBack();
    await tenant.client.delete(WEBHOOK_CONFIGURATIONS, before);
    await untilBack();
  });

  test('while the syncer is down, and when data from elsewhere is found at its start', async () => {
    const { client } = provider.host;
    const [plain, moved] = [await create('plain'), await create('moved', onPort(30200))];
    await expectSettled(moved);
    await provider.syncer.without(async () => {
      await expect(create('late')).rejects.toThrow(DOWN);
      await expect(change('plain', { type: 'NodePort' })).rejects.toThrow(DOWN);
      await change('plain', { ports: [{ port: 81 }] });
      await tenant.client.patch(SERVICES, moved.metadata, { metadata: { labels: { a: 'b' } } });
      await create('headless', web({ clusterIP: 'None' }));
      await client.delete(SERVICES, { metadata: tenant.onHost(moved.metadata) });
      await client.create(SERVICES, {
        metadata: at('successor'),
        spec: { ...onPort(30200), clusterIP: moved.spec?.clusterIP },
      });
    });
    const now = await eventually(async () => {
      const service = await read(tenant.client, SERVICES, moved.metadata);
      expect(numbers(service)).toEqual([expect.not.stringMatching(`^${moved.spec?.clusterIP}$`), expect.any(Number)]);
      return service;
    }, 30);
    await expectSettled(now);
    expect([now.metadata.uid, (await read(tenant.client, SERVICES, plain.metadata)).spec?.clusterIP]).toEqual([
      moved.metadata.uid,
      plain.spec?.clusterIP,
    ]);
  });
});

describe('a request that the tenant refuses', () => {
  beforeAll(async () => {
    await tenant.client.create(core.NAMESPACES, { metadata: { name: 'strict' } });
    const hard = { 'services.nodeports': '0' };
    const { metadata } = await tenant.client.create(core.QUOTAS, { metadata: at('none', 'strict'), spec: { hard } });
    await eventually(async () => expect((await read(tenant.client, core.QUOTAS, metadata)).status?.used).toEqual(hard));
  });

  test('opens nothing, and its node port and address go to the next request', async () => {
    const stop = recordHost(SERVICES);
    const spec = { ...onPort(30300), clusterIP: '10.96.0.99' };
    await expect(create('refused', { ...spec, type: 'LoadBalancer' }, 'strict')).rejects.toThrow(
      /exceeded quota: none/,
    );
    await expectSettled(await create('next', spec));
    const seen = stop().filter(({ metadata }) => metadata.annotations?.[ORIGIN_ANNOTATION] === 'strict/refused');
    expect(new Set(seen.map(({ spec }) => `${spec?.type} ${JSON.stringify(spec?.selector)}`))).toEqual(
      new Set(['NodePort undefined']),
    );
  });

  test.each<[string, number, (spec: core.ServiceSpec) => Promise<unknown>]>([
    ['not valid', 30301, (spec) => create('invalid', { ...spec, sessionAffinity: 'Odd' })],
    ['for a name that exists', 30302, (spec) => create('next', spec)],
    ['an update', 30303, (spec) => change('plain', { ...spec, sessionAffinity: 'Odd' })],
  ])('as %s leaves its node port to the host within seconds', async (_why, port, request) => {
    await expect(request(onPort(port))).rejects.toThrow(/Unsupported value|already exists/);
    const wanted = { metadata: at(`port-${port}`), spec: onPort(port) };
    await eventually(() => provider.host.client.create(SERVICES, wanted), 5);
  });

  test("does not use up the host's quota for the next", async () => {
    const ports = [1, 2, 3, 4, 5].map((port) => ({ name: `p${port}`, port }));
    await expect(create('wide', web({ type: 'NodePort', ports }), 'strict')).rejects.toThrow(/exceeded quota: none/);
    const wide = await create('wide', web({ type: 'NodePort', ports }));
    await expectSettled(wide);
    await tenant.client.delete(SERVICES, wide);
  });
});

describe('a load balancer', () => {
  const balancer = (port: number) => web({ type: 'LoadBalancer', ports: [{ port }], externalTrafficPolicy: 'Local' });

  test("on a node's port is made only once an allowance has that port", async () => {
    const ssh = await create('ssh', balancer(22));
    await untilEvent(ssh, /no load balancer: port 22 .*loadBalancerPorts/);
    const hosted = await onHost(ssh);
    expect(hosted.map(({ spec }) => spec?.type)).toEqual(['NodePort', 'NodePort']);
    expect(hosted.flatMap(numbers)).toEqual(expect.arrayContaining(numbers(ssh)));
    await provider.host.client.patch(NESTED_ALLOWANCES, { name: 'team' }, { spec: { loadBalancerPorts: ['22'] } });
    await expectSettled(ssh);
  });

  test('loses its address when its port is taken back, even across a restart of the syncer', async () => {
    const { client } = provider.host;
    const status = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
    await client.patch(SERVICES, tenant.onHost(at('ssh')), { status }, { subresource: 'status' });
    const untilShown = (addresses: object | undefined) =>
      eventually(async () => {
        const shown = (await read(tenant.client, SERVICES, at('ssh'))).status?.loadBalancer;
        expect(shown?.ingress?.map(({ ip }) => ({ ip }))).toEqual(addresses);
      }, 30);
    await untilShown(status.loadBalancer.ingress);
    const hosted = await read(client, SERVICES, tenant.onHost(at('ssh')));
    await provider.syncer.without(async () => {
      await client.patch(NESTED_ALLOWANCES, { name: 'team' }, { spec: { loadBalancerPorts: null } });
      await client.replace(SERVICES, narrowedService(hosted, settings()) ?? hosted);
    });
    await untilShown(undefined);
  });

  test("past the host's quota is refused on the spot", async () => {
    for (const name of ['first', 'second'])
      await eventually(() => create(name, web({ type: 'LoadBalancer' })), SECONDS);
    await expect(create('third', web({ type: 'LoadBalancer' }))).rejects.toThrow(
      /services\.loadbalancers.*spec\.quota/,
    );
  });
});

test('a Service that may not be published keeps its numbers, and only its cluster IP leads to its pods', async () => {
  const publish = (value: boolean | null) =>
    provider.host.client.patch(NESTED_CLUSTERS, at('demo', 'team'), { spec: { services: { publish: value } } });
  const expectUnpublished = (service: core.Service) =>
    eventually(async () => {
      const hosted = await onHost(service);
      const live = hosted.filter((one) => !isReservation(one));
      expect(live.map((one) => [one.spec?.type, ...numbers(one)])).toEqual([['ClusterIP', service.spec?.clusterIP]]);
      expect(hosted.flatMap(numbers)).toEqual(expect.arrayContaining(numbers(service)));
      expect((await read(tenant.client, SERVICES, service.metadata)).spec).toEqual(service.spec);
    }, SECONDS);
  const earlier = await read(tenant.client, SERVICES, at('first'));
  await publish(false);
  await expectUnpublished(earlier);
  const later = await eventually(() => create('private', web({ type: 'NodePort' })), SECONDS);
  await expectUnpublished(later);
  await untilEvent(later, /works only as ClusterIP.*services\.publish/);
  await publish(null);
  for (const service of [earlier, later]) await expectSettled(service);
  await tenant.client.delete(SERVICES, later);
});

test('a node port is closed to pods before the host can give it to another', async () => {
  const port = 30777;
  const opens = ({ spec }: core.NetworkPolicy) =>
    spec?.egress?.some(({ ports }) => ports?.some((one) => one.port === port));
  const opening = async () =>
    (await provider.host.client.list(core.NETWORK_POLICIES, { namespace: tenant.workloadNamespace })).filter(opens);
  const spec = { podSelector: { matchLabels: { app: 'strict' } }, policyTypes: ['Egress'], egress: [{}] };
  const strict = await tenant.client.create(core.NETWORK_POLICIES, { metadata: at('strict'), spec });
  await create('fleeting', onPort(port));
  await eventually(async () => expect(await opening()).toHaveLength(2), SECONDS);
  const atRelease: core.NetworkPolicy[][] = [];
  provider.syncer.intercept = async (request, send, to) => {
    const isRelease =
      request.method === 'PUT' && request.path.includes(`/services/${tenant.onHost(at('fleeting')).name}`);
    if (to === 'host' && isRelease) atRelease.push(await opening());
    return send();
  };
  try {
    await expectSettled(await change('fleeting', web({ type: 'ClusterIP' })));
  } finally {
    provider.syncer.intercept = undefined;
  }
  expect(atRelease).toEqual([[]]);
  await tenant.client.delete(core.NETWORK_POLICIES, strict);
});

test("a host pod has a StatefulSet's label for one pod only while a Service or a policy selects by it", async () => {
  const matchLabels = { 'statefulset.kubernetes.io/pod-name': 'db-0' };
  const { metadata } = await tenant.client.create(core.PODS, {
    metadata: { ...at('db-0'), labels: matchLabels },
    spec: { containers: [{ name: 'db', image: 'db' }] },
  });
  const untilLabelled = (wanted: boolean) =>
    eventually(async () => {
      const { labels } = (await read(provider.host.client, core.PODS, tenant.onHost(metadata))).metadata;
      expect(covers(labels, hostLabels('default', matchLabels))).toBe(wanted);
    }, SECONDS);
  await untilLabelled(false);
  const service = await create('db-0', web({ selector: matchLabels }));
  await untilLabelled(true);
  await tenant.client.delete(SERVICES, service);
  await untilLabelled(false);
  const spec = {
    podSelector: { matchLabels: { app: 'web' } },
    ingress: [{ from: [{ podSelector: { matchLabels } }] }],
  };
  const policy = await tenant.client.create(core.NETWORK_POLICIES, { metadata: at('from-db-0', 'kube-public'), spec });
  await untilLabelled(true);
  await tenant.client.delete(core.NETWORK_POLICIES, policy);
  await untilLabelled(false);
});

describe('an Ingress', () => {
  const http = {
    paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'plain', port: { number: 81 } } } }],
  };
  const ingress = (name: string, annotations: Record<string, string>, tls?: object[]) =>
    tenant.client.create(INGRESSES, {
      metadata: { ...at(name), annotations },
      spec: { ingressClassName: 'nginx', rules: [{ host: `${name}.team.test`, http }], tls },
    });
  const hosted = ({ metadata }: KubeObject) => provider.host.client.get(INGRESSES, tenant.onHost(metadata));
  const isServed = (one: core.Ingress | undefined) => !!one?.spec?.rules?.[0]?.http;
  const untilServed = (one: KubeObject, served = true) =>
    eventually(async () => expect(isServed(await hosted(one))).toBe(served), SECONDS);
  const version = ({ metadata }: KubeObject) => Number(metadata.resourceVersion);

  test('with a password is served only while the host has its Secret', async () => {
    const [ingresses, secrets] = [recordHost(INGRESSES), recordHost(SECRETS)];
    const annotations = {
      [`${NGINX}/auth-type`]: 'basic',
      [`${NGINX}/auth-secret`]: 'users',
      'meta.helm.sh/release-name': 'a',
    };
    const guarded = await ingress('guarded', annotations);
    await untilEvent(guarded, /not served.*Secret default\/users/);
    const users = await tenant.client.create(SECRETS, {
      metadata: at('users'),
      data: encodeSecretData({ auth: 'ada:x' }),
    });
    await untilServed(guarded);
    const copy = tenant.onHost(users.metadata);
    expect((await hosted(guarded))?.metadata.annotations?.[`${NGINX}/auth-secret`]).toBe(copy.name);
    expect((await read(provider.host.client, SECRETS, copy)).data).toEqual(users.data);

    await tenant.client.delete(SECRETS, users);
    await untilServed(guarded, false);
    await eventually(async () => expect(await provider.host.client.get(SECRETS, copy)).toBeUndefined(), SECONDS);
    // One etcd gives both kinds their versions, and the last of each is its deletion.
    const served = ingresses().filter(isServed).map(version);
    const copied = secrets()
      .filter(({ metadata }) => metadata.name === copy.name)
      .map(version);
    expect(Math.min(...copied)).toBeLessThan(Math.min(...served));
    expect(Math.max(...copied)).toBeGreaterThan(Math.max(...served));
  });

  test("never brings the host a certificate for another's hostname", async () => {
    await tenant.client.apply(SECRETS, { ...tlsSecret('secure.team.test'), metadata: at('tls') });
    const secure = await ingress('secure', {}, [{ secretName: 'tls' }]);
    await untilServed(secure);
    const secrets = recordHost(SECRETS);
    const foreign = await tenant.client.apply(SECRETS, {
      ...tlsSecret('secure.team.test', 'bank.test'),
      metadata: at('tls'),
    });
    await untilEvent(secure, /bank\.test in the certificate/);
    await untilServed(secure, false);
    expect(secrets().map(({ data }) => data)).not.toContainEqual(foreign.data);
  });

  test('has a host Service for a headless backend, and its ports open, only while it leads there', async () => {
    const { client } = provider.host;
    const ports = [80, 81].map((port) => ({ name: `p${port}`, port, targetPort: 8000 + port }));
    const members = await create('members', web({ clusterIP: 'None', ports }));
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'members', port: { name: 'p81' } } } }];
    const spec = { ingressClassName: 'nginx', rules: [{ host: 'members.team.test', http: { paths } }] };
    const routed = await tenant.client.create(INGRESSES, { metadata: at('members'), spec });
    const opened = async () =>
      (await client.list(core.NETWORK_POLICIES, { namespace: tenant.workloadNamespace }))
        .flatMap((policy) => policy.spec?.ingress ?? [])
        .flatMap((rule) => (rule.from ? [] : (rule.ports ?? [])))
        .flatMap(({ port }) => (Number(port) >= 8000 ? port : []));
    await eventually(async () => {
      const backend = (await hosted(routed))?.spec?.rules?.[0]?.http?.paths[0]?.backend.service?.name;
      expect(await onHost(members)).toMatchObject([{ metadata: { name: backend }, spec: { ports } }]);
      expect(await opened()).toEqual([8081]);
    }, SECONDS);
    await change('members', { ports: [{ name: 'p81', port: 81, targetPort: 9000 }] });
    await eventually(async () => expect(await opened()).toEqual([9000]), SECONDS);

    await change('members', { selector: null });
    await tenant.client.create(core.ENDPOINT_SLICES, {
      metadata: { ...at('members'), labels: { [SERVICE_NAME_LABEL]: 'members' } },
      addressType: 'IPv4',
      endpoints: [],
    });
    const slice = () => client.get(core.ENDPOINT_SLICES, tenant.onHost(at('members')));
    await eventually(async () => {
      const name = (await slice())?.metadata.labels?.[SERVICE_NAME_LABEL] ?? 'none';
      expect(await onHost(members)).toMatchObject([{ metadata: { name } }]);
    }, SECONDS);
    await tenant.client.delete(INGRESSES, routed);
    await eventually(
      async () => expect([await onHost(members), await slice(), await opened()]).toEqual([[], undefined, []]),
      SECONDS,
    );
  });

  test("is not served without an unknown product's annotation, nor without a guard on its backend", async () => {
    const unknown = await ingress('unknown', { 'gate.example/require-login': 'true' });
    await untilEvent(unknown, /not served.*gate\.example\/require-login/);
    const open = await ingress('open', {});
    await untilServed(open);
    await tenant.client.patch(SERVICES, at('plain'), {
      metadata: { annotations: { 'konghq.com/plugins': 'key-auth' } },
    });
    await untilEvent(open, /backend plain.*konghq\.com\/plugins/);
    expect([await hosted(unknown), await hosted(open)]).toEqual([undefined, undefined]);
  });
});
