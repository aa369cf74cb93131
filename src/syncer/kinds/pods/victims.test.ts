import { expect, test } from '@jest/globals';
import type { Pod } from '../../../kube/resources.js';
import { pod } from '../../syncer.fixture.js';
import { choosePreemption } from './victims.js';

/** Each node has room for two pods. A pod is named by its priority, and by `!` if a budget protects it. */
function preempted(waiting: Pod, nodes: string[][]): string[] | undefined {
  const candidates = nodes.map((names, index) => ({
    node: `node-${index}`,
    pods: names.map((name) => pod({ priority: Number.parseInt(name, 10) }, { name })),
    fits: (remaining: readonly Pod[]) => remaining.length < 2,
  }));
  const choice = choosePreemption(waiting, candidates, ({ metadata }) => metadata.name.endsWith('!'));
  return choice && [choice.node, ...choice.victims.map(({ metadata }) => metadata.name)];
}

test.each<[string, string[][], string[] | undefined]>([
  ['the lowest of a node, and no more than it needs', [['2', '1']], ['node-0', '1']],
  ['no pod of its own priority', [['5', '6']], undefined],
  ['no pod in vain', [['1', '5', '6']], undefined],
  [
    'the node with the lowest victim',
    [
      ['3', '9'],
      ['2', '9'],
    ],
    ['node-1', '2'],
  ],
  [
    'the node with the fewest victims',
    [
      ['1', '1', '9'],
      ['1', '9'],
    ],
    ['node-1', '1'],
  ],
  ['a pod that no budget protects', [['1!', '2']], ['node-0', '2']],
  [
    'a node where no budget is broken',
    [
      ['1!', '9'],
      ['4', '9'],
    ],
    ['node-1', '4'],
  ],
  ['a protected pod if it must', [['1!', '9']], ['node-0', '1!']],
])('a pod of priority 5 takes %s', (_what, nodes, expected) => {
  expect(preempted(pod({ priority: 5 }), nodes)).toEqual(expected);
});

test('a pod that never preempts takes none', () => {
  expect(preempted(pod({ priority: 5, preemptionPolicy: 'Never' }), [['1', '1']])).toBeUndefined();
});
