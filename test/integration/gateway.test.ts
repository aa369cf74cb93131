import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type ConnectionOptions, connect } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pino } from 'pino';
import type { Handover } from '../../src/protocol/handover.js';
import { MACHINE_LABEL, ORIGIN_ANNOTATION, TENANT_LABEL } from '../../src/api/labels.js';
import { AUDIT_PATH, metricsHost, NODE_PROXY_ADMISSION_PATH, SERVICE_ADMISSION_PATH } from '../../src/api/names.js';
import { type Gateway, serveGateway } from '../../src/gateway/server.js';
import type { KubeObject } from '../../src/kube/objects.js';
import { NAMESPACES, NODES, PODS, resource, SERVICES, type ServiceSpec } from '../../src/kube/resources.js';
import { createAuthority, issueCertificate, type KeyPair } from '../../src/pki/certificate.js';
import { translateService } from '../../src/syncer/kinds/services/translate.js';
import { hostPod, pod, settings, there } from '../../src/syncer/syncer.fixture.js';
import { type ApiServer, startApiServer } from '../support/api-server.js';
import { eventually } from '../support/eventually.js';

const validity = { now: new Date(), lifetimeSeconds: 86_400 };
const clientOf = (authority: KeyPair, commonName = 'kube-apiserver') =>
  issueCertificate(authority, { commonName, usages: ['client'] }, validity);

const published: string[] = [];

function makeTenant(id: string) {
  const gatewayHost = `${id}.tenants.svc`;
  const [gatewayCa, clusterCa] = [createAuthority('gateway', validity), createAuthority('kubernetes', validity)];
  const proxyCa = createAuthority('front-proxy', validity);
  const serving = issueCertificate(
    gatewayCa,
    { commonName: id, usages: ['server'], altNames: [gatewayHost, metricsHost(id)] },
    validity,
  );
  const handover: Handover = {
    id,
    settings: settings({ sleepsWhenIdle: id === 'idle', gatewayHost, workloadNamespace: `${id}-workloads` }),
    client: { ca: clusterCa.cert, ...clientOf(clusterCa) },
    gateway: { ca: gatewayCa.cert, ...serving },
    proxyCa: proxyCa.cert,
  };
  const dial = { servername: gatewayHost, ca: gatewayCa.cert };
  const identity = clientOf(gatewayCa);
  return {
    handover,
    hostScope: { id, namespace: `${id}-workloads` },
    dial,
    identity,
    proxy: clientOf(proxyCa, 'front-proxy-client'),
    proxyCa,
    metricsDial: { ...dial, servername: metricsHost(id) },
    tls: { ...dial, ...identity },
  };
}

const [ours, theirs, idle] = [makeTenant('ours'), makeTenant('theirs'), makeTenant('idle')];
const LOGS = '/containerLogs/shop/web/app';
const METRICS = '/apis/metrics.k8s.io/v1beta1';
const UPGRADE = { connection: 'Upgrade', upgrade: 'SPDY/3.1' };

let server: ApiServer;
let gateway: Gateway;

beforeAll(async () => {
  server = await startApiServer();
  const priorities = resource<KubeObject & { value: number }>(
    'scheduling.k8s.io/v1',
    'PriorityClass',
    'priorityclasses',
  );
  await server.client.create(priorities, {
    metadata: { name: hostPod(pod()).spec?.priorityClassName ?? '' },
    value: -1,
  });
  for (const { hostScope } of [ours, theirs])
    await server.client.create(NAMESPACES, { metadata: { name: hostScope.namespace } });
  const create = (name: string, { hostScope } = ours, metadataChanges = {}) => {
    const { metadata, spec } = hostPod(pod({}, { name }), { hostScope });
    const containers = [...(spec?.containers ?? []), { name: 'sidecar', image: 'mesh' }];
    return server.client.create(PODS, { metadata: { ...metadata, ...metadataChanges }, spec: { ...spec, containers } });
  };
  // Admission learns of the class through a cache.
  await eventually(() => create('web'));
  await create('private', theirs);
  await create('mislabelled', ours, { labels: { [TENANT_LABEL]: 'theirs' } });
  await create('misnamed', ours, { annotations: { [ORIGIN_ANNOTATION]: 'shop/other' } });
  gateway = await serveGateway({
    listen: { host: '127.0.0.1', port: 0 },
    host: { api: server.client, endpoint: server.endpoint },
    tenant: (id) => [ours, theirs, idle].find(({ hostScope }) => hostScope.id === id)?.handover,
    ids: () => ['ours', 'theirs', 'idle'],
    providerNamespace: 'capn-system',
    connect: () => server.client.behind(() => Promise.resolve()),
    publish: (id, name) => Promise.resolve(void published.push(`${id} ${name}`)),
    now: () => new Date(),
    log: pino({ level: 'silent' }),
  });
});
afterAll(() => {
  gateway?.close();
  return server?.stop();
});

