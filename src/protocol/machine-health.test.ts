import { expect, test } from '@jest/globals';
import type { Node } from '../kube/resources.js';
import { ZONE_LABEL } from '../api/labels.js';
import { machineHealth, type MachineState } from './machine-health.js';

const node = (status: string, labels: Record<string, string> = {}, taint?: string): Node => ({
  metadata: { name: 'a', labels: { pool: 'a', [ZONE_LABEL]: 'a', ...labels } },
  spec: { taints: taint ? [{ key: taint, effect: 'NoSchedule' }] : [] },
  status: { conditions: [{ type: 'Ready', status }] },
});
const otherPool = node('True', { pool: 'b' });
const otherZone = node('True', { [ZONE_LABEL]: 'b' });

test.each<[string, MachineState | undefined, MachineState, Node[]]>([
  ['one of two host nodes is lost', 'Ready', 'Ready', [node('Unknown'), node('True')]],
  ['all are silent', 'Ready', 'Unreachable', [node('Unknown'), otherPool, otherZone]],
  ['all are silent', undefined, 'Unreachable', [node('Unknown')]],
  ['all say that they are not ready', 'Ready', 'NotReady', [node('False')]],
  ['the Ready one is not for this tenant', 'Ready', 'NotReady', [node('False'), node('True', { reserved: '' })]],
  ['one is back', 'Unreachable', 'Ready', [node('True')]],
  ['its pool is deleted', 'Ready', 'Removed', [otherPool]],
  ['its lost pool is deleted', 'Unreachable', 'Removed', [otherPool]],
  ['its zone is gone', undefined, 'Unreachable', [otherZone]],
  ['its pool is empty', undefined, 'ScaledToZero', [otherPool]],
  ['its last is scaled down', 'Ready', 'ScaledToZero', [node('True', {}, 'ToBeDeletedByClusterAutoscaler')]],
  ['its zone has been scaled down', 'ScaledToZero', 'ScaledToZero', [otherZone]],
  ['its first is joining', 'ScaledToZero', 'ScaledToZero', [node('False')]],
])('when %s, a Machine goes from %s to %s', (_what, before, after, hostNodes) => {
  const allowed = { matchExpressions: [{ key: 'reserved', operator: 'DoesNotExist' }] };
  expect(machineHealth({ pool: 'a', [ZONE_LABEL]: 'a' }, allowed, hostNodes, before).state).toBe(after);
});
