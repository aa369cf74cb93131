import { expect, test } from '@jest/globals';
import { DEFAULT_CAPACITY } from '../../api/nested-machine.js';
import { amountsOf } from '../../kube/requests.js';
import type { Node } from '../../kube/resources.js';
import { hostNodesFor } from '../../protocol/machine-health.js';
import { capacityOf, resized } from './capacity.js';

const node = (name: string, cpu: string, memory = '64Gi'): Node => ({
  metadata: { name, labels: { pool: name } },
  status: { allocatable: { cpu, memory, 'ephemeral-storage': '1Ti' } },
});

test('each amount replaces its own default, as text, even if no host node has as much', () => {
  const capacity = { cpu: 8, 'example.com/gpu': '1' };
  expect(capacityOf({ capacity }, [node('a', '2')])).toEqual({ ...DEFAULT_CAPACITY, ...capacity, cpu: '8' });
});

test.each<[string, Node[], object]>([
  ['a large host node', [node('a', '2'), node('b', '16')], {}],
  ['no host node', [], {}],
  ['small host nodes', [node('a', '1', '4Gi'), node('b', '2', '4Gi')], { cpu: '1500m', memory: '3072Mi' }],
  ['host nodes of different shapes', [node('a', '16', '4Gi'), node('b', '2')], { cpu: '1500m' }],
])('the defaults, with %s', (_what, hostNodes, expected) => {
  expect(capacityOf(undefined, hostNodes)).toEqual({ ...DEFAULT_CAPACITY, ...expected });
});

test.each([
  ['100m', '1500m'],
  ['950m', '1050m'],
  ['2', '500m'],
])("where the host's own pods take %s of 2 CPUs, a Machine offers %s", (cpu, expected) => {
  expect(capacityOf(undefined, [node('a', '2')], new Map([['a', amountsOf({ cpu })]])).cpu).toBe(expected);
});

test('only the host nodes that its pods can reach count', () => {
  const tainted = (name: string, key: string) => ({
    ...node(name, '2'),
    spec: { taints: [{ key, effect: 'NoSchedule' }] },
  });
  const all = [
    tainted('a', 'reserved'),
    tainted('b', 'ours'),
    tainted('c', 'node.kubernetes.io/not-ready'),
    node('d', '2'),
  ];
  const allowed = { matchExpressions: [{ key: 'pool', operator: 'NotIn', values: ['d'] }] };
  expect(hostNodesFor({ tolerations: [{ key: 'ours', operator: 'Exists' }] }, allowed, all)).toEqual([all[1], all[2]]);
  expect(hostNodesFor({ nodeSelector: { pool: 'd' } }, undefined, all)).toEqual([all[3]]);
});

test("a resize drops what left the spec, and keeps a user's resources", () => {
  const given = { cpu: '1', 'example.com/gpu': '1' };
  expect(resized({ ...given, 'example.com/dongle': '2' }, given, { cpu: '2' })).toEqual({
    cpu: '2',
    'example.com/dongle': '2',
  });
});