async function call(tls: ConnectionOptions, path: string, { body, headers }: { body?: string; headers?: object } = {}) {
  const socket = connect({ host: '127.0.0.1', port: gateway.port, ...tls });
  let session: Buffer | undefined;
  socket.on('session', (ticket) => {
    session = ticket;
  });
  try {
    await once(socket, 'secureConnect');
    const resumed = socket.isSessionReused();
    const method = body === undefined ? 'GET' : 'POST';
    const outgoing = request({ createConnection: () => socket, path, method, headers: { ...headers } }).end(body);
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    return { status: answer.statusCode, text: await text(answer), session, resumed };
  } finally {
    socket.destroy();
  }
}

describe('callers', () => {
  const everyPath = async (tls: ConnectionOptions) => {
    const answers = [
      await call(tls, LOGS),
      ...(await Promise.all(
        ['/exec/shop/web/app?command=ls', '/attach/shop/web/app', '/portForward/shop/web'].map((path) =>
          call(tls, path, { headers: UPGRADE }),
        ),
      )),
      await call(tls, SERVICE_ADMISSION_PATH, { body: '{}' }),
      await call(tls, AUDIT_PATH, { body: '{"items":[]}' }),
      ...(await Promise.all(
        ['', '/pods', '/nodes'].map((path) => call(tls, METRICS + path, { headers: { 'x-remote-user': 'admin' } })),
      )),
    ];
    return answers.map(({ status }) => status);
  };

  test.each([
    ['no certificate', {}],
    ["the other tenant's gateway certificate", theirs.identity],
    ["the other tenant's proxy certificate", theirs.proxy],
    ["a certificate from the tenant's cluster CA", ours.handover.client],
    ["another name from the tenant's proxy CA", clientOf(ours.proxyCa)],
    ["the gateway's own serving certificate", ours.handover.gateway],
  ])('%s gets nothing, under either name', async (_who, identity) => {
    for (const dial of [ours.dial, ours.metricsDial])
      expect(new Set(await everyPath({ ...identity, ...dial }))).toEqual(new Set([401]));
  });

  test("each of the API server's two certificates opens only its own paths", async () => {
    // This host has no metrics server.
    expect(await everyPath({ ...ours.proxy, ...ours.metricsDial })).toEqual([
      404, 404, 404, 404, 404, 404, 200, 503, 503,
    ]);
    expect((await everyPath(ours.tls)).slice(-3)).toEqual([404, 404, 404]);
  });

  test.each(['nobody.tenants.svc', 'ours.elsewhere.svc', ''])('the name %j gets no handshake', async (servername) => {
    await expect(call({ ...ours.tls, servername, checkServerIdentity: () => undefined }, LOGS)).rejects.toThrow(
      /TLS|SSL/,
    );
  });

  describe.each(['TLSv1.2', 'TLSv1.3'] as const)('a resumed %s session', (maxVersion) => {
    test("does not carry one tenant into another's pods", async () => {
      const { session } = await call({ ...theirs.tls, maxVersion }, '/pods');
      const tls = { ...theirs.identity, ...ours.dial, maxVersion, session, rejectUnauthorized: false };
      const answer = await call(tls, LOGS);
      expect(answer.resumed).toBe(true);
      // TLS 1.2 keeps the session's first name, so the caller is still its own tenant, which has no such pod.
      expect(answer.text).toMatch(/own API server|is not running on the host/);
    });

    test('does not authenticate an unknown client', async () => {
      const { session } = await call({ ...ours.dial, maxVersion }, LOGS);
      expect(await call({ ...ours.dial, maxVersion, session }, LOGS)).toMatchObject({ status: 401, resumed: true });
    });
  });
});

