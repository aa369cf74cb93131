import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer, get, type RequestOptions } from 'node:https';
import { type AddressInfo, createServer as createListener } from 'node:net';
import { text } from 'node:stream/consumers';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { KUBELET_READER } from '../../src/api/names.js';
import { type Gateway, serveGateway } from '../../src/gateway/server.js';
import * as core from '../../src/kube/resources.js';
import { createAuthority, issueCertificate, type KeyPair } from '../../src/pki/certificate.js';
import type { Handover } from '../../src/protocol/handover.js';
import { hostPod, pod, settings, there } from '../../src/syncer/syncer.fixture.js';
import { type ApiServer, startApiServer } from '../support/api-server.js';
import { eventually } from '../support/eventually.js';
import { run } from '../support/shell.js';
import { TOKEN_REVIEWS } from '../support/workloads/kinds.js';

// One API server is the host and both tenants. Each tenant has a Machine, whose pods are spread over two host nodes.

const validity = { now: new Date(), lifetimeSeconds: 86_400 };
const ADDRESS = '10.0.0.1';
const PODS = [
  { id: 'ours', name: 'web', hostNode: 'host-a' },
  { id: 'ours', name: 'db', hostNode: 'host-b' },
  { id: 'theirs', name: 'private', hostNode: 'host-a' },
];

let server: ApiServer;
let gateway: Gateway;
const handovers = new Map<string, Handover>();
const authorities = { ours: createAuthority('ours', validity), theirs: createAuthority('theirs', validity) };
const gatewayCa = createAuthority('gateway', validity);
const asked: { what: string; token?: string }[] = [];
const closers: (() => void)[] = [];

const admin = (...args: string[]) => run(`${server.tools}/kubectl`, [`--kubeconfig=${server.kubeconfig}`, ...args]);
const serving = (authority: KeyPair, name: string) => ({
  ca: authority.cert,
  ...issueCertificate(authority, { commonName: 'gateway', usages: ['server'], altNames: [name] }, validity),
});
const clientOf = (authority: KeyPair, commonName: string, ...organizations: string[]) =>
  issueCertificate(authority, { commonName, organizations, usages: ['client'] }, validity);

async function createNode(name: string, address: string, Port: number): Promise<void> {
  const status = { addresses: [{ type: 'InternalIP', address }], daemonEndpoints: { kubeletEndpoint: { Port } } };
  await server.client.create(core.NODES, { metadata: { name }, status });
}

/** It has series of the node itself, of a host pod, and of each tenant's pod under the other's name too. */
async function startKubelet(name: string): Promise<void> {
  const pods = PODS.filter(({ hostNode }) => hostNode === name);
  const namespaces = ['ours-workloads', 'theirs-workloads', 'kube-system'];
  const series = namespaces.flatMap((namespace) =>
    pods.map(
      (one) =>
        `cpu{container="app",namespace="${namespace}",pod="${there(one.name)}"} ${namespace === `${one.id}-workloads` ? 1 : 666}`,
    ),
  );
  const kubelet = createServer(serving(createAuthority('self', validity), name), ({ url, headers }, response) => {
    asked.push({ what: `${name} ${url}`, token: headers.authorization?.split(' ')[1] });
    if (url === '/stats/summary' || (name === 'host-b' && url === '/metrics/resource'))
      response.writeHead(500).end('host-secret');
    else response.end(['# TYPE cpu counter', 'cpu{id="/"} 666', ...series, ''].join('\n'));
  });
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => kubelet.close());
  await createNode(name, '127.0.0.1', (kubelet.address() as AddressInfo).port);
}

async function addTenant(id: keyof typeof authorities, nodePort: number): Promise<void> {
  const probe = createListener();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const gatewayPort = (probe.address() as AddressInfo).port;
  await once(probe.close(), 'close');
  const host = `${id}.capn-system.svc`;
  const kubeletPorts = {
    nodePorts: [nodePort],
    addresses: [ADDRESS],
    gatewayPort,
    gatewayNamespace: 'capn-system',
    host,
  };
  handovers.set(id, {
    id,
    settings: settings({ workloadNamespace: `${id}-workloads`, kubeletPorts }),
    client: { ca: authorities[id].cert, ...clientOf(authorities[id], 'syncer') },
    gateway: serving(gatewayCa, host),
    proxyCa: gatewayCa.cert,
    kubelet: serving(authorities[id], ADDRESS),
  });
  await createNode(`${id}-machine`, ADDRESS, nodePort);
}

beforeAll(async () => {
  server = await startApiServer();
  const { client } = server;
  for (const name of ['shop', 'capn-system', 'ours-workloads', 'theirs-workloads'])
    await client.create(core.NAMESPACES, { metadata: { name } });
  await client.create(core.SERVICE_ACCOUNTS, { metadata: { namespace: 'capn-system', name: KUBELET_READER } });
  for (const name of ['scraper', 'nobody'])
    await client.create(core.SERVICE_ACCOUNTS, { metadata: { namespace: 'shop', name } });
  await admin(
    'create',
    'clusterrole',
    'scraper',
    '--verb=get',
    '--resource=nodes/metrics',
    '--resource-name=ours-machine',
  );
  await admin('create', 'clusterrolebinding', 'scraper', '--clusterrole=scraper', '--serviceaccount=shop:scraper');
  await Promise.all([
    startKubelet('host-a'),
    startKubelet('host-b'),
    addTenant('ours', 30_001),
    addTenant('theirs', 30_002),
  ]);
  for (const { id, name, hostNode } of PODS) {
    const created = await client.create(core.PODS, pod({ nodeName: `${id}-machine` }, { name, uid: undefined }));
    const { metadata } = hostPod(pod({}, created.metadata), { hostScope: { id, namespace: `${id}-workloads` } });
    await client.create(core.PODS, { metadata, spec: pod({ nodeName: hostNode }).spec });
  }
  gateway = await serveGateway({
    listen: { host: '127.0.0.1', port: 0 },
    host: { api: client, endpoint: server.endpoint },
    tenant: (id) => handovers.get(id),
    ids: () => [...handovers.keys()],
    providerNamespace: 'capn-system',
    connect: () => client.behind(() => Promise.resolve()),
    publish: () => Promise.resolve(),
    now: () => new Date(),
    log: pino({ level: 'silent' }),
  });
  await eventually(() => dial('ours', '/healthz'));
});
afterAll(() => {
  gateway?.close();
  for (const close of closers) close();
  return server?.stop();
});

