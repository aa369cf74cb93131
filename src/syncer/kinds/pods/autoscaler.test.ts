import { expect, test } from '@jest/globals';
import type { Pod, Volume } from '../../../kube/resources.js';
import { hostPod, pod, podInputs } from '../../syncer.fixture.js';
import { podPatch } from './updates.js';

const SAFE = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const of = (kind: string | undefined, annotations = {}, volume?: Omit<Volume, 'name'>) =>
  pod(
    { volumes: volume && [{ name: 'data', ...volume }] },
    { annotations, ownerReferences: kind ? [{ apiVersion: 'v1', kind, name: 'a', uid: 'a', controller: true }] : [] },
  );

test.each<[string, Pod, boolean]>([
  ["a Deployment's", of('ReplicaSet'), true],
  ["a Job's", of('Job'), true],
  ['a bare one', of(undefined), false],
  ["an operator's", of('Database'), false],
  ['one that says so', of(undefined, { [SAFE]: 'true' }), true],
  ['one that says not', of('ReplicaSet', { [SAFE]: 'false' }), false],
  ['one with data on the node', of('StatefulSet', {}, { emptyDir: {} }), false],
  ['one with data in memory', of('StatefulSet', {}, { emptyDir: { medium: 'Memory' } }), true],
  ['one whose data may go', of('StatefulSet', { [`${SAFE}-local-volumes`]: 'a,data' }, { emptyDir: {} }), true],
])('whether the autoscaler may evict a pod: %s', (_what, given, expected) => {
  expect(hostPod(given).metadata.annotations?.[SAFE]).toBe(expected ? 'true' : undefined);
});

test("a DaemonSet's pod goes with its host node, and moves with its Machine", () => {
  expect(hostPod(of('DaemonSet')).metadata.annotations?.['cluster-autoscaler.kubernetes.io/daemonset-pod']).toBe(
    'true',
  );
  const target = { on: 'machine', node: 'worker', placement: {} } as const;
  expect(hostPod(of('DaemonSet'), { target }).metadata.annotations?.[SAFE]).toBe('true');
});

test("we take our own annotation back, and never the host's", () => {
  const removals = (now: Pod, host: Pod) => podPatch(now, host, true, podInputs()).filter(({ op }) => op === 'remove');
  expect(removals(of('Job', { [SAFE]: 'false' }), hostPod(of('Job')))).toContainEqual({
    op: 'remove',
    path: `/metadata/annotations/${SAFE.replace('/', '~1')}`,
  });
  const marked = hostPod(of(undefined));
  Object.assign(marked.metadata.annotations ?? {}, { [SAFE]: 'true' });
  expect(removals(of(undefined), marked)).toEqual([]);
});