describe('the kubelet API', () => {
  // No pod here is on a node, so the host's own answer shows that a request went through.
  test("passes a request for the tenant's own container on, and answers in the tenant's names", async () => {
    expect(await call(ours.tls, '/exec/shop/web/app?command=ls&output=1', { headers: UPGRADE })).toMatchObject({
      status: 400,
      text: 'pod web does not have a host assigned',
    });
  });

  test('takes a long command, but no other long request, and none from a caller with no certificate', async () => {
    const query = `?command=${'a'.repeat(20_000)}&output=1`;
    const exec = (tls: ConnectionOptions) => call(tls, `/exec/shop/web/app${query}`, { headers: UPGRADE });
    expect(await exec(ours.tls)).toMatchObject({ status: 400, text: 'pod web does not have a host assigned' });
    expect(await call(ours.tls, LOGS + query)).toMatchObject({ status: 431, text: expect.stringContaining('16 KiB') });
    expect(await exec(ours.dial)).toMatchObject({ status: 431 });
  });

  test.each([
    ['shop/private/app', 'is not running on the host'],
    [`theirs-workloads/${there('private')}/app`, 'is not running on the host'],
    ['shop/mislabelled/app', 'is not running on the host'],
    ['shop/misnamed/app', 'is not running on the host'],
    ['shop/web/sidecar', 'container sidecar is not in pod shop/web'],
  ])('refuses %s', async (names, why) => {
    const refusal = { status: 400, text: expect.stringContaining(why) };
    expect(await call(ours.tls, `/containerLogs/${names}`)).toMatchObject(refusal);
    expect(await call(ours.tls, `/exec/${names}?command=ls`, { headers: UPGRADE })).toMatchObject(refusal);
  });

  test.each(['/pods', '/metrics', '/stats/summary', '/logs/', '/run/shop/web/app'])('has no %s', async (path) => {
    expect((await call(ours.tls, path)).status).toBe(404);
  });
});

test("a tenant's followed logs on one host node are bounded, and leave room for another's", async () => {
  const serving = issueCertificate(server.authority, { commonName: 'kubelet', usages: ['server'] }, validity);
  const kubelet = createServer(serving, (_incoming, response) => void response.write('started\n'));
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
  };
  await server.client.create(NODES, { metadata: { name: 'shared' }, status });
  for (const { hostScope } of [ours, theirs]) {
    const { metadata, spec = { containers: [] } } = hostPod(pod({}, { name: 'talker' }), { hostScope });
    await server.client.create(PODS, { metadata, spec: { ...spec, nodeName: 'shared' } });
  }
  const follow = async ({ tls }: typeof ours) => {
    const path = '/containerLogs/shop/talker/app?follow=true';
    const outgoing = request({ host: '127.0.0.1', port: gateway.port, agent: false, path, ...tls }).end();
    return ((await once(outgoing, 'response')) as [IncomingMessage])[0];
  };
  const answers = await Promise.all(Array.from({ length: 40 }, () => follow(ours)));
  try {
    const open = answers.filter(({ statusCode }) => statusCode === 200);
    const refused = answers.find(({ statusCode }) => statusCode === 403);
    expect([open.length, refused && (await text(refused))]).toEqual([
      16,
      expect.stringMatching(/followed logs.*limit 16/),
    ]);
    answers.push(await follow(theirs));
    expect(answers.at(-1)?.statusCode).toBe(200);
    for (const answer of open) answer.destroy();
    await eventually(async () => {
      answers.push(await follow(ours));
      expect(answers.at(-1)?.statusCode).toBe(200);
    }, 5);
  } finally {
    for (const answer of answers) answer.destroy();
    kubelet.close().closeAllConnections();
  }
});

