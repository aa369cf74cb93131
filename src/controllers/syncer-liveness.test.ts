import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { LEAVING_ANNOTATION } from '../protocol/handover.js';
import type { Listener } from '../kube/informer.js';
import type { Lease } from '../kube/resources.js';
import { SyncerLiveness } from './syncer-liveness.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** Each character is two seconds: `r` renews, `l` renews while leaving, `u` renews unseen by the watch, `.` is silent. */
async function verdicts(leases: Record<string, string>): Promise<[seconds: number, isAlive: boolean | undefined][]> {
  const [stored, cached] = [new Map<string, Lease>(), new Map<string, Lease>()];
  const listeners = new Set<Listener<Lease>>();
  const liveness = new SyncerLiveness({
    get: ({ name }) => cached.get(name),
    onChange: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  });
  const start = performance.now();
  const seen: [number, boolean | undefined][] = [];
  liveness.on('change', () => seen.push([Math.ceil((performance.now() - start) / 1000), liveness.isAlive]));
  const stop = new AbortController();
  const running = liveness.run(() => Promise.resolve([...stored.values()]), stop.signal);
  for (let step = 0; step < Math.max(...Object.values(leases).map(({ length }) => length)); step++) {
    for (const [name, history] of Object.entries(leases)) {
      const act = history[step] ?? '.';
      if (act === '.') continue;
      const annotations = act === 'l' ? { [LEAVING_ANNOTATION]: 'true' } : undefined;
      const lease = { metadata: { name, annotations }, spec: { renewTime: String(step) } };
      stored.set(name, lease);
      if (act === 'u') continue;
      for (const listener of listeners) listener(lease, cached.get(name));
      cached.set(name, lease);
    }
    await jest.advanceTimersByTimeAsync(2000);
  }
  stop.abort();
  await running;
  return seen;
}

test.each<[string, Record<string, string>, [number, boolean][]]>([
  [
    'is frozen and thaws',
    { 'syncer-a': 'rr........rr' },
    [
      [0, true],
      [13, false],
      [20, true],
    ],
  ],
  [
    'is stopped',
    { 'syncer-a': 'rlll......' },
    [
      [0, true],
      [11, false],
    ],
  ],
  ['is replaced in a rollout', { 'syncer-a': 'rrlll.......', 'syncer-b': '...rrrrrrrrr' }, [[0, true]]],
  ['has a watch that lags', { 'syncer-a': 'ruuuuuuuuuuu' }, [[0, true]]],
  ["has never run, though a tenant's Lease changes", { 'capn-demo': 'rrrrrrrr' }, [[11, false]]],
])('a syncer that %s', async (_name, leases, expected) => {
  expect(await verdicts(leases)).toEqual(expected);
});
