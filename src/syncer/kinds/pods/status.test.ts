import { expect, test } from '@jest/globals';
import type { Pod, PodSpec } from '../../../kube/resources.js';
import { Refusal } from '../../refusal.js';
import { hostPod, NOW, pod } from '../../syncer.fixture.js';
import { endedStatus, refusedStatus, statusFromHost } from './status.js';

const container = (name: string, state: object = { running: {} }) => ({
  name,
  state,
  image: '',
  imageID: '',
  ready: true,
  restartCount: 0,
});
const holds = (type: string) => ({ type, status: 'True' });
const pull = (tenant: Pod, host: Pod) => statusFromHost(tenant, host, (text) => text.replace('theirs', 'ours'));
const onNode = { nodeName: 'n' };

test("the host's additions stay out, and the tenant's own fields stay in", () => {
  const waiting = (message: string) => container('app', { waiting: { message } });
  const tenant = pod(onNode, {}, { qosClass: 'BestEffort', conditions: [holds('gate')] });
  const host = pod(onNode, undefined, {
    phase: 'Running',
    qosClass: 'Burstable',
    podIP: '10.0.0.1',
    nominatedNodeName: 'other',
    conditions: [holds('Ready'), holds('mesh'), { type: 'gate', status: 'False' }],
    containerStatuses: [
      container('sidecar'),
      { ...waiting('theirs'), volumeMounts: [{ name: 'mesh', mountPath: '/' }] },
    ],
    initContainerStatuses: [container('mesh-init')],
  });
  const status = pull(tenant, host);
  expect(status).toEqual({
    phase: 'Running',
    qosClass: 'BestEffort',
    podIP: '10.0.0.1',
    conditions: [holds('gate'), holds('Ready')],
    containerStatuses: [waiting('ours')],
  });
  expect(pull({ ...tenant, status }, host)).toEqual(status);
});

test.each([
  [7, 3],
  [6, 2],
  [undefined, 2],
])("a host at generation 7 that has seen %s shows as the tenant's %s", (observedGeneration, expected) => {
  const tenant = pod({}, { generation: 3 }, { observedGeneration: 2 });
  expect(pull(tenant, pod({}, { generation: 7 }, { observedGeneration })).observedGeneration).toBe(expected);
});

test.each<Partial<PodSpec>>([
  { containers: [{ name: 'app', image: 'app:1', resources: { requests: { cpu: '1' } } }] },
  { containers: [{ name: 'app', image: 'app:2' }] },
  { tolerations: [{ key: 'a' }] },
  { activeDeadlineSeconds: 5 },
])('the change %j does not count as seen until the host has it', (change) => {
  const before = { containers: [{ name: 'app', image: 'app:1' }] };
  const tenant = pod({ ...before, ...change }, { generation: 2 }, { observedGeneration: 1 });
  const seenWith = (spec: Partial<PodSpec>) => {
    const host = hostPod(pod(spec));
    return pull(tenant, { ...host, metadata: { ...host.metadata, generation: 1 }, status: { observedGeneration: 1 } });
  };
  expect([seenWith(before), seenWith({ ...before, ...change })]).toMatchObject([
    { observedGeneration: 1 },
    { observedGeneration: 2 },
  ]);
});

test('a pod on a Machine stays scheduled, and says why the host waits', () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'no room' }];
  const host = pod({}, {}, { conditions });
  expect(pull(pod(), host)).toEqual({ conditions });
  expect(pull(pod(onNode, {}, { conditions: [holds('PodScheduled')] }), host)).toEqual({
    reason: 'UnschedulableOnHost',
    message: 'no room',
    conditions: [holds('PodScheduled')],
  });
});

test('a refusal is written once', () => {
  const refusal = new Refusal('NotSupported', 'no');
  const status = refusedStatus(pod(), refusal, NOW);
  expect(status).toMatchObject({ reason: 'NotSupported', conditions: [{ type: 'PodScheduled', status: 'False' }] });
  expect(refusedStatus(pod({}, {}, status), refusal, new Date(0))).toEqual(status);
  expect(refusedStatus(pod(onNode), new Refusal('Waiting', 'soon'), NOW)).toEqual({ message: 'soon' });
});

test.each([true, false])('a pod whose host pod is gone ends, and keeps known exit codes (lost: %s)', (lost) => {
  const containerStatuses = [container('app'), container('done', { terminated: { exitCode: 0 } })];
  const status = endedStatus(pod({}, {}, { phase: 'Running', containerStatuses }), lost, NOW);
  expect(status.phase).toBe('Failed');
  expect(status.containerStatuses?.map(({ state }) => state?.terminated?.exitCode)).toEqual([137, 0]);
  expect(status.conditions?.some(({ type }) => type === 'DisruptionTarget')).toBe(lost);
});

test("a gated pod keeps its own time, so that it needs no write, and takes the host's once it is scheduled", () => {
  const scheduled = (status: string, reason: string | undefined, lastTransitionTime: string) =>
    pod({}, {}, { conditions: [{ type: 'PodScheduled', status, reason, lastTransitionTime }] });
  const gated = scheduled('False', 'SchedulingGated', 'first');
  const hosts = [scheduled('False', 'SchedulingGated', 'later'), scheduled('True', undefined, 'last')];
  expect(hosts.map((host) => pull(gated, host).conditions?.[0]?.lastTransitionTime)).toEqual(['first', 'last']);
});