describe("admission to a Node's proxy", () => {
  beforeAll(async () => {
    for (const [name, nodeName, { hostScope }] of [
      ['mine', 'a', ours],
      ['yours', 'b', ours],
      ['foreign', 'a', theirs],
    ] as const) {
      const { metadata, spec = { containers: [] } } = hostPod(pod({}, { name }), { hostScope });
      await server.client.create(PODS, { metadata, spec: { ...spec, nodeName } });
    }
    for (const [name, address] of Object.entries({ a: ours.handover.settings.gatewayHost, own: 'own.example' }))
      await server.client.create(NODES, {
        metadata: { name },
        status: { addresses: [{ type: 'InternalDNS', address }] },
      });
    // It can get its address between this review and the request.
    await server.client.create(NODES, { metadata: { name: 'new', labels: { [MACHINE_LABEL]: 'new' } } });
  });

  test.each([
    ['a', '/exec/shop/mine/app', undefined],
    ['a:10250', '/portForward/shop/mine', undefined],
    ['https:a:10250', '/containerLogs/shop/mine/app', undefined],
    ['own:8080', '/api/executions', undefined],
    ['a', '/exec/shop/yours/app', 'pod shop/yours is not on Node a'],
    ['new', '/portForward/shop/yours', 'pod shop/yours is not on Node new'],
    ['a', '/attach/shop/foreign/app', 'pod shop/foreign is not on Node a'],
    ['a', '/exec/shop/web/app', 'pod shop/web is not on Node a'],
    ['a', '/exec/shop/mine/app/../../yours/app', 'a Node serves nothing at /exec/shop/mine/app/../../yours/app'],
    ['a', '/exec/shop/mine/app?/../../yours/app', 'a Node serves nothing at /exec/shop/mine/app?/../../yours/app'],
  ])('of Node %s, for %s, is refused with: %s', async (name, path, message) => {
    const body = JSON.stringify({ request: { uid: 'u', name, object: { path } } });
    const { response } = JSON.parse((await call(ours.tls, NODE_PROXY_ADMISSION_PATH, { body })).text);
    expect([response.allowed, response.status?.message]).toEqual([!message, message]);
  });
});

