import { expect, test } from '@jest/globals';
import type { MachineState } from '../../../protocol/machine-health.js';
import type { Node, Pod } from '../../../kube/resources.js';
import { conditionsFor, isStuck, shownState, taintsFor } from './health.js';

const own = { key: 'team', effect: 'NoSchedule' };
const ready: Node = {
  metadata: { name: 'a' },
  spec: { taints: [own] },
  status: { conditions: [{ type: 'Ready', status: 'True' }] },
};
const NOON = new Date('2030-01-01T12:00:00Z');
const inState = (node: Node, state: MachineState, now = NOON): Node => ({
  ...node,
  spec: { taints: taintsFor(node, state) },
  status: { conditions: conditionsFor(node, { state, message: 'why' }, now) },
});

test.each<[MachineState, string, string, MachineState]>([
  ['NotReady', 'False', 'node.kubernetes.io/not-ready:NoSchedule', 'Unreachable'],
  ['Unreachable', 'Unknown', 'node.kubernetes.io/unreachable:NoSchedule', 'Unreachable'],
  ['Removed', 'Unknown', 'nested.cluster.x-k8s.io/no-host-node:PreferNoSchedule', 'Unreachable'],
  ['ScaledToZero', 'True', 'nested.cluster.x-k8s.io/no-host-node:PreferNoSchedule', 'ScaledToZero'],
])("a Node that is %s shows %s and %s, settles, and keeps its user's taints", (state, status, taint, remembered) => {
  const node = inState(ready, state);
  expect(node.status?.conditions?.[0]?.status).toBe(status);
  expect(node.spec?.taints?.map(({ key, effect }) => `${key}:${effect}`)).toEqual(['team:NoSchedule', taint]);
  expect(shownState(node)).toBe(remembered);
  expect(inState(node, state, new Date(0))).toEqual(node);
  expect(inState(node, 'Ready')).toMatchObject(ready);
});

const ownedBy = (kind: string) => [{ apiVersion: 'apps/v1', kind, name: 'a', uid: 'a', controller: true }];
const waiting = { status: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] } };

test.each<[string, Partial<Pod['metadata']>, Partial<Pod>, boolean]>([
  ['that the host cannot place', {}, waiting, true],
  ['that the host has placed', {}, { spec: { nodeName: 'b', containers: [] } }, false],
  ['that nothing would replace', { ownerReferences: [] }, waiting, false],
  ['of a DaemonSet', { ownerReferences: ownedBy('DaemonSet') }, waiting, false],
  ['that came in spite of the taint', { creationTimestamp: '2030-01-01T12:00:10Z' }, waiting, false],
])('a pod %s', (_what, metadata, onHost, expected) => {
  const made = { name: 'a', creationTimestamp: '2030-01-01T11:00:00Z', ownerReferences: ownedBy('ReplicaSet') };
  const pod = { metadata: { ...made, ...metadata } };
  expect(isStuck(inState(ready, 'Unreachable'), pod, { metadata: { name: 'a' }, ...onHost })).toBe(expected);
});
