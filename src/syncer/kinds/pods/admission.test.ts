import { expect, test } from '@jest/globals';
import { MACHINE_LABEL } from '../../../api/labels.js';
import type { Container, Node, PodSpec } from '../../../kube/resources.js';
import { pod } from '../../syncer.fixture.js';
import { rejectionOf } from './admission.js';

const NODE: Node = {
  metadata: { name: 'a', labels: { [MACHINE_LABEL]: 'true', disk: 'ssd' } },
  spec: { taints: [{ key: 'team', effect: 'NoSchedule' }] },
  status: { allocatable: { cpu: '300m', memory: '1Gi', pods: '2', 'example.com/dongle': '1' } },
};
const having = (more: Partial<Container>) => ({ containers: [{ name: 'a', ...more }] });
const asking = (requests: Record<string, string>) => having({ resources: { requests } });
const listening = (port: object) => having({ ports: [{ containerPort: 1, hostPort: 80, ...port }] });
const OTHER = pod(
  having({ ...asking({ cpu: '0.1' }).containers[0], ...listening({ hostIP: '10.0.0.1' }).containers[0] }),
);

test.each<[string, Partial<PodSpec>, string | undefined]>([
  ['all the CPU that is left', asking({ cpu: '0.2' }), undefined],
  ['more', asking({ cpu: '201m' }), 'OutOfcpu'],
  ['too much memory', asking({ memory: '2Gi' }), 'OutOfmemory'],
  ['too many dongles', asking({ 'example.com/dongle': '2' }), 'OutOfexample.com/dongle'],
  ['a resource that the Node does not know', asking({ 'example.com/gpu': '1' }), undefined],
  ["the Node's label", { nodeSelector: { disk: 'ssd' } }, undefined],
  ['another label', { nodeSelector: { disk: 'tape' } }, 'NodeAffinity'],
  ['Windows', { os: { name: 'windows' } }, 'PodOSNotSupported'],
  ['a port that is taken', listening({}), 'NodePorts'],
  ['that port at another address', listening({ hostIP: '127.0.0.1' }), undefined],
  ['that port for UDP', listening({ protocol: 'UDP' }), undefined],
])('a pod that asks for %s', (_what, spec, reason) => {
  expect(rejectionOf(pod(spec), NODE, [OTHER])?.reason).toBe(reason);
});

test('a full Node and a NoExecute taint reject any pod', () => {
  expect(rejectionOf(pod(), NODE, [OTHER, OTHER])?.reason).toBe('OutOfpods');
  const tainted = { ...NODE, spec: { taints: [{ key: 'team', effect: 'NoExecute' }] } };
  expect(rejectionOf(pod(), tainted, [])?.reason).toBe('TaintToleration');
  expect(rejectionOf(pod({ tolerations: [{ key: 'team', tolerationSeconds: 1 }] }), tainted, [])).toBeUndefined();
});
