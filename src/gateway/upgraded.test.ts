import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { connect, createServer } from 'node:tls';
import { afterEach, expect, jest, test } from '@jest/globals';
import { createAuthority, issueCertificate } from '../pki/certificate.js';
import { joinUpgraded } from './upgraded.js';

const validity = { now: new Date(), lifetimeSeconds: 3600 };
const authority = createAuthority('test', validity);
const serving = issueCertificate(
  authority,
  { commonName: 'test', usages: ['server'], altNames: ['127.0.0.1'] },
  validity,
);
const opened: Socket[] = [];
afterEach(() => {
  jest.useRealTimers();
  for (const socket of opened.splice(0)) socket.destroy();
});

/** Both ends of a connection. Only the first ends by itself when its peer does. */
async function connection(): Promise<[Socket, Socket]> {
  const listener = createServer({ ...serving, allowHalfOpen: true });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const dialled = connect((listener.address() as AddressInfo).port, '127.0.0.1', { ca: authority.cert });
  const [[accepted]] = await Promise.all([once(listener, 'secureConnection'), once(dialled, 'secureConnect')]);
  listener.close();
  opened.push(dialled, accepted);
  return [dialled, accepted];
}

async function joined() {
  const [[server, kubelet], [caller, client]] = [await connection(), await connection()];
  caller.allowHalfOpen = true;
  joinUpgraded(server, client);
  return { kubelet, server, client, caller };
}

async function ping(send: () => unknown): Promise<void> {
  for (let count = 0; count < 10; count++) {
    await send();
    await setImmediate();
  }
}

test('a client that pings after the command has ended sees no failure, and then reads the output', async () => {
  const { kubelet, server, client, caller } = await joined();
  kubelet.end('output');
  await once(server, 'close');
  const results: unknown[] = [];
  caller.on('error', (error) => results.push(error));
  await ping(() => new Promise((resolve) => caller.write('ping', resolve)));
  expect(results).toEqual([]);
  const closed = once(client, 'close');
  expect(await text(caller.end())).toBe('output');
  await closed;
});

test('output that waits for a slow client outlasts a ping that the server can no longer take', async () => {
  const [server, kubelet] = await connection();
  let received = '';
  let goOn: (() => void) | undefined;
  const client = new Duplex({
    writableHighWaterMark: 1,
    read: () => undefined,
    write: (chunk, _encoding, done) => {
      received += chunk;
      if (goOn) return done();
      goOn = done;
    },
  });
  joinUpgraded(server, client);
  kubelet.write('first ');
  await once(server, 'pause');
  await new Promise<void>((resolve) => kubelet.end('second', resolve));
  await once(kubelet.destroy(), 'close');
  await ping(() => client.push('ping'));
  goOn?.();
  await Promise.all([once(client, 'finish'), once(server, 'close')]);
  expect(received).toBe('first second');
  client.destroy();
});

test('both sides close when a command ends with much of its input unread', async () => {
  const { kubelet, server, client, caller } = await joined();
  const closed = [server, client].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
  caller.end(Buffer.alloc(32 << 20)).resume();
  await once(client, 'pause');
  kubelet.destroy();
  await Promise.all(closed);
  expect(caller.errored).toBeNull();
});

test('a client that never closes is let go', async () => {
  const { kubelet, server, client } = await joined();
  jest.useFakeTimers({ doNotFake: ['nextTick'] });
  kubelet.end();
  await Promise.all([once(server, 'close'), once(client, 'finish')]);
  expect(client.destroyed).toBe(false);
  jest.advanceTimersByTime(60_000);
  expect(client.destroyed).toBe(true);
});

test("a client that goes ends the server's side, after its input", async () => {
  const { kubelet, server, caller } = await joined();
  caller.end('input');
  const [input] = await Promise.all([text(kubelet), once(server, 'close')]);
  expect(input).toBe('input');
});
