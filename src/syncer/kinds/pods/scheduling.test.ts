import { expect, test } from '@jest/globals';
import type { NodeMode } from '../../../api/nested-cluster.js';
import type { Pod, PodSpec } from '../../../kube/resources.js';
import { pod, settings } from '../../syncer.fixture.js';
import { type SchedulingDecision, decideScheduling } from './scheduling.js';

function daemon(node: string, spec: Partial<PodSpec> = {}) {
  const nodeSelectorTerms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] }];
  return pod(
    { ...spec, affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } },
    { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'd', uid: 'd', controller: true }] },
  );
}

test.each<[NodeMode, string, Pod, SchedulingDecision]>([
  ['Used', 'a plain pod', pod(), { on: 'host' }],
  ['All', 'a plain pod', pod(), { on: 'host' }],
  ['Machines', 'a plain pod', pod(), { on: 'hold' }],
  ['Used', "another scheduler's pod", pod({ schedulerName: 'mine' }), { on: 'hold' }],
  ['Used', 'a pod on a Machine', pod({ nodeName: 'worker' }), { on: 'machine', node: 'worker', placement: {} }],
  ['Machines', 'a pod on a mirror', pod({ nodeName: 'mirror' }), { on: 'host', node: 'mirror' }],
  ['Used', 'a pod on an unknown Node', pod({ nodeName: 'constructor' }), { on: 'hold' }],
  ['Machines', "a mirror's daemon", daemon('mirror'), { on: 'host' }],
  ['Machines', "a Machine's daemon", daemon('worker'), { on: 'hold' }],
  ['Used', "a Machine's daemon", daemon('worker'), { on: 'bind', node: 'worker' }],
  ['Used', 'a gated daemon', daemon('worker', { schedulingGates: [{ name: 'a' }] }), { on: 'hold' }],
  ['Used', "an unknown Node's daemon", daemon('other'), { on: 'hold' }],
])('in mode %s, %s', (nodeMode, _what, given, expected) => {
  expect(
    decideScheduling(given, settings({ nodeMode, machines: { worker: {} } }), (node) => node === 'mirror'),
  ).toEqual(expected);
});
