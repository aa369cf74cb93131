import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { afterEach, expect, test } from '@jest/globals';
import { COMPONENT_LABEL } from '../../api/labels.js';
import { API_PORT, CONTROLLER_MANAGER_PORT } from '../../api/names.js';
import type { Context } from '../context.js';
import { isolationCheck } from './isolation-check.js';

const LONG_AGO = '2020-01-01T00:00:00Z';
const servers: Server[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => once(server.close(), 'close'))));

async function listen(host: string | undefined, port: number) {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  servers.push(server);
  await once(server, 'listening');
}

const podOf = (component: string, addresses: string[]) => ({
  metadata: { labels: { [COMPONENT_LABEL]: component } },
  status: {
    podIP: addresses[0],
    podIPs: addresses.map((ip) => ({ ip })),
    conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: LONG_AGO }],
  },
});

// Only Linux has more than one loopback address.
(process.platform === 'linux' ? test : test.skip).each([
  ['neither', [], { status: 'True' }],
  ['the first', [0], { reason: 'NotEnforced' }],
  ['the second', [1], { reason: 'NotEnforced' }],
])('a pod that should be unreachable accepts connections at %s of its two addresses', async (_, open, state) => {
  const [api = '', ...denied] = [1, 2, 3].map((last) => `127.${randomInt(1, 255)}.${randomInt(255)}.${last}`);
  await listen(api, API_PORT);
  for (const index of open) await listen(denied[index], CONTROLLER_MANAGER_PORT);
  const caches = {
    policies: { get: () => ({ metadata: { creationTimestamp: LONG_AGO } }) },
    pods: { lookUp: () => [podOf('apiserver', [api]), podOf('controller-manager', denied)] },
  };
  const check = isolationCheck({ caches, now: () => new Date() } as unknown as Context);
  expect(await check({ metadata: { namespace: 'team', name: 'demo' } }, true)).toMatchObject(state);
});
