import { afterAll, expect, test } from '@jest/globals';
import { aborted, onAbort } from '../../src/kube/clock.js';
import { LEASES, SECRETS } from '../../src/kube/resources.js';
import { runAsReplica } from '../../src/syncer/sharing/replica.js';
import type { Ownership } from '../../src/syncer/sharing/ownership.js';
import { eventually } from '../support/eventually.js';
import { Fixture, isWatch, type Tap } from './kube/fixture.js';

const given = new Fixture();
const ID = 'tenant';
const endings: Promise<void>[] = [];
// A replica that is asked to stop goes on for some seconds.
afterAll(() => Promise.all(endings));

async function replica(
  self: string,
  history: string[],
  { leaseSeconds = 60, tap }: { leaseSeconds?: number; tap?: Tap } = {},
) {
  const stopper = new AbortController();
  onAbort(given.stopper.signal, () => stopper.abort());
  const host = given.connect({ tap });
  const options = { host, namespace: given.namespace, self, leaseSeconds, now: () => new Date(), log: given.log };
  let ownership: Ownership | undefined;
  const ended = runAsReplica(options, stopper.signal, async (own, { stop, cut }) => {
    ownership = own;
    history.push(`${self} works`);
    await aborted(stop);
    history.push(`${self} ${cut.aborted ? 'is cut off' : 'ends'}`);
  });
  endings.push(ended);
  await eventually(() => expect(ownership).toBeDefined());
  return { ownership: () => ownership as Ownership, ended, leave: () => stopper.abort() };
}

const handover = () => given.server.client.create(SECRETS, { metadata: given.named(ID) });
const untilAction = (one: { ownership: () => Ownership }, action: string) =>
  eventually(() => expect(one.ownership().actionFor(ID)).toBe(action));

test('a replica that leaves keeps its tenant until the successor asks, and leaves it what it had seen', async () => {
  const history: string[] = [];
  const [secret, old] = [await handover(), await replica('old', history)];
  await untilAction(old, 'take');
  expect(await old.ownership().claim(secret)).toBeUndefined();
  const next = await replica('next', history);
  old.leave();
  await untilAction(next, 'prepare');
  expect(old.ownership().actionFor(ID)).toBe('hold');
  await next.ownership().requestTakeover(ID);
  await untilAction(old, 'yield');
  expect(history).toEqual(['old works', 'next works']);
  await old.ownership().transfer(ID, () => Promise.resolve({ pods: '7' }));
  await untilAction(next, 'hold');
  expect(await next.ownership().claim(secret)).toEqual({ pods: '7' });
  // A later start has no predecessor.
  expect(await next.ownership().claim(secret)).toBeUndefined();
  await old.ended;
  expect(history.at(-1)).toBe('old ends');
});

test('a replica that cannot renew stops before its tenant is taken, and joins again when it can', async () => {
  const history: string[] = [];
  let isCutOff = false;
  const tap: Tap = (request, send) => (isCutOff ? Promise.reject(new Error('cut off')) : send(request));
  const [secret, first] = [await handover(), await replica('first', history, { leaseSeconds: 6, tap })];
  await untilAction(first, 'take');
  await first.ownership().claim(secret);
  const second = await replica('second', history);
  isCutOff = true;
  await untilAction(second, 'take');
  expect(history).toEqual(['first works', 'second works', 'first is cut off']);
  await second.ownership().claim(secret);
  isCutOff = false;
  await eventually(() => expect(history).toHaveLength(4));
  expect(['none', 'prepare']).toContain(first.ownership().actionFor(ID));
});

test('a replica whose watch is stuck cannot end one that lives', async () => {
  await replica('live', [], { leaseSeconds: 6 });
  const name = given.named('syncer-live');
  const uid = async () => (await given.server.client.get(LEASES, name))?.metadata.uid;
  const before = await uid();
  const deletions: number[] = [];
  await replica('blind', [], {
    tap: async (request, send) => {
      if (isWatch(request)) await aborted(given.stopper.signal);
      const response = await send(request);
      if (request.method === 'DELETE') deletions.push(response.status);
      return response;
    },
  });
  await eventually(() => expect(deletions).toContain(409));
  expect(await uid()).toBe(before);
});
