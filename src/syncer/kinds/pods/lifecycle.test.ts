import { expect, test } from '@jest/globals';
import type { Pod } from '../../../kube/resources.js';
import { hostPod, pod, settings } from '../../syncer.fixture.js';
import {
  type PodLookups,
  type StepAfterStatus,
  type StepWithHostPod,
  type StepWithoutHostPod,
  stepAfterStatus,
  stepWithHostPod,
  stepWithoutHostPod,
} from './lifecycle.js';
import type { RunHistory } from './run-once.js';

const [EARLY, SLEEP, LATE] = ['2030-01-01T11:00:00Z', '2030-01-01T12:00:00Z', '2030-01-01T13:00:00Z'];

const bound = (one: Pod): Pod => ({ ...one, spec: { containers: [], ...one.spec, nodeName: 'a' } });
const inPhase = (phase: string, one: Pod): Pod => ({ ...bound(one), status: { phase, startTime: EARLY } });
const running = (one: Pod) => inPhase('Running', one);
const finished = (one: Pod) => inPhase('Succeeded', one);
const deleted = (one: Pod, deletionGracePeriodSeconds = 30): Pod => ({
  ...one,
  metadata: { ...one.metadata, deletionTimestamp: LATE, deletionGracePeriodSeconds },
});

const [SERVER, JOB] = [pod(), pod({ restartPolicy: 'Never' })];
const [HOST, HOST_JOB] = [hostPod(SERVER), hostPod(JOB)];

type Given = Partial<PodLookups>;
const lookups = (given: Given = {}): PodLookups => ({
  settings,
  lastStop: () => (given.settings ?? settings)(),
  hasTokenSecret: () => false,
  isMisplaced: () => false,
  hostHasNode: () => true,
  tenantHasNode: () => true,
  isOurNode: () => true,
  ...given,
});
const SLEPT: Given = { settings: () => settings({ workloadsStoppedAt: SLEEP }) };
const MISPLACED: Given = { isMisplaced: () => true };
const UNMIRRORED: Given = { tenantHasNode: () => false };
const NODE_GONE: Given = { ...UNMIRRORED, hostHasNode: () => false };
const FOREIGN: Given = { isOurNode: () => false };

const NEVER: RunHistory = { run: 'never' };
const SEEN: RunHistory = { run: 'seen', last: running(HOST) };
const vanished = (since: string): RunHistory => ({ run: 'unknown', since });

test.each<[string, StepWithoutHostPod, Pod, RunHistory, Given]>([
  ['a new pod', 'start', SERVER, NEVER, {}],
  ['a new pod with an earlier token Secret', 'drop-stale-tokens', SERVER, NEVER, { hasTokenSecret: () => true }],
  ["a running pod on a user's Node", 'none', running(SERVER), NEVER, FOREIGN],
  ["a deleted pod on a user's Node", 'none', deleted(running(SERVER)), NEVER, FOREIGN],
  ['a deleted pod on a Node that nobody has', 'none', deleted(bound(SERVER)), NEVER, NODE_GONE],
  ['a pod of ours on a Node that is gone', 'retire', running(SERVER), SEEN, NODE_GONE],
  ['a deleted pod', 'retire', deleted(SERVER), NEVER, {}],
  ['a deleted pod that has finished', 'retire', deleted(finished(JOB)), SEEN, {}],
  ['a finished pod', 'none', finished(JOB), SEEN, {}],
  ['a pod that the tenant saw start', 'retire', running(SERVER), NEVER, {}],
  ['a pod that only the host saw start', 'retire', SERVER, SEEN, {}],
  ['a pod whose host pod went unseen', 'retire', SERVER, vanished(EARLY), {}],
  ['a bare pod that a sleep stopped', 'start', running(SERVER), vanished(LATE), SLEPT],
  ['the same, if only the host saw it start', 'start', SERVER, SEEN, SLEPT],
  ['the same, if nobody saw it start', 'start', SERVER, vanished(EARLY), SLEPT],
  ['a bare pod whose host pod was made after the sleep', 'retire', SERVER, vanished(LATE), SLEPT],
  ["a Job's pod that went during a sleep", 'retire', running(JOB), SEEN, SLEPT],
])('with no host pod, %s: %s', (_what, step, tenantPod, history, given) => {
  expect(stepWithoutHostPod(tenantPod, history, lookups(given))).toBe(step);
});

