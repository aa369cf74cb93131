import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { hostPod, pod } from '../../syncer.fixture.js';
import { differencesFor } from './differences.js';

const machine = { on: 'machine', node: 'worker', placement: {} } as const;
const token = (name: string, securityContext: PodSpec['securityContext']) => ({
  securityContext,
  volumes: [{ name, projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } }],
});

test.each<[Partial<PodSpec>, string[]]>([
  [token('vault', { runAsUser: 1000 }), ["volume vault cannot belong to the pod's user"]],
  [token('vault', { runAsUser: 1000, fsGroup: 1000 }), []],
  [token('vault', { runAsUser: 0 }), []],
  [token('vault', {}), []],
  [token('kube-api-access-x7k2p', { runAsUser: 1000 }), []],
  [{ hostNetwork: true }, ['and not that of worker']],
])('a pod with %j is told %j', (spec, expected) => {
  const messages = differencesFor(pod(spec), pod(), machine).map(({ message }) => message);
  expect(messages).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test('a mirrored Node has the hostname of its host node', () => {
  expect(differencesFor(pod({ hostNetwork: true }), pod(), { on: 'host' })).toEqual([]);
});

test('a dot in a name is no difference on a host that has kept it', () => {
  const dotted = pod({}, { name: 'web.1' });
  expect(differencesFor(dotted, hostPod(dotted), { on: 'host' })).toEqual([]);
});
