import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { DOOR_LABEL, doorName, knockName, recordingData } from '../../src/api/door.js';
import { withDoors } from '../../src/gateway/sleep/doors.js';
import { aborted } from '../../src/kube/clock.js';
import { CONFIG_MAPS, SECRETS, type Secret } from '../../src/kube/resources.js';
import { encodeSecretData } from '../../src/kube/secret-data.js';
import { createAuthority, issueCertificate } from '../../src/pki/certificate.js';
import { freePorts } from '../support/api-server.js';
import { eventually } from '../support/eventually.js';
import { Fixture, gate } from './kube/fixture.js';

// One API server is both the host and the tenant. A relay is the tenant's Service, and leads to the door or to that.
const given = new Fixture();
const validity = { now: new Date(), lifetimeSeconds: 3600 };
const CORE = { 'user-agent': 'manager/v1.13.6 cluster-api-controller-manager (linux/amd64) cluster.x-k8s.io/unknown' };
const NODES = '{"kind":"NodeList","items":[]}';

let door: Secret;
let service: { port: number; target: number; close: () => void };
let running: Promise<void>;

beforeEach(async () => {
  const { authority, client } = given.server;
  const [port = 0, target = 0] = await freePorts(2);
  const relay = createServer((near) => {
    const far = connect(service.target, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => [near.destroy(), far.destroy()]);
    near.pipe(far).pipe(near);
  }).listen(port, '127.0.0.1');
  service = { port, target, close: () => relay.close() };
  const serving = issueCertificate(
    authority,
    { commonName: 'api', usages: ['server'], altNames: ['127.0.0.1'] },
    validity,
  );
  door = await client.create(SECRETS, {
    metadata: { ...given.named(doorName(target)), labels: { [DOOR_LABEL]: 'demo' } },
    data: {
      ...encodeSecretData({ 'tls.crt': serving.cert, 'tls.key': serving.key, 'ca.crt': authority.cert }),
      ...recordingData({ '/api/v1/nodes': NODES }),
    },
  });
  const { open, opened } = gate();
  const { namespace, log, stopper } = given;
  running = withDoors({ host: client, namespace, address: '127.0.0.1', log }, stopper.signal, () => {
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

const knock = async () => (await given.server.client.get(CONFIG_MAPS, given.named(knockName(door))))?.data?.cause;
const certificate = (commonName: string, authority = given.server.authority) =>
  issueCertificate(authority, { commonName, usages: ['client'] }, validity);
const bearer = (claims: object) => ({
  authorization: `Bearer a.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c`,
});

async function wakeWhenAsked(cause: string): Promise<void> {
  await eventually(async () => expect(await knock()).toContain(cause));
  service.target = given.server.port;
  await given.server.client.delete(SECRETS, door);
}

async function send(options: RequestOptions) {
  const outgoing = request({
    host: '127.0.0.1',
    port: service.port,
    ca: given.server.authority.cert,
    agent: false,
    ...options,
  });
  const [answer] = (await once(outgoing.end(), 'response')) as [IncomingMessage];
  return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
}

test("kubectl's request is held until the tenant has woken, and a write that comes late is made once", async () => {
  const { tools, kubeconfig, folder, client } = given.server;
  const file = join(folder, 'body.json');
  const data = { large: 'x'.repeat(500_000) };
  const path = `/api/v1/namespaces/${given.namespace}/configmaps`;
  const flags = [`--kubeconfig=${kubeconfig}`, `--server=https://127.0.0.1:${service.port}`];
  const kubectl = (...words: string[]) => promisify(execFile)(join(tools, 'kubectl'), [...flags, ...words]);
  await Promise.all([kubectl('get', '--raw', path), wakeWhenAsked('admin (kubectl/')]);
  // It is still open for those whom a node leads there late.
  service.target = Number(door.metadata.name.replace('door-', ''));
  setTimeout(() => (service.target = given.server.port), 500);
  writeFileSync(
    file,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: given.namespace, generateName: 'held-' },
      data,
    }),
  );
  await kubectl('create', '--validate=false', '-f', file);
  const made = await client.list(CONFIG_MAPS, { namespace: given.namespace });
  expect(made.filter(({ metadata }) => metadata.generateName).map((one) => one.data)).toEqual([data]);
});

test("our own client's write is held too", async () => {
  const client = given.connect({ endpoint: { ...given.server.endpoint, server: `https://127.0.0.1:${service.port}` } });
  const [made] = await Promise.all([
    client.create(CONFIG_MAPS, { metadata: given.named('held') }),
    wakeWhenAsked('admin'),
  ]);
  expect(made.metadata.uid).toBeDefined();
});

test('over HTTP/1.1 a token wakes it, and is sent back to the same URL on a new connection', async () => {
  const path = '/api/v1/pods?labelSelector=a%3Db';
  const [answer] = await Promise.all([
    send({ path, headers: { ...bearer({ sub: 'ci' }), connection: 'keep-alive' } }),
    wakeWhenAsked('token'),
  ]);
  expect(answer).toMatchObject({ status: 307, headers: { location: path, connection: 'close' } });
});

test("strangers, the tenant's pods and core's probes wake nothing, and only core sees the recording", async () => {
  const core = { ...certificate('capn:cluster-api'), headers: CORE };
  const path = '/api/v1/nodes?limit=500&resourceVersion=0';
  const answers = await Promise.all(
    [
      { path, headers: CORE },
      { path, ...certificate('capn:cluster-api', createAuthority('other', validity)), headers: CORE },
      { path, headers: bearer({ 'kubernetes.io': { pod: { name: 'coredns' } } }) },
      { path, ...certificate('capn:syncer') },
      { path: '/', ...core, headers: { 'user-agent': 'capn-manager' } },
      { path: '//example.com/', ...certificate('admin') },
      { ...core, path: '/?timeout=5s' },
      { ...core, path: '/api/v1/namespaces/capi-system/pods/core' },
      { ...core, path },
    ].map(send),
  );
  expect(answers.map(({ status }) => status)).toEqual([503, 401, 503, 503, 503, 400, 200, 404, 200]);
  expect(answers.map(({ body }) => body).lastIndexOf(NODES)).toBe(8);
  expect(answers[0]?.body).toContain('asleep');
  expect(await knock()).toBeUndefined();
});

test('256 requests are held, and one more is told to come back', async () => {
  const answers = Array.from({ length: 257 }, () => send({ path: '/api', headers: bearer({ sub: 'ci' }) }));
  expect(await Promise.race(answers)).toMatchObject({ status: 429, headers: { 'retry-after': '5' } });
  await wakeWhenAsked('token');
  expect((await Promise.all(answers)).filter(({ status }) => status === 307)).toHaveLength(256);
});

test('a replica that stops sends those who wait to another', async () => {
  const answer = send({ path: '/api', ...certificate('admin') });
  await eventually(async () => expect(await knock()).toBeDefined());
  given.stopper.abort();
  expect((await answer).status).toBe(307);
});
