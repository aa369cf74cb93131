import { expect, test } from '@jest/globals';
import type { Client } from '../kube/client.js';
import type { Informer } from '../kube/informer.js';
import type { Pod } from '../kube/resources.js';
import { statusWriter } from './tenant-writes.js';

test('a status is written only when it differs, even if an older API server drops part of it', async () => {
  let writes = 0;
  let cached: Pod = { metadata: { name: 'web', resourceVersion: '0' }, status: { phase: 'Pending' } };
  const api = {
    replace: (_resource: unknown, { status }: Pod) =>
      Promise.resolve({ metadata: { name: 'web', resourceVersion: `${++writes}` }, status: { phase: status?.phase } }),
  };
  const informer = { get: () => cached, remember: (written: Pod) => (cached = written) };
  const write = statusWriter(api as unknown as Client, informer as unknown as Informer<Pod>);
  const counts = [];
  const running = { phase: 'Running', observedGeneration: 1 };
  for (const status of [{ phase: 'Pending' }, running, running, { phase: 'Failed' }]) {
    await write(cached, status);
    counts.push(writes);
  }
  expect(counts).toEqual([0, 1, 1, 2]);
});
