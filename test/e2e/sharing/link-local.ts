import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { afterAll, beforeAll } from '@jest/globals';
import { run } from '../../support/shell.js';
import type { Address } from './reach.js';

/** On the lab's router. No cloud uses this address. */
export const LINK_LOCAL = '169.254.77.77';

export interface LinkLocalServer {
  address: Address;
  /** How many connections it has had. */
  calls: number;
}

/** A mock of our own, where a cloud would have its metadata service. */
export function useLinkLocalServer(): LinkLocalServer {
  const mock: LinkLocalServer = { address: [LINK_LOCAL], calls: 0 };
  const server = createServer((socket) => {
    mock.calls++;
    socket.on('error', () => undefined).end();
  });
  beforeAll(async () => {
    await run('ip', ['address', 'replace', `${LINK_LOCAL}/32`, 'dev', 'lo']);
    await once(server.listen(0, LINK_LOCAL), 'listening');
    mock.address = [LINK_LOCAL, (server.address() as AddressInfo).port];
  });
  afterAll(async () => {
    server.close();
    await run('ip', ['address', 'delete', `${LINK_LOCAL}/32`, 'dev', 'lo']);
  });
  return mock;
}
