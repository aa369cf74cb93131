import { once } from 'node:events';
import { createServer as createTlsServer, get } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { expect, test } from '@jest/globals';
import { createAuthority, issueCertificate } from '../../../pki/certificate.js';
import { CancellableAgent } from './access.js';

test('the signal ends a request that has no answer, and no later one connects', async () => {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on('error', () => undefined).resume();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = new AbortController();
  const agent = new CancellableAgent(stop.signal);
  const request = async () =>
    once(get({ host: '127.0.0.1', port: (server.address() as AddressInfo).port, agent }), 'response');

  const unanswered = request();
  await once(server, 'connection');
  stop.abort();
  await expect(unanswered).rejects.toThrow(/socket/);
  await expect(request()).rejects.toThrow(/aborted/);
  await once(server.close(), 'close');
  expect(connections).toBe(1);
});

test('requests share one connection until the release, and none stays open after it', async () => {
  const validity = { now: new Date(), lifetimeSeconds: 600 };
  const ca = createAuthority('etcd', validity);
  const serving = issueCertificate(ca, { commonName: 'etcd', usages: ['server'], altNames: ['127.0.0.1'] }, validity);
  const closings: Promise<unknown>[] = [];
  const server = createTlsServer({ ...serving, keepAliveTimeout: 0 }, (_, response) => response.end());
  server.on('secureConnection', (socket: TLSSocket) => closings.push(once(socket, 'close')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const agent = new CancellableAgent(undefined);
  const options = { host: '127.0.0.1', port: (server.address() as AddressInfo).port, ca: ca.cert, agent };
  const request = async () => text((await once(get(options), 'response'))[0]);

  for (let count = 0; count < 3; count++) await request();
  expect(closings).toHaveLength(1);
  agent.release();
  await request();
  expect(await Promise.all(closings)).toHaveLength(2);
  server.close();
});
