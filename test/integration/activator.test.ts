import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeEach, expect, test } from '@jest/globals';
import {
  ACTIVATOR_LABEL,
  activatorName,
  wakeRequestName,
  portOf,
  recordingData,
  type Requester,
} from '../../src/protocol/activator.js';
import { FRONT_PROXY_PROFILE } from '../../src/controllers/identities.js';
import { withActivators } from '../../src/gateway/sleep/activators.js';
import { aborted, sleep } from '../../src/kube/clock.js';
import { encodeSecretData, type KubeObject } from '../../src/kube/objects.js';
import { CONFIG_MAPS, type Secret, SECRETS, SERVICE_ACCOUNTS } from '../../src/kube/resources.js';
import { createAuthority, issueCertificate, type KeyPair } from '../../src/pki/certificate.js';
import { freePorts } from '../support/api-server.js';
import { eventually } from '../support/eventually.js';
import { Fixture, gate } from './kube/fixture.js';

const run = promisify(execFile);
const validity = { now: new Date(), lifetimeSeconds: 3600 };
const proxy = createAuthority('front-proxy', validity);
const folder = mkdtempSync(join(tmpdir(), 'capn-activator-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name: string, content: string): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

// One API server is both the host and the tenant. A relay is the tenant's Service, and leads to the activator or to that.
const given = new Fixture([
  `--requestheader-client-ca-file=${save('proxy.crt', proxy.cert)}`,
  `--requestheader-allowed-names=${FRONT_PROXY_PROFILE.commonName}`,
  '--requestheader-username-headers=X-Remote-User',
  '--requestheader-group-headers=X-Remote-Group',
  '--requestheader-extra-headers-prefix=X-Remote-Extra-',
]);
const CORE = { 'user-agent': 'manager/v1.13.6 cluster-api-controller-manager (linux/amd64) cluster.x-k8s.io/unknown' };
const NO_NODES = '{"kind":"NodeList","items":[]}';
const REVIEWS = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
const REVIEW = '{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}';

let secret: Secret;
let service: { port: number; target: number; connections: number; close: () => void };
let running: Promise<void>;

beforeEach(async () => {
  const { authority, client } = given.server;
  const [port = 0, target = 0] = await freePorts(2);
  const relay = createServer((near) => {
    service.connections++;
    const far = connect(service.target, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => [near.destroy(), far.destroy()]);
    near.pipe(far).pipe(near);
  }).listen(port, '127.0.0.1');
  service = { port, target, connections: 0, close: () => relay.close() };
  const serving = issueCertificate(
    authority,
    { commonName: 'api', usages: ['server'], altNames: ['127.0.0.1', 'localhost'] },
    validity,
  );
  const frontProxy = issueCertificate(proxy, FRONT_PROXY_PROFILE, validity);
  secret = await client.create(SECRETS, {
    metadata: { ...given.named(activatorName(target)), labels: { [ACTIVATOR_LABEL]: 'demo' } },
    data: {
      ...encodeSecretData({
        'tls.crt': serving.cert,
        'tls.key': serving.key,
        'ca.crt': authority.cert,
        'front-proxy-client.crt': frontProxy.cert,
        'front-proxy-client.key': frontProxy.key,
        server: `https://127.0.0.1:${port}`,
        'denies-anonymous': 'true',
      }),
      ...recordingData({ '/api/v1/nodes': NO_NODES, '/version': await client.text('/version') }),
    },
  });
  const { open, opened } = gate();
  const { namespace, log, stopper } = given;
  running = withActivators({ host: client, namespace, address: '127.0.0.1', log }, stopper.signal, () => {
    open();
    return aborted(stopper.signal);
  });
  await opened;
});
afterEach(async () => {
  given.stopper.abort();
  service.close();
  await running;
});

const wakeCause = async (requester?: Requester) =>
  (await given.server.client.get(CONFIG_MAPS, given.named(wakeRequestName(secret, requester))))?.data?.cause;
const certificate = (commonName: string, organizations: string[] = [], authority = given.server.authority) =>
  issueCertificate(authority, { commonName, organizations, usages: ['client'] }, validity);
const admin = () => certificate('ada', ['system:masters']);
const bearer = (claims: object) => ({
  authorization: `Bearer a.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c`,
});
const podToken = (account: string) =>
  bearer({ sub: `system:serviceaccount:${account}`, 'kubernetes.io': { pod: { name: 'a' } } });
const configMaps = () => `/api/v1/namespaces/${given.namespace}/configmaps`;
const userIn = (review: string) => (JSON.parse(review) as { status: { userInfo: object } }).status.userInfo;
const amend = (data: Record<string, string>) =>
  given.server.client.patch(SECRETS, secret.metadata, { data: encodeSecretData(data) });

/** Wakes the tenant once so many clients have reached the activator. */
async function wakeWhenAsked(cause: string, clients = 1, requester?: Requester): Promise<void> {
  await eventually(async () => {
    expect(service.connections).toBeGreaterThanOrEqual(clients);
    expect(await wakeCause(requester)).toContain(cause);
  });
  service.target = given.server.port;
  await given.server.client.delete(SECRETS, secret);
}

const start = (options: RequestOptions) =>
  request({ host: '127.0.0.1', port: service.port, ca: given.server.authority.cert, agent: false, ...options });

async function send(options: RequestOptions, body?: string) {
  const [answer] = (await once(start(options).end(body && Buffer.from(body)), 'response')) as [IncomingMessage];
  return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
}

const review = (options: Omit<RequestOptions, 'headers'> & { headers?: Record<string, string> }) =>
  send(
    { ...options, method: 'POST', path: REVIEWS, headers: { ...options.headers, 'content-type': 'application/json' } },
    REVIEW,
  );

function filesOf({ cert, key }: KeyPair): [ca: string, cert: string, key: string] {
  return [save('ca.crt', given.server.authority.cert), save('client.crt', cert), save('client.key', key)];
}

const PYTHON = `
import ssl, sys, urllib.request
ca, cert, key, url, body = sys.argv[1:]
context = ssl.create_default_context(cafile=ca)
context.load_cert_chain(cert, key)
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
print(opener.open(urllib.request.Request(url, body.encode(), {'content-type': 'application/json'})).read().decode())
`;

async function curl([ca, cert, key]: readonly string[], path: string, ...flags: string[]): Promise<string> {
  const tls = ['--cacert', ca ?? '', '--cert', cert ?? '', '--key', key ?? ''];
  const json = ['-H', 'content-type: application/json'];
  const url = `https://localhost:${service.port}${path}`;
  return (await run('curl', ['-fsS', '--noproxy', '*', ...tls, ...json, ...flags, url], { maxBuffer: 1 << 24 })).stdout;
}

test('curl, Python, Node and kubectl are each answered as the user that the API server itself sees', async () => {
  const { tools, kubeconfig, client } = given.server;
  const pair = certificate('Zoë, of ops', ['b, c', 'équipe', 'a']);
  const files = filesOf(pair);
  const account = await client.create(SERVICE_ACCOUNTS, { metadata: given.named('ci') });
  const asked = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', metadata: given.named('ci'), spec: {} };
  const issued: KubeObject & { status?: { token: string } } = await client.create(SERVICE_ACCOUNTS, asked, {
    subresource: 'token',
  });
  const token = { authorization: `Bearer ${issued.status?.token}` };
  const forged = { 'x-remote-user': 'root', 'X-Remote-Group': 'system:masters', 'x-remote-extra-scope': 'all' };
  const foreign = certificate('root', [], createAuthority('other', validity));
  const server = `https://127.0.0.1:${service.port}`;
  const kubectl = [`--kubeconfig=${kubeconfig}`, `--server=${server}`, 'create', '--raw', REVIEWS, '-f'];
  const impersonating = [...kubectl, save('review.json', REVIEW), '--as=bob', '--as-group=x', '--as-group=y'];
  const ask = async () =>
    (
      await Promise.all([
        curl(files, REVIEWS, '--http1.1', '-d', REVIEW),
        curl(files, REVIEWS, '--http2', '-d', REVIEW),
        run('python3', ['-c', PYTHON, ...files, server + REVIEWS, REVIEW]).then(({ stdout }) => stdout),
        run(join(tools, 'kubectl'), impersonating).then(({ stdout }) => stdout),
        ...[
          { ...pair, headers: forged },
          { ...pair, headers: token },
          { headers: { ...token, ...forged } },
          { ...foreign, headers: token },
        ].map(async (options) => (await review(options)).body),
      ])
    ).map(userIn);
  const [held] = await Promise.all([ask(), wakeWhenAsked('a request by', 8)]);
  expect(held).toEqual(await ask());
  expect(held).toMatchObject([
    ...[1, 2, 3].map(() => ({ username: 'Zoë, of ops', groups: expect.arrayContaining(['équipe', 'b, c']) })),
    { username: 'bob', groups: ['x', 'y', 'system:authenticated'] },
    ...[1, 2].map(() => ({ username: 'Zoë, of ops' })),
    ...[1, 2].map(() => ({ uid: account.metadata.uid })),
  ]);
});

test('large bodies arrive whole and once, whatever their framing, and a DELETE keeps its own', async () => {
  const { client, endpoint } = given.server;
  const files = filesOf(admin());
  const data = { large: 'x'.repeat(900_000) };
  const object = { metadata: { namespace: given.namespace, generateName: 'held-' }, data };
  const body = ['--data-binary', `@${save('body.json', JSON.stringify(object))}`];
  await client.create(CONFIG_MAPS, { metadata: given.named('kept') });
  const ours = given.connect({ endpoint: { ...endpoint, server: `https://127.0.0.1:${service.port}` } });
  const chunked = { 'content-type': 'application/json', 'transfer-encoding': 'chunked' };
  const [deletion] = await Promise.all([
    send({ ...admin(), method: 'DELETE', path: `${configMaps()}/kept`, headers: chunked }, '{"dryRun":["All"]}'),
    curl(files, configMaps(), '--http1.1', '-H', 'expect: 100-continue', ...body),
    curl(files, configMaps(), '--http1.1', '-H', 'transfer-encoding: chunked', ...body),
    curl(files, configMaps(), '--http2', ...body),
    ours.create(CONFIG_MAPS, { ...object, metadata: { ...object.metadata, name: 'ours' } }),
    // Over HTTP/2 this has no length. Without its body, which names another UID, it would delete the object.
    ours.delete(CONFIG_MAPS, { metadata: { ...given.named('kept'), uid: 'another' } }),
    wakeWhenAsked('a request by', 5),
  ]);
  const made = await client.list(CONFIG_MAPS, { namespace: given.namespace });
  expect(made.filter(({ metadata }) => metadata.generateName).map((one) => one.data)).toEqual([data, data, data, data]);
  expect([deletion.status, made.map(({ metadata }) => metadata.name)]).toEqual([200, expect.arrayContaining(['kept'])]);
});

test('a watch and an upgrade are passed on and stay open, and an upgrade that is refused carries nothing', async () => {
  const { client } = given.server;
  const watch = `${configMaps()}?watch=true&fieldSelector=metadata.name%3Dlater`;
  const headers = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    origin: 'https://127.0.0.1',
    'sec-websocket-version': '13',
    'sec-websocket-key': Buffer.alloc(16).toString('base64'),
  };
  const [[plain], [, socket], refused] = await Promise.all([
    once(start({ ...admin(), path: watch }).end(), 'response') as Promise<[IncomingMessage]>,
    once(start({ ...admin(), path: watch, headers }).end(), 'upgrade') as Promise<[unknown, Duplex]>,
    send({ ...certificate('nobody'), path: watch, headers }),
    wakeWhenAsked('a request by', 3),
  ]);
  expect(refused).toMatchObject({ status: 403, headers: { connection: 'close' } });
  await client.create(CONFIG_MAPS, { metadata: given.named('later') });
  let heard = '';
  socket.on('data', (chunk) => (heard += String(chunk)));
  expect(String(await once(plain, 'data'))).toContain('"later"');
  await eventually(async () => expect(heard).toContain('"later"'));
  // A masked, empty close frame: the API server ends the connection only if it gets that.
  socket.write(Buffer.from([0x88, 0x80, 0, 0, 0, 0]));
  await once(socket, 'close');
  plain.destroy();
});

test('while the Service still leads to the activator, a request waits for the API server and does not loop', async () => {
  const answer = review(admin());
  await eventually(async () => expect(await wakeCause()).toBeDefined());
  await given.server.client.delete(SECRETS, secret);
  await eventually(async () => expect(service.connections).toBeGreaterThan(3));
  const late = review({ ...certificate('late'), port: portOf(secret), headers: { connection: 'keep-alive' } });
  service.target = given.server.port;
  expect(userIn((await answer).body)).toMatchObject({ username: 'ada' });
  expect(await late).toMatchObject({ status: 201, headers: { connection: 'close' } });
});

test('a group that a header would change is not passed on', async () => {
  const [answer] = await Promise.all([review(certificate('eve', [' system:masters'])), wakeWhenAsked('eve')]);
  expect(answer).toMatchObject({ status: 503, headers: { 'retry-after': '5' } });
});

test("unknown clients, stopped workloads and core's probes wake nothing, and only core sees the recording", async () => {
  const core = { ...certificate('capn:cluster-api'), headers: CORE };
  const path = '/api/v1/nodes?limit=500&resourceVersion=0';
  const answers = await Promise.all(
    [
      { path, ...certificate('capn:cluster-api', [], createAuthority('other', validity)), headers: CORE },
      { path, headers: podToken('default:operator') },
      { path, ...certificate('capn:syncer') },
      { path: '/', ...core, headers: { 'user-agent': 'capn-manager' } },
      { ...core, path: '/?timeout=5s' },
      { ...core, path: '/api/v1/namespaces/capi-system/pods/core' },
      { ...core, path },
      { path, headers: CORE },
    ].map((options) => send(options)),
  );
  expect(answers.map(({ status }) => status)).toEqual([401, 503, 503, 503, 200, 404, 200, 403]);
  expect(answers.map(({ body }) => body).lastIndexOf(NO_NODES)).toBe(6);
  expect([await wakeCause(), await wakeCause('workload'), await wakeCause('anonymous')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("a pod's call wakes a tenant that serves its workloads, and CoreDNS's does not", async () => {
  await amend({ 'serves-workloads': 'true' });
  await sleep(500);
  expect((await send({ path: '/api', headers: podToken('kube-system:coredns') })).status).toBe(503);
  expect(await wakeCause('workload')).toBeUndefined();
  const [answer] = await Promise.all([
    send({ path: '/api', headers: podToken('default:operator') }),
    wakeWhenAsked('default:operator', 1, 'workload'),
  ]);
  // The API server's own verdict on a token that it has not signed.
  expect([answer.status, await wakeCause()]).toEqual([401, undefined]);
});

test('a request with no credentials gets what the API server would give, and wakes it only if RBAC may allow it', async () => {
  const forbidden = expect.stringContaining('"reason":"Forbidden"');
  for (const path of ['/healthz', '/livez', '/readyz', '/version', '/version/', '/', configMaps()]) {
    const [asleep, awake] = [await send({ path }), await send({ path, port: given.server.port })];
    const body = awake.status === 200 ? awake.body : forbidden;
    expect({ path, ...asleep }).toMatchObject({ path, status: awake.status, body });
  }
  expect([await wakeCause('workload'), await wakeCause('anonymous')]).toEqual([undefined, undefined]);
  await amend({ 'denies-anonymous': 'false' });
  await sleep(500);
  const [answer] = await Promise.all([send({ path: configMaps() }), wakeWhenAsked('anonymous', 1, 'anonymous')]);
  expect(answer.body).toContain('cannot list resource');
});

test('256 requests are held, and one more gets a 429', async () => {
  const pair = admin();
  const answers = Array.from({ length: 257 }, () => send({ path: '/api', ...pair }));
  expect(await Promise.race(answers)).toMatchObject({ status: 429, headers: { 'retry-after': '5' } });
  await wakeWhenAsked('ada');
  expect((await Promise.all(answers)).filter(({ status }) => status === 200)).toHaveLength(256);
});

test('a replica that stops first answers those who wait', async () => {
  const answer = send({ path: '/api', ...admin() });
  await eventually(async () => expect(await wakeCause()).toBeDefined());
  given.stopper.abort();
  await sleep(500);
  service.target = given.server.port;
  expect((await answer).status).toBe(200);
});
