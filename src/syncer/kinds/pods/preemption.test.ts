import { expect, test } from '@jest/globals';
import { pod } from '../../syncer.fixture.js';
import { hostCandidates } from './preemption.js';

test.each([
  ['ScheduleAnyway', ['a']],
  ['DoNotSchedule', []],
])('a pod whose spread is %s may preempt on %j', (whenUnsatisfiable, expected) => {
  const node = { metadata: { name: 'a' } };
  const caches = { nodes: { list: () => [node] }, pods: { lookUp: () => [pod({ priority: 0 })] } };
  const urgent = pod({
    priority: 1,
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable }],
  });
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '1 Too many pods' }];
  const candidates = hostCandidates(
    { caches, shared: { nodes: { get: () => node } } },
    urgent,
    pod({}, {}, { conditions }),
  );
  expect(candidates.map((one) => one.node)).toEqual(expected);
});
