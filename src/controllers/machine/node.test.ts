import { expect, test } from '@jest/globals';
import { REGION_LABEL } from '../../api/labels.js';
import { buildNode, type NodeInputs, regionOf } from './node.js';

const node = (inputs: Partial<NodeInputs> = {}) =>
  buildNode({
    name: 'worker',
    providerId: 'nested://team/demo/worker',
    version: '1.34.3',
    architecture: 'arm64',
    capacity: { cpu: '2' },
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

test('it has a region only if all of its host nodes are in one', () => {
  const inRegion = (region: string) => ({ metadata: { name: 'a', labels: { [REGION_LABEL]: region } } });
  expect(node({ region: regionOf([inRegion('x'), inRegion('x')]) }).metadata.labels?.[REGION_LABEL]).toBe('x');
  expect([regionOf([inRegion('x'), inRegion('y')]), regionOf([])]).toEqual([undefined, undefined]);
});

test('it registers with its taints, but without labels that NodeRestriction would refuse', () => {
  const nodeTaints = [{ key: 'team', effect: 'NoSchedule' as const }];
  const { metadata, spec } = node({ bootstrap: { nodeTaints, nodeLabels: { 'node-role.kubernetes.io/worker': '' } } });
  expect(spec?.taints).toEqual(nodeTaints);
  expect(metadata.labels).toEqual({
    'kubernetes.io/hostname': 'worker',
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'arm64',
    'beta.kubernetes.io/os': 'linux',
    'beta.kubernetes.io/arch': 'arm64',
    'nested.cluster.x-k8s.io/machine': 'true',
  });
});
