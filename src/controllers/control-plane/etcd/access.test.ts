import { once } from 'node:events';
import { get } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { CancellableAgent } from './access.js';

test('the signal ends a request that has no answer, and no later one connects', async () => {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on('error', () => undefined).resume();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = new AbortController();
  const agent = new CancellableAgent(stop.signal, true);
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
