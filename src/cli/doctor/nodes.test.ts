import { expect, test } from '@jest/globals';
import type { Node } from '../../kube/resources.js';
import { mirrorNode } from '../../syncer/kinds/nodes/translate.js';
import { nodeChecks, type NodeObservation } from './nodes.js';

const status = {
  conditions: [{ type: 'Ready', status: 'True' }],
  nodeInfo: { kubeletVersion: 'v1.34.3' },
} as Node['status'];
const host: Node = { metadata: { name: 'a', labels: { zone: 'x' } }, status };
const mirror: Node = { ...mirrorNode(host, false), status };
const healthy: NodeObservation = {
  infrastructure: { metadata: { name: 'demo' }, status: { nodeMode: 'All' } },
  hostNodes: [host],
  tenantNodes: [mirror],
  leases: [{ metadata: { name: 'a' }, spec: { renewTime: '2030-01-01T00:00:00Z' } }],
  now: new Date('2030-01-01T00:00:30Z'),
};

test('a mirror that agrees with the host passes, with a cordon of its own too', () => {
  const cordoned = {
    ...mirror,
    spec: { unschedulable: true, taints: [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }] },
  };
  for (const node of [mirror, cordoned]) {
    expect(nodeChecks({ ...healthy, tenantNodes: [node] })).toMatchObject([
      { status: 'ok', detail: '1 Node in mode All' },
    ]);
  }
});

test.each<[Partial<NodeObservation>, string]>([
  [{ tenantNodes: [] }, 'not in the tenant'],
  [{ hostNodes: [{ ...host, metadata: { name: 'a', labels: { zone: 'y' } } }] }, "lacks the host's labels zone=y"],
  [{ tenantNodes: [{ ...mirror, status: {} }] }, "lacks the host node's status"],
  [
    { tenantNodes: [{ ...mirror, spec: { taints: [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }] } }] },
    'has the taint node.kubernetes.io/not-ready',
  ],
  [{ now: new Date('2030-01-01T00:05:00Z') }, 'no heartbeat since'],
  [
    { infrastructure: { metadata: { name: 'demo' }, spec: { nodes: { selector: { matchLabels: { zone: 'y' } } } } } },
    'matches no host node',
  ],
])('fault %#', (change, detail) => {
  expect(nodeChecks({ ...healthy, ...change })).toMatchObject([
    { status: 'failed', detail: expect.stringContaining(detail) },
  ]);
});
