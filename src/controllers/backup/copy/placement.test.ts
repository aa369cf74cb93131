import { expect, test } from '@jest/globals';
import { matchesTerm, selectsNode } from '../../../kube/node-affinity.js';
import type { Node } from '../../../kube/resources.js';
import { repels } from '../../../kube/taints.js';
import type { Placement } from './copy-job.js';
import { forNewVolume, nearVolume, type NodeRights, type NodeSelector } from './placement.js';

const node = (name: string, pool = 'ours', taint?: string, ready = 'True'): Node => ({
  metadata: { name, labels: { name, pool } },
  spec: { taints: taint ? [{ key: taint, effect: 'NoSchedule' }] : [] },
  status: { conditions: [{ type: 'Ready', status: ready }] },
});
const LOST = 'node.kubernetes.io/unreachable';
const nodes = [
  node('a'),
  node('b'),
  node('gpu', 'ours', 'gpu'),
  node('reserved', 'ours', 'reserved'),
  node('far', 'theirs'),
  node('lost', 'ours', LOST, 'Unknown'),
];
const rights: NodeRights = { nodes, selector: { matchLabels: { pool: 'ours' } }, allowedTaints: ['gpu'] };
const on = (...values: string[]): NodeSelector => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key: 'name', operator: 'In', values }] }],
});

/** The nodes that a scheduler would choose from. */
function best(placement: Placement): string[] {
  const allowed = nodes.filter(
    (one) => selectsNode(placement, one.metadata) && !repels(one.spec?.taints, placement.tolerations),
  );
  const wishes = placement.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const preferred = allowed.filter(({ metadata }) =>
    wishes.some(({ preference }) => matchesTerm(preference, metadata)),
  );
  return (preferred.length > 0 ? preferred : allowed).map(({ metadata }) => metadata.name);
}

test.each([
  ['goes back to its node', on('b'), [], ['b']],
  ['leaves a node that is lost', on('lost'), [], ['a', 'b', 'gpu']],
  ['leaves a node that the tenant may not use', on('far'), [], ['a', 'b', 'gpu']],
  ['follows one that shared its node', on('old-1'), [{ before: on('old-1'), now: on('b') }], ['b']],
  ['avoids one that did not', on('old-2'), [{ before: on('old-1'), now: on('b') }], ['a', 'gpu']],
])('a restored volume %s', (_, before, placed, expected) => {
  expect(best(forNewVolume(rights, before, placed, true))).toEqual(expected);
});

test("an idle volume is read on its only node whatever that node's taints, but not for ever on one that is lost", () => {
  expect(nearVolume(rights, on('reserved'))).toEqual({
    nodeName: 'reserved',
    tolerations: [{ key: 'reserved', operator: 'Exists' }],
  });
  expect(nearVolume(rights, on('lost')).tolerations).toEqual([]);
  expect(best(nearVolume(rights, undefined))).toEqual(['a', 'b', 'gpu']);
});
