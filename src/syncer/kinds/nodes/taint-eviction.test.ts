import { expect, test } from '@jest/globals';
import { MACHINE_LABEL } from '../../../api/labels.js';
import type { Toleration } from '../../../kube/resources.js';
import { evictingTaints, toleratedSeconds } from './taint-eviction.js';
import { mirrorNode } from './translate.js';

const taint = (key: string, effect = 'NoExecute') => ({ key, value: '5', effect });
const of = (key: string, tolerationSeconds?: number): Toleration => ({ key, operator: 'Exists', tolerationSeconds });

test.each<[string, Toleration[], number]>([
  ['none', [], 0],
  ['only one of them', [of('a')], 0],
  ['everything', [of('')], Number.POSITIVE_INFINITY],
  ['each for a time', [of('a', 30), of('b', 5)], 5],
  ['one for ever', [of('a'), of('b', 5)], 5],
  ['a taint twice', [of('a', 30), of('a', 1), of('b')], 30],
  ['another value', [of('a'), { key: 'b', value: '6' }], 0],
  ['the same value', [of('a'), { key: 'b', value: '5', tolerationSeconds: 9 }], 9],
  ['a greater value', [of('a'), { key: 'b', operator: 'Gt', value: '4', tolerationSeconds: 9 }], 9],
  ['another effect', [{ ...of(''), effect: 'NoSchedule' }], 0],
])('of two taints, a pod tolerates %s', (_what, tolerations, seconds) => {
  expect(toleratedSeconds([taint('a'), taint('b')], tolerations)).toBe(seconds);
});

test("only the tenant's own taints evict, and only from our Nodes", () => {
  const taints = [taint('a'), taint('b', 'NoSchedule')];
  expect(evictingTaints({ metadata: { name: 'n', labels: { [MACHINE_LABEL]: 'true' } }, spec: { taints } })).toEqual([
    taint('a'),
  ]);
  expect(evictingTaints({ metadata: { name: 'n' }, spec: { taints } })).toEqual([]);
  const mirror = mirrorNode({ metadata: { name: 'n' }, spec: { taints } }, false);
  expect(evictingTaints({ ...mirror, spec: { taints: [...taints, taint('c')] } })).toEqual([taint('c')]);
});
