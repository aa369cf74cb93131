import { expect, test } from '@jest/globals';
import type { Pod } from '../../../kube/resources.js';
import { hostPod, NOW, pod } from '../../syncer.fixture.js';
import { pendingResize, type SizedPod, sizeOf, withPendingResize } from './resize.js';

const node = { metadata: { name: 'worker' }, status: { allocatable: { cpu: '4', memory: '4Gi' } } };

type Requests = Record<string, string>;

function resized(
  uid: string,
  from: Requests,
  to = from,
  { priority, status }: { priority?: number; status?: Pod['status'] } = {},
) {
  const asking = (requests: Requests) =>
    pod({ priority, containers: [{ name: 'app', resources: { requests } }] }, { uid }, status);
  return sizeOf(asking(to), hostPod(asking(from)));
}

const reasons = (...all: SizedPod[]) => all.map((one) => pendingResize(one.pod, node, all)?.reason);
const waitingSince = (lastTransitionTime: string) => ({
  status: { conditions: [{ type: 'PodResizePending', status: 'True', lastTransitionTime }] },
});

test.each([
  ['2', undefined],
  ['2001m', 'Deferred'],
  ['4001m', 'Infeasible'],
])('beside a pod of 2 CPUs on a Node of 4, a resize to %s is %s', (cpu, reason) => {
  expect(reasons(resized('a', { cpu: '1' }, { cpu }), resized('b', { cpu: '2' }))).toEqual([reason, undefined]);
});

test('a pod may shrink on a Node that is overfull', () => {
  expect(reasons(resized('a', { cpu: '9' }, { cpu: '8' }))).toEqual([undefined]);
});

test('a deferred resize keeps the room that it would give up', () => {
  const stuck = resized('a', { cpu: '1', memory: '3Gi' }, { cpu: '4', memory: '1Gi' });
  const other = resized('b', { cpu: '1', memory: '1Gi' }, { cpu: '1', memory: '2Gi' });
  expect(reasons(stuck, other)).toEqual(['Deferred', 'Deferred']);
});

test.each<[string, object, object]>([
  ['priority', { status: { qosClass: 'Guaranteed' } }, { priority: 1 }],
  ['QoS class', waitingSince('2020-01-01T00:00:00Z'), { status: { qosClass: 'Guaranteed' } }],
  ['waiting time', waitingSince('2020-01-02T00:00:00Z'), waitingSince('2020-01-01T00:00:00Z')],
  ['waiting at all', {}, waitingSince('2020-01-01T00:00:00Z')],
])('of two resizes that do not both fit, %s decides', (_by, loser, winner) => {
  const growing = (uid: string, given: object) => resized(uid, { cpu: '1' }, { cpu: '3' }, given);
  expect(reasons(growing('a', loser), growing('b', winner))).toEqual(['Deferred', undefined]);
});

test.each([
  ['Infeasible', 2, undefined],
  ['Infeasible', 1, 'Deferred'],
  ['Deferred', 2, 'Deferred'],
])(
  'beside a resize that the host found %s in generation %d of 2, another is %s',
  (reason, observedGeneration, result) => {
    const large = pod({ containers: [{ name: 'app', resources: { requests: { cpu: '3500m' } } }] }, { uid: 'a' });
    const { metadata, spec } = hostPod(large);
    const status = {
      conditions: [{ type: 'PodResizePending', status: 'True', reason, observedGeneration }],
      containerStatuses: [{ name: 'app', allocatedResources: { cpu: '500m' } }],
    };
    const host = { metadata: { ...metadata, generation: 2 }, spec, status } as Pod;
    expect(reasons(sizeOf(large, host), resized('b', { cpu: '500m' }, { cpu: '1' }))[1]).toBe(result);
  },
);

const SINCE = '2020-01-01T00:00:00Z';
const waiting = pod({}, { generation: 3 }, waitingSince(SINCE).status);

test('a resize that is held back counts as observed, and keeps the time at which its wait began', () => {
  const fromHost = { observedGeneration: 1, conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1 }] };
  const pending = { reason: 'Deferred', message: 'full' } as const;
  expect(withPendingResize(fromHost, { pod: waiting, host: hostPod(waiting) }, pending, NOW)).toMatchObject({
    observedGeneration: 3,
    conditions: [
      { type: 'Ready', observedGeneration: 3 },
      { reason: 'Deferred', observedGeneration: 3, lastTransitionTime: SINCE },
    ],
  });
});

test("a resize that is let through is pending until the host's kubelet has seen it", () => {
  const { metadata, spec } = hostPod(waiting);
  const typesAt = (observedGeneration: number) => {
    const host = { metadata: { ...metadata, generation: 2 }, spec, status: { observedGeneration } };
    return withPendingResize({}, { pod: waiting, host }, undefined, NOW).conditions?.map(({ type }) => type);
  };
  expect([typesAt(1), typesAt(2)]).toEqual([['PodResizePending'], undefined]);
});
