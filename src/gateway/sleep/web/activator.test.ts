import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { connect as connectTls, TLSSocket } from 'node:tls';
import { afterEach, expect, test } from '@jest/globals';
import { aborted, sleep } from '../../../kube/clock.js';
import type { Destination, Verdict } from '../../../protocol/web-activator.js';
import { WEB_LIMITS, WebActivator, type WebLimits } from './activator.js';
import { selfSignedContext } from './tls.js';

const secureContext = selfSignedContext();
const LOOPBACK = '127.0.0.1';
const REQUEST = 'GET / HTTP/1.1\r\nhost: a\r\n\r\n';
const ends: (() => void)[] = [];

afterEach(() => {
  for (const end of ends.splice(0)) end();
});

async function until(isTrue: () => boolean): Promise<void> {
  while (!isTrue()) await sleep(5);
}

/** An activator whose pod echoes, and whose manager gives a verdict when the test does. */
async function given(limits: Partial<WebLimits> = {}, tls?: 'answered' | 'passed on') {
  const seen = { asked: [] as string[], connections: 0, bytes: 0, isCurrent: true };
  const pod = createServer({ allowHalfOpen: true }, (plain) => {
    const socket = tls ? new TLSSocket(plain, { isServer: true, secureContext, ALPNProtocols: ['h2'] }) : plain;
    if (socket instanceof TLSSocket)
      socket.once('data', () => socket.write(`${socket.servername} ${socket.alpnProtocol} `));
    seen.connections++;
    socket.on('error', () => undefined).on('data', ({ length }) => (seen.bytes += length));
    socket.pipe(socket);
  });
  await once(pod.listen(0, LOOPBACK), 'listening');
  const { port: podPort } = pod.address() as AddressInfo;
  const destination: Destination = { pod: { namespace: 'a', name: 'b' }, address: LOOPBACK, port: podPort };
  let decide: (verdict: Verdict) => void = () => undefined;
  const verdict = new Promise<Verdict>((resolve) => (decide = resolve));
  const connections = { open: new Set<Socket>(), held: new Set<Socket>(), silent: new Set<Socket>() };
  const activator = new WebActivator({
    ask: (client, signal) => {
      seen.asked.push(client);
      return Promise.race([verdict, aborted(signal).then(() => undefined)]);
    },
    isCurrent: () => Promise.resolve(seen.isCurrent),
    termination: () => (tls === 'answered' ? { secureContext, protocol: 'h2' } : undefined),
    connections,
    limits: { ...WEB_LIMITS, ...limits },
  });
  const port = await activator.listen(0, LOOPBACK, []);
  ends.push(() => {
    activator.close();
    pod.close();
    for (const socket of connections.open) socket.destroy();
  });
  const dial = (first?: string) => {
    const socket = connect(port, LOOPBACK).on('error', () => undefined);
    if (first) socket.write(first);
    return socket;
  };
  return { activator, port, seen, connections, dial, decide, release: () => decide(destination) };
}

const closed = (socket: Socket) => new Promise((resolve) => socket.resume().once('close', resolve));

test('a connection is held until it has a pod, and then all of its bytes pass in order', async () => {
  const { seen, dial, release } = await given();
  const body = Array.from({ length: 300_000 }, (_, index) => index).join();
  const client = dial(body);
  await until(() => seen.asked.length > 0);
  expect([seen.asked, seen.connections]).toEqual([[LOOPBACK], 0]);
  release();
  const echoed = text(client);
  await until(() => seen.bytes > 0);
  client.end();
  expect((await echoed) === body).toBe(true);
});

test('a connection that sends nothing asks for no wake, and is closed in time', async () => {
  const { seen, dial } = await given({ idleMilliseconds: 50 });
  await closed(dial());
  expect(seen.asked).toEqual([]);
});

test('the request of a client that has left is not carried out, and frees its place', async () => {
  const { seen, connections, dial, release } = await given();
  const client = dial(REQUEST);
  await until(() => connections.held.size === 1);
  client.destroy();
  await until(() => connections.open.size + connections.held.size === 0);
  release();
  await once(dial('x'), 'data');
  expect(seen.bytes).toBe(1);
});

test('a client of HTTP/1 is told why it is refused, and any other is cut off', async () => {
  const { seen, dial, decide } = await given();
  decide({ refusal: 'Not you.' });
  expect(await text(dial(REQUEST))).toMatch(/^HTTP\/1.1 503 .*content-length: 9\r\n.*\r\n\r\nNot you.\n$/s);
  for (const first of ['PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n', '\x16\x03\x01']) {
    const client = dial(first);
    await closed(client);
    expect(client.bytesRead).toBe(0);
  }
  expect(seen.connections).toBe(0);
});