test.each<[string, StepWithHostPod, Pod, Pod, Given]>([
  ["an earlier pod's host pod", 'remove-earlier', pod({}, { uid: 'uid-2' }), running(HOST), {}],
  ['the same, if the new pod is deleted', 'remove-earlier', deleted(pod({}, { uid: 'uid-2' })), running(HOST), {}],
  ['deleted in the tenant', 'stop', deleted(running(SERVER)), running(HOST), {}],
  ['deleted in the tenant before it had a node', 'stop', deleted(SERVER), HOST, MISPLACED],
  ['deleted on both sides during a sleep', 'stop', deleted(running(SERVER)), deleted(running(HOST)), SLEPT],
  ['finished only in the tenant', 'stop', finished(JOB), running(HOST_JOB), {}],
  ['stopped by a sleep', 'await-restart', running(SERVER), deleted(running(HOST)), SLEPT],
  ['left running by a sleep', 'copy-status', running(SERVER), running(HOST), SLEPT],
  ['a Job deleted on the host with no node', 'release-unstarted', JOB, deleted(HOST_JOB, 0), MISPLACED],
  ['a Job deleted on the host with a node', 'copy-status', bound(JOB), deleted(bound(HOST_JOB)), {}],
  ['a server deleted on the host with no node', 'copy-last-status', SERVER, deleted(HOST, 0), {}],
  ['pending', 'copy-status', SERVER, HOST, {}],
  ['pending with an outdated placement', 'reschedule', SERVER, HOST, MISPLACED],
  ['scheduled with an outdated placement', 'copy-status', bound(SERVER), bound(HOST), MISPLACED],
  ['scheduled on the host', 'bind', SERVER, bound(HOST), {}],
  ['scheduled on a node that is not mirrored', 'await-node', SERVER, bound(HOST), UNMIRRORED],
  ['scheduled on a node that is not cached', 'await-node', SERVER, bound(HOST), NODE_GONE],
  ['finished before it was bound', 'bind', JOB, finished(HOST_JOB), {}],
  ['finished on a node that is not mirrored', 'await-node', JOB, finished(HOST_JOB), UNMIRRORED],
  ['finished on a node that has gone', 'copy-last-status', JOB, finished(HOST_JOB), NODE_GONE],
  ['running', 'copy-status', running(SERVER), running(HOST), {}],
  ['terminating on the host', 'copy-status', running(SERVER), deleted(running(HOST)), {}],
  ['deleted by force on the host', 'copy-last-status', running(JOB), deleted(running(HOST_JOB), 0), {}],
  ['finished on the host', 'copy-last-status', running(JOB), finished(HOST_JOB), {}],
  ['finished on both sides', 'copy-last-status', finished(JOB), finished(HOST_JOB), {}],
])('with a host pod, %s: %s', (_what, step, tenantPod, host, given) => {
  expect(stepWithHostPod(tenantPod, host, lookups(given))).toBe(step);
});

test('a running pod is decided without a look-up', () => {
  const unasked = (): never => {
    throw new Error('this is the hot path');
  };
  const none = { settings: unasked, isMisplaced: unasked, hostHasNode: unasked, tenantHasNode: unasked };
  expect(stepWithHostPod(running(SERVER), running(HOST), lookups(none))).toBe('copy-status');
});

const failed = (one: Pod) => inPhase('Failed', one);

test.each<[string, StepAfterStatus, Pod, Pod, Pod]>([
  ['pending', 'update', SERVER, SERVER, HOST],
  ['running', 'update', bound(SERVER), running(SERVER), running(HOST)],
  ['drained', 'evict', running(SERVER), running(SERVER), deleted(running(HOST))],
  ['a Job drained before its start was reported', 'evict', bound(JOB), bound(JOB), deleted(bound(HOST_JOB))],
  ['a server drained before its start', 'none', bound(SERVER), bound(SERVER), deleted(bound(HOST))],
  ['a server drained to its end', 'evict-and-release', running(SERVER), finished(SERVER), deleted(finished(HOST))],
  ['a Job deleted by force', 'evict-and-release', running(JOB), failed(JOB), deleted(running(HOST_JOB), 0)],
  ['a Job drained with a result', 'release', running(JOB), finished(JOB), deleted(finished(HOST_JOB))],
  ['a server that had failed before the drain', 'release', failed(SERVER), failed(SERVER), deleted(failed(HOST))],
  ['finished', 'release', running(JOB), finished(JOB), finished(HOST_JOB)],
  ['finished, but the tenant did not store that', 'none', running(JOB), running(JOB), finished(HOST_JOB)],
])('after the status is copied, %s: %s', (_what, step, before, written, host) => {
  expect(stepAfterStatus(before, written, host)).toBe(step);
});
