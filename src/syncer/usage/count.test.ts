import { expect, test } from '@jest/globals';
import type { Claim, Container, Pod } from '../../kube/resources.js';
import { countUsage, leanPod } from './count.js';

const NOW = new Date('2030-01-01T00:10:00Z');
const metadata = { name: 'a' };
const asking = (cpu: string, memory = '0', more: Partial<Container> = {}): Container => ({
  name: 'main',
  resources: { requests: { cpu, memory } },
  ...more,
});
const pod = (spec: Partial<Pod['spec']>, rest: Partial<Pod> = {}): Pod => ({
  metadata,
  spec: { containers: [asking('1')], ...spec },
  ...rest,
});
const deleted = (deletionTimestamp: string): Pod =>
  pod({}, { metadata: { ...metadata, deletionTimestamp, deletionGracePeriodSeconds: 30 } });
const claim = (storage: string, status?: Claim['status']): Claim => ({
  metadata,
  spec: { resources: { requests: { storage } } },
  status,
});

function resized(wanted: string, held: string, reason?: string): Pod {
  const state = { name: 'main', image: '', imageID: '', ready: true, restartCount: 0 };
  const containerStatuses = [{ ...state, resources: { requests: { cpu: held } }, allocatedResources: { cpu: held } }];
  const conditions = reason ? [{ type: 'PodResizePending', status: 'True', reason }] : [];
  return pod({ containers: [asking(wanted)] }, { status: { containerStatuses, conditions } });
}

test('nothing comes to zero', () => {
  expect(countUsage([], [], NOW)).toEqual({ pods: 0, cpu: '0', memory: '0', storage: '0' });
});

test.each<[string, Pod[], object]>([
  [
    'pods add up',
    [pod({}), pod({ containers: [asking('100m', '1Gi'), asking('0.2', '512Mi')] })],
    { pods: 2, cpu: '1300m', memory: '1536Mi' },
  ],
  ['a pod may ask for nothing', [pod({ containers: [{ name: 'a' }] })], { pods: 1, cpu: '0', memory: '0' }],
  [
    'a finished pod is left out',
    ['Succeeded', 'Failed'].map((phase) => pod({}, { status: { phase } })),
    { pods: 0, cpu: '0' },
  ],
  ['a pod that is stopping counts', [deleted('2030-01-01T00:09:45Z')], { pods: 1, cpu: '1' }],
  ['a pod that is long overdue does not', [deleted('2030-01-01T00:09:15Z')], { pods: 0, cpu: '0' }],
  ['an init container counts at its peak', [pod({ initContainers: [asking('3')] })], { cpu: '3' }],
  ['a sidecar adds', [pod({ initContainers: [asking('3', '0', { restartPolicy: 'Always' })] })], { cpu: '4' }],
  ["a runtime's overhead adds", [pod({ overhead: { memory: '1Mi' } })], { memory: '1Mi' }],
  ["the pod's own request replaces its containers'", [pod({ resources: { requests: { cpu: '2' } } })], { cpu: '2' }],
  ['a growth counts at once', [resized('2', '500m', 'Deferred')], { cpu: '2' }],
  ['a growth that can never fit does not', [resized('2', '500m', 'Infeasible')], { cpu: '500m' }],
  ['a shrink counts once it is done', [resized('500m', '2')], { cpu: '2' }],
  [
    'decimal amounts stay decimal',
    [pod({ containers: [asking('1', '1G'), asking('1', '500M')] })],
    { memory: '1500M' },
  ],
  ['mixed units give bytes', [pod({ containers: [asking('1', '1Ki'), asking('1', '1k')] })], { memory: '2024' }],
  [
    'an absurd request is cut short',
    [pod({ containers: [asking('1e99', '1e99')] })],
    { cpu: '9000000000000', memory: '9000T' },
  ],
])('%s', (_, pods, usage) => {
  expect(countUsage(pods, [], NOW)).toMatchObject({ ...usage });
  expect(countUsage(pods.map(leanPod), [], NOW)).toEqual(countUsage(pods, [], NOW));
});

test('a claim counts with the larger of what it asks for and what it was given', () => {
  const claims = [claim('1Gi'), claim('1Gi', { allocatedResources: { storage: '3Gi' } })];
  expect(countUsage([], claims, NOW).storage).toBe('4Gi');
});