test("nothing is sent to an address that is no longer the pod's, and the hold ends with the reason", async () => {
  const { seen, dial, release } = await given({ holdMilliseconds: 400 });
  seen.isCurrent = false;
  release();
  expect(await text(dial(REQUEST))).toContain('has not started in time');
  expect([seen.connections > 0, seen.bytes]).toEqual([true, 0]);
});

test('the connections that are held, and those that are open, are bounded', async () => {
  const { connections, dial, release } = await given({ held: 1, connections: 3 });
  dial(REQUEST);
  await until(() => connections.held.size === 1);
  expect(await text(dial(REQUEST))).toContain('Too many requests are waiting for this site to start (limit 1)');
  await until(() => connections.open.size === 1);
  release();
  await until(() => connections.held.size === 0);
  for (let more = 0; more < 2; more++) await once(dial('x'), 'data');
  await closed(dial());
  expect(connections.open.size).toBe(3);
});

test('connections that send nothing give way to a request', async () => {
  const { seen, connections, dial } = await given({ connections: 2 });
  const oldest = closed(dial());
  dial();
  await until(() => connections.open.size === 2);
  dial(REQUEST);
  await Promise.all([oldest, until(() => seen.asked.length > 0)]);
  expect([connections.open.size, connections.held.size]).toEqual([2, 1]);
});

test.each([undefined, 'answered'] as const)(
  'little is read of a request that comes a byte at a time (TLS: %s)',
  async (tls) => {
    const { connections, dial, release } = await given({}, tls);
    const socket = dial().setNoDelay();
    const client = tls ? connectTls({ socket, rejectUnauthorized: false }) : socket;
    await once(client, tls ? 'secureConnect' : 'connect');
    for (let sent = 0; sent < 3000; sent++) {
      await new Promise((resolve) => client.write('x', resolve));
      await setImmediate();
    }
    const [held] = connections.held;
    expect(held?.isPaused()).toBe(true);
    expect(held?.readableLength).toBeLessThan(1000);
    release();
    let echoed = '';
    client.on('data', (chunk) => (echoed += String(chunk)));
    await until(() => echoed.endsWith('x'.repeat(3000)));
    client.destroy();
  },
);

test("a connection outlasts its activator, but not the next use of its port, and another port's is left alone", async () => {
  const [first, other, next] = await Promise.all([given(), given(), given()]);
  const [client, bystander] = [first, other].map(({ dial, release }) => (release(), dial('x'))) as [Socket, Socket];
  await Promise.all([once(client, 'data'), once(bystander, 'data')]);
  first.activator.close();
  next.activator.close();
  client.write('x');
  await once(client, 'data');

  const ended = closed(client);
  await next.activator.listen(first.port, LOOPBACK, [...first.connections.open, ...other.connections.open]);
  await ended;
  bystander.write('x');
  expect(String(await once(bystander, 'data'))).toBe('x');
});

test.each<[string, Partial<WebLimits>, boolean]>([
  ['silent', { idleMilliseconds: 200 }, false],
  ['in use', { lifeMilliseconds: 500 }, true],
])('a connection that is kept alive ends in time, when it is %s', async (_how, limits, isBusy) => {
  const { seen, dial, release } = await given(limits);
  release();
  const client = dial('x');
  if (isBusy) client.on('data', () => client.write('x'));
  await closed(client);
  expect(seen.bytes > 1).toBe(isBusy);
});

test.each(['answered', 'passed on'] as const)(
  'a TLS handshake that is %s has the same name and protocol at the pod',
  async (tls) => {
    const { connections, dial, release } = await given({}, tls);
    const options = { servername: 'shop.test', ALPNProtocols: ['http/1.1', 'h2'], rejectUnauthorized: false };
    const client = connectTls({ ...options, socket: dial() });
    const body = 'x'.repeat(1_000_000);
    client.write(body);
    await until(() => connections.held.size === 1);
    expect(client.alpnProtocol).toBe(tls === 'answered' ? 'h2' : null);
    release();
    let echoed = '';
    client.on('data', (chunk) => (echoed += String(chunk)));
    await until(() => echoed.endsWith(body));
    expect(echoed.slice(0, -body.length)).toBe('shop.test h2 ');
    client.destroy();
    await until(() => connections.open.size === 0);
  },
);

test('a client whose handshake was answered is told why it is refused, and one that sends no handshake is cut off', async () => {
  const { seen, dial, decide } = await given({}, 'answered');
  await closed(dial('\x16 is how this begins, but it is no handshake'));
  expect(seen.asked).toEqual([]);
  decide({ refusal: 'Not you.' });
  const client = connectTls({ socket: dial(), rejectUnauthorized: false });
  client.write(REQUEST);
  expect(await text(client)).toContain('Not you.');
});

test('closing it refuses what is held', async () => {
  const { activator, connections, dial } = await given();
  const answer = text(dial(REQUEST));
  await until(() => connections.held.size === 1);
  activator.close();
  expect(await answer).toContain('503');
});
