import { expect, test } from '@jest/globals';
import { aborted, onAbort } from '../../../src/kube/clock.js';
import { LeaderElection } from '../../../src/kube/leader-election.js';
import { LEASES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { Fixture, gate, type Tap } from './fixture.js';

const given = new Fixture();
const readLease = async () => (await given.server.client.get(LEASES, given.named('leader')))?.spec;

function candidate(
  identity: string,
  history: string[],
  options: { leaseSeconds?: number; tap?: Tap; windDown?: Promise<void> } = {},
) {
  const { leaseSeconds = 14, tap, windDown } = options;
  const stopper = new AbortController();
  onAbort(given.stopper.signal, () => stopper.abort());
  const state = { requests: 0 };
  const client = given.connect({ tap, observe: () => state.requests++ });
  const lease = given.named('leader');
  const election = new LeaderElection({ client, lease, identity, leaseSeconds, now: () => new Date(), log: given.log });
  const result = election.run(stopper.signal, async (signal) => {
    history.push(`${identity} leads`);
    await aborted(signal);
    await windDown;
    history.push(`${identity} ends`);
  });
  return { identity, client, state, result, stop: () => stopper.abort() };
}

test('one of three leads, renews while it winds down, and then frees the Lease', async () => {
  const history: string[] = [];
  const { open, opened } = gate();
  const all = ['a', 'b', 'c'].map((identity) => candidate(identity, history, { windDown: opened }));
  const leader = await eventually(() => {
    const found = all.find(({ identity }) => history[0] === `${identity} leads`);
    if (!found) throw new Error('nobody leads');
    return found;
  });
  leader.stop();
  const before = await readLease();
  await eventually(async () => expect((await readLease())?.renewTime).not.toBe(before?.renewTime));
  expect(history).toHaveLength(1);
  open();
  expect(await leader.result).toBe('stopped');
  // Free or taken already: nobody has to wait for it to expire.
  expect((await readLease())?.holderIdentity).not.toBe(leader.identity);
  await eventually(() => expect(history).toHaveLength(3));
  expect(history[1]).toBe(`${leader.identity} ends`);
  expect(await readLease()).toMatchObject({ leaseTransitions: 1 });
});

test('a free Lease is taken without waiting for its expiry', async () => {
  const history: string[] = [];
  const first = candidate('a', history, { leaseSeconds: 3600 });
  await eventually(() => expect(history).toEqual(['a leads']));
  const second = candidate('b', history, { leaseSeconds: 7 });
  await eventually(() => expect(second.state.requests).toBeGreaterThan(0));
  first.stop();
  await eventually(() => expect(history).toEqual(['a leads', 'a ends', 'b leads']));
});

test('a leader that is cut off stops before another takes over', async () => {
  const history: string[] = [];
  const first = candidate('a', history, { leaseSeconds: 4 });
  await eventually(() => expect(history).toContain('a leads'));
  first.client.close();
  candidate('b', history);
  expect(await first.result).toBe('lost');
  await eventually(() => expect(history).toEqual(['a leads', 'a ends', 'b leads']));
});

test('a leader stops when the server goes silent', async () => {
  const history: string[] = [];
  const { result } = candidate('a', history, { leaseSeconds: 3 });
  await eventually(() => expect(history).toContain('a leads'));
  given.server.freeze();
  expect(await result).toBe('lost');
  // No request has failed yet: the deadline alone ended the term.
  expect(given.causes).not.toMatch(/timed out|did not answer/);
  await eventually(() => expect(history).toEqual(['a leads', 'a ends']));
});

test('a claim that is answered after another has taken over does not start a term', async () => {
  const history: string[] = [];
  const { open, opened } = gate();
  const slow = candidate('a', history, {
    leaseSeconds: 1,
    tap: async (request, send) => {
      const response = await send(request);
      if (request.method === 'POST') await opened;
      return response;
    },
  });
  await eventually(async () => expect(await readLease()).toMatchObject({ holderIdentity: 'a' }));
  candidate('b', history);
  await eventually(() => expect(history).toEqual(['b leads']));
  open();
  await Promise.race([slow.result, eventually(() => expect(slow.state.requests).toBeGreaterThan(2))]);
  expect(history).toEqual(['b leads']);
});

test('a candidate that is already stopped claims nothing', async () => {
  const history: string[] = [];
  given.stopper.abort();
  expect(await candidate('a', history).result).toBe('stopped');
  expect([history, await readLease()]).toEqual([[], undefined]);
});
