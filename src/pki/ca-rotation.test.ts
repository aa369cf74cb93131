import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { connect, createServer } from 'node:tls';
import { expect, test } from '@jest/globals';
import { createAuthority, issueCertificate } from './certificate.js';
import { advance, type AuthorityBundle, stageOf, withChain } from './ca-rotation.js';

const validity = (step: number) => ({ now: new Date(Date.now() + step), lifetimeSeconds: 3600 });
const stages: AuthorityBundle[] = [{ ...createAuthority('kubernetes', validity(0)), nextKey: '', chain: '' }];
for (let step = 1; step <= 12; step++) stages.push(advance(stages[step - 1] as AuthorityBundle, validity(step * 1000)));
const stage = (index: number) => stages[index] as AuthorityBundle;

/** Whether a client that trusts one stage accepts a certificate of another. */
async function accepts(trusting: number, issuing: number, chain = stage(issuing).chain): Promise<boolean> {
  const leaf = issueCertificate(
    stage(issuing),
    { commonName: 'api', usages: ['server'], altNames: ['127.0.0.1'] },
    validity(0),
  );
  const server = createServer({ key: leaf.key, cert: withChain(leaf.cert, chain) });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = connect({ host: '127.0.0.1', port: (server.address() as AddressInfo).port, ca: stage(trusting).cert });
  return once(socket, 'secureConnect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => {
      socket.destroy();
      server.close();
    });
}

test('a rotation has three steps', () => {
  expect(stages.slice(0, 4).map(stageOf)).toEqual(['Settled', 'Trusting', 'Signing', 'Settled']);
});

test.each([0, 1, 2])(
  'stage %d and the next accept each other with no chain, as client certificates need',
  async (index) => {
    expect([await accepts(index, index + 1, ''), await accepts(index + 1, index, '')]).toEqual([true, true]);
  },
);

test('at the end the old CA is void', async () => {
  expect(await accepts(3, 0)).toBe(false);
});

test('a client that knows only the first CA follows three rotations by the chain', async () => {
  expect(await Promise.all([accepts(0, 3, ''), accepts(0, 3), accepts(0, 9), accepts(0, 12)])).toEqual([
    false,
    true,
    true,
    false,
  ]);
});