async function call(options: RequestOptions) {
  const [answer] = (await once(get({ host: '127.0.0.1', agent: false, ...options }), 'response')) as [IncomingMessage];
  return { status: answer.statusCode, text: await text(answer) };
}

/** As a pod that has dialled its Node's address, and verifies that against its cluster's CA. */
function dial(
  id: keyof typeof authorities,
  path: string,
  { token, nodePort, ...tls }: { token?: string; nodePort?: number } & Partial<KeyPair> = {},
) {
  const ports = handovers.get(id)?.settings.kubeletPorts;
  return call({
    ...tls,
    port: ports?.gatewayPort,
    path,
    ca: authorities[id].cert,
    checkServerIdentity: (_name: string, certificate: PeerCertificate) => checkServerIdentity(ADDRESS, certificate),
    headers: {
      host: `${ADDRESS}:${nodePort ?? ports?.nodePorts[0]}`,
      ...(token && { authorization: `Bearer ${token}` }),
    },
  });
}

/** As the tenant's API server. */
const proxy = (id: string, path: string, node = `${id}-machine`) =>
  call({
    ...clientOf(gatewayCa, 'kube-apiserver'),
    port: gateway.port,
    path,
    ca: gatewayCa.cert,
    servername: `${id}.capn-system.svc`,
    headers: { 'x-forwarded-uri': `/api/v1/nodes/${node}/proxy${path}` },
  });

const tokenOf = async (name: string) => (await admin('create', 'token', name, '--namespace=shop')).trim();
const cpuSeries = ({ text: body }: { text: string }) =>
  body
    .split('\n')
    .filter((line) => line.startsWith('cpu'))
    .sort();
const cpuOf = (name: string) => `cpu{container="app",namespace="shop",pod="${name}"} 1`;

test("each tenant sees its own pods alone, and all of their requests cost a host kubelet one, with the reader's token", async () => {
  const token = await tokenOf('scraper');
  const path = '/metrics/cadvisor';
  const answers = await Promise.all([dial('ours', path, { token }), proxy('ours', path), proxy('theirs', path)]);
  expect(answers.map(cpuSeries)).toEqual([
    [cpuOf('db'), cpuOf('web')],
    [cpuOf('db'), cpuOf('web')],
    [cpuOf('private')],
  ]);
  expect(cpuSeries(await proxy('theirs', path, 'ours-machine'))).toEqual([]);
  expect(asked.map(({ what }) => what).sort()).toEqual([`host-a ${path}`, `host-b ${path}`]);
  const { status } = await server.client.create(TOKEN_REVIEWS, {
    metadata: { name: '' },
    spec: { token: asked[0]?.token },
  });
  expect(status?.user?.username).toBe(`system:serviceaccount:capn-system:${KUBELET_READER}`);
});

test("the tenant's RBAC decides on each caller, Node and path", async () => {
  const [token, nobody] = [await tokenOf('scraper'), await tokenOf('nobody')];
  const master = (authority: KeyPair) => clientOf(authority, 'ada', 'system:masters');
  const cases: [string, Parameters<typeof dial>[2], number][] = [
    ['/metrics', { token }, 200],
    ['/metrics', {}, 401],
    ['/metrics', { token: 'expired' }, 401],
    ['/metrics', { token: nobody }, 403],
    ['/metrics', { token, nodePort: 30_002 }, 403],
    ['/metrics', { token, nodePort: 1 }, 404],
    ['/stats/summary', { token }, 403],
    ['/pods', { token }, 403],
    ['/pods', master(authorities.ours), 200],
    ['/pods', master(authorities.theirs), 401],
    ['/containerLogs/shop/web/app', master(authorities.ours), 404],
  ];
  const seen = [];
  for (const [path, caller] of cases) seen.push([path, caller, (await dial('ours', path, caller)).status]);
  expect(seen).toEqual(cases);
});

test('a host node that fails costs only its own pods, and its answer is not passed on', async () => {
  const partial = await proxy('ours', '/metrics/resource');
  expect(cpuSeries(partial)).toEqual([cpuOf('web')]);
  expect(partial.text).toContain('\nresource_scrape_error 1\n');
  expect(await proxy('ours', '/stats/summary')).toEqual({
    status: 503,
    text: expect.stringMatching(/^the host's kubelet does not answer/),
  });
});

test("a tenant's port shows a renewed certificate, and closes when it is withdrawn", async () => {
  const before = handovers.get('theirs') as Handover;
  handovers.set('theirs', { ...before, kubelet: serving(authorities.theirs, '10.0.0.2') });
  gateway.update('theirs');
  await eventually(() => expect(dial('theirs', '/healthz')).rejects.toThrow('10.0.0.2'), 5);
  handovers.set('theirs', { ...before, kubelet: undefined });
  gateway.update('theirs');
  await eventually(() => expect(dial('theirs', '/healthz')).rejects.toThrow('ECONNREFUSED'), 5);
});
