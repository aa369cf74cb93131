import { expect, test } from '@jest/globals';
import { validator } from '../validate/validate.js';
import { poolManifests, variableValue } from './manifests.js';

const name = { namespace: 'team', name: 'ci' };

test.each([
  ['3', 3],
  ['false', false],
  ['{afterIdleSeconds: 600}', { afterIdleSeconds: 600 }],
  ['"3"', '3'],
  ...['4Gi', '1.30', '007', 'yes', 'null', 'a: b', 'a\n---\nb', '*x', '# x', ''].map((text) => [text, text]),
] as [string, unknown][])('the value %j is %j', (text, value) => {
  expect(variableValue('any', text)).toEqual(value);
});

test('a value that is cut short names its variable', () => {
  expect(() => variableValue('sleep', '{a: 1')).toThrow('--set sleep begins as a list, a map or quoted text');
});

test('a pool of our class comes with that class, and all of it is valid', () => {
  const { pool, clusterClass } = poolManifests(name, {
    size: 2,
    workers: 1,
    ttl: 60,
    label: { a: 'b' },
    set: { etcdMembers: '3' },
  });
  expect(clusterClass.at(-1)).toMatchObject({ kind: 'ClusterClass', metadata: { namespace: 'team', name: 'nested' } });
  const text = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...clusterClass, pool] });
  expect(validator()(text)).toMatchObject({ diagnostics: [], checked: clusterClass.length });
  expect(poolManifests(name, { size: 2, class: 'own' }).clusterClass).toEqual([]);
});

test.each([
  [{ size: 1, asleep: 2 }, 'cannot be more than --size'],
  [{ size: 1, kubernetesVersion: '1.34' }, 'patch number'],
])('%j is refused', (flags, advice) => {
  expect(() => poolManifests(name, flags)).toThrow(advice);
});