describe('Service admission', () => {
  const ports = [{ port: 80 }];
  const named = (name: string) => ({ namespace: 'shop', name });
  const onHost = (name: string, { hostScope } = ours) =>
    server.client.get(SERVICES, { namespace: hostScope.namespace, name: there(name) });

  async function admit(name: string, spec: ServiceSpec, { dryRun = false } = {}) {
    const review = { request: { uid: 'u', namespace: 'shop', dryRun, object: { metadata: { name }, spec } } };
    const answer = await call(ours.tls, SERVICE_ADMISSION_PATH, { body: JSON.stringify(review) });
    const { patch, ...response } = JSON.parse(answer.text).response;
    return { ...response, spec: patch && JSON.parse(Buffer.from(patch, 'base64').toString())[0].value };
  }

  test("gives a Service the host's address and node port, and keeps the tenant's selector", async () => {
    const asked = { type: 'NodePort', ports, selector: { app: 'web' } };
    const answer = await admit('new', asked);
    const { clusterIP, ports: [port] = [] } = (await onHost('new'))?.spec ?? {};
    expect([clusterIP, port?.nodePort]).toEqual([expect.stringMatching(/^10\.96\./), expect.any(Number)]);
    expect(answer).toMatchObject({ uid: 'u', allowed: true, spec: { ...asked, clusterIP } });
    expect(answer.spec.ports).toEqual([{ port: 80, nodePort: port?.nodePort }]);
    expect((await onHost('new'))?.spec?.selector).toBeUndefined();
  });

  test('changes nothing that exists', async () => {
    const { host } = translateService(
      ours.hostScope,
      { metadata: { ...named('twice'), uid: 'u' }, spec: { ports } },
      settings(),
    );
    const before = await server.client.create(SERVICES, host);
    const { spec } = await admit('twice', { type: 'NodePort', ports: [{ port: 81 }] });
    expect(spec.clusterIP).toBe(before?.spec?.clusterIP);
    expect(await onHost('twice')).toEqual(before);
  });

  test.each<[string, ServiceSpec, boolean]>([
    ['dry-run', { ports }, true],
    ['headless', { ports, clusterIP: 'None' }, false],
    ['external', { type: 'ExternalName', externalName: 'a.test' }, false],
    ['bad-port', { type: 'NodePort', ports: [{ port: 0 }] }, false],
    ['', { ports }, false],
  ])('lets %j pass, and reserves nothing', async (name, spec, dryRun) => {
    expect(await admit(name, spec, { dryRun })).toEqual({ uid: 'u', allowed: true });
    expect(await onHost(name)).toBeUndefined();
  });

  test('denies an address or a node port that another tenant has', async () => {
    const metadata = { namespace: theirs.hostScope.namespace, name: 'taken' };
    const { spec = {} } = await server.client.create(SERVICES, { metadata, spec: { type: 'NodePort', ports } });
    const denial = { allowed: false, status: { code: 422, message: expect.stringContaining('already allocated') } };
    const asked = [
      { ports, clusterIP: spec.clusterIP },
      { type: 'NodePort', ports: spec.ports },
    ];
    expect(await Promise.all(asked.map((one) => admit('taken', one)))).toMatchObject([denial, denial]);
    expect(await onHost('taken')).toBeUndefined();
  });

  test.each([
    '',
    '{',
    'null',
    '{"request":{}}',
    '{"request":{"uid":"u","namespace":"shop","object":{"metadata":{},"spec":{"ports":[null]}}}}',
    '{"request":{"uid":"u","namespace":"shop","object":{"metadata":{},"spec":{"selector":{"a":1}}}}}',
  ])('answers %j with 400', async (body) => {
    expect((await call(ours.tls, SERVICE_ADMISSION_PATH, { body })).status).toBe(400);
  });

  test('answers any body with a verdict or a 400, and reserves nothing that a tenant may not have', async () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const either = (...good: unknown[]) => fc.oneof({ arbitrary: fc.constantFrom(...good), weight: 6 }, junk);
    const spec = fc.record(
      {
        ports: either(ports, [{ port: 80, nodePort: 1 }], []),
        type: either('ClusterIP', 'NodePort'),
        selector: either({ app: 'web' }, { [TENANT_LABEL]: 'theirs' }, { __proto__: 'a', '/': '' }),
        clusterIP: either('', '192.0.2.1', 'None'),
        externalIPs: either(['192.0.2.1'], ['']),
        loadBalancerIP: either('192.0.2.1', '0.0.0.0/0'),
        ipFamilies: either(['IPv4'], ['IPv6']),
        healthCheckNodePort: either(0, 30_000),
      },
      { requiredKeys: ['ports'] },
    );
    const metadata = fc.record({
      name: either('', '../c', 'd?e=f'),
      generateName: either('a-', '../b'),
      annotations: either({ [ORIGIN_ANNOTATION]: 'shop/other' }),
    });
    const request = fc.record({
      uid: either('u'),
      namespace: either('fuzz', '../theirs-workloads', ''),
      object: fc.record({ metadata, spec }),
    });
    const before = await server.client.list(SERVICES, { namespace: theirs.hostScope.namespace });
    const statuses = new Set<number | undefined>();
    for (const one of fc.sample(request, { seed: 1, numRuns: 300 })) {
      statuses.add((await call(ours.tls, SERVICE_ADMISSION_PATH, { body: JSON.stringify({ request: one }) })).status);
    }
    expect(statuses).toEqual(new Set([200, 400]));
    expect(await server.client.list(SERVICES, { namespace: theirs.hostScope.namespace })).toEqual(before);
    for (const { metadata: metadataChanges, spec: made } of await server.client.list(SERVICES, {
      namespace: ours.hostScope.namespace,
    })) {
      expect([
        metadataChanges.labels?.[TENANT_LABEL],
        made?.externalIPs,
        made?.loadBalancerIP,
        made?.selector?.[TENANT_LABEL],
      ]).toEqual(['ours', undefined, undefined, undefined]);
      expect(metadataChanges.annotations?.[ORIGIN_ANNOTATION]).not.toBe('shop/other');
    }
  });
});

test('audit events record a use only if they show one, and only for a tenant with an idle time', async () => {
  const post = async ({ tls }: typeof ours, body: unknown) =>
    (await call(tls, AUDIT_PATH, { body: JSON.stringify(body) })).status;
  const by = (username: string, extra = {}) => ({
    verb: 'list',
    requestURI: '/api/v1/pods',
    user: { username, extra },
  });
  const pod = by('system:serviceaccount:a:b', { 'authentication.kubernetes.io/pod-name': ['web'] });
  const statuses = [
    await post(idle, { items: [by('capn:syncer'), pod, {}] }),
    await post(idle, { items: [{ user: 'ada' }] }),
    await post(ours, { items: [by('ada')] }),
  ];
  expect([statuses, published]).toEqual([[200, 400, 200], ['idle idle-last-use-workload']]);
  await post(idle, { items: [pod, by('ada')] });
  await post(idle, { items: [by('ada')] });
  expect(published).toEqual(['idle idle-last-use-workload', 'idle idle-last-use']);
});
