import { expect, test } from '@jest/globals';
import { buildNode, type NodeInputs } from './node.js';

const node = (inputs: Partial<NodeInputs> = {}) =>
  buildNode({
    name: 'worker',
    providerId: 'nested://team/demo/worker',
    version: '1.34.3',
    architecture: 'arm64',
    machine: undefined,
    bootstrap: undefined,
    now: new Date(0),
    ...inputs,
  });

test('a Node has what Cluster API needs to call its Machine healthy and up to date', () => {
  const { spec, status } = node();
  expect(spec?.providerID).toBe('nested://team/demo/worker');
  expect(status?.nodeInfo?.kubeletVersion).toBe('v1.34.3');
  expect(Object.fromEntries(status?.conditions?.map(({ type, status }) => [type, status]) ?? [])).toEqual({
    Ready: 'True',
    MemoryPressure: 'False',
    DiskPressure: 'False',
    PIDPressure: 'False',
  });
});

test('each amount replaces its own default, as text', () => {
  const { status } = node({ machine: { capacity: { cpu: 2, 'example.com/gpu': '1' } } });
  const expected = { cpu: '2', memory: '16Gi', 'ephemeral-storage': '100Gi', pods: '110', 'example.com/gpu': '1' };
  expect([status?.capacity, status?.allocatable]).toEqual([expected, expected]);
});

test('it registers with its taints, but without labels that NodeRestriction would refuse', () => {
  const nodeTaints = [{ key: 'team', effect: 'NoSchedule' as const }];
  const { metadata, spec } = node({ bootstrap: { nodeTaints, nodeLabels: { 'node-role.kubernetes.io/worker': '' } } });
  expect(spec?.taints).toEqual(nodeTaints);
  expect(metadata.labels).toEqual({
    'kubernetes.io/hostname': 'worker',
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'arm64',
    'nested.cluster.x-k8s.io/machine': 'true',
  });
});
