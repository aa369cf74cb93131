import { expect, test } from '@jest/globals';
import { matches } from '../../kube/selectors.js';
import { parsePods, parseSelector, restoreVolumesOf, volumesOf } from './volume-flags.js';

test.each([
  ['tier=cache', true],
  [' tier == cache , example.com/app ', true],
  ['tier!=cache', false],
  ['tier in (web, cache),!owner', true],
  ['tier notin (web,cache)', false],
  ['owner=', false],
])('the selector %j matches: %s', (text, expected) => {
  expect(matches(parseSelector(text), { tier: 'cache', 'example.com/app': 'shop' })).toBe(expected);
});

test.each(['', 'a=b,', 'a b', '!a=b', 'a in b', 'a=b c', 'a=$(b)'])('%j is no selector', (text) => {
  expect(() => parseSelector(text)).toThrow('must be a label selector');
});

test('pods are a namespace and any labels', () => {
  expect([parsePods('shop'), parsePods('shop/example.com/app=db,a=b')]).toEqual([
    { namespace: 'shop' },
    { namespace: 'shop', podLabels: { 'example.com/app': 'db', a: 'b' } },
  ]);
  for (const text of ['app=db', 'shop/app!=db', 'shop/app in (a,b)'])
    expect(() => parsePods(text)).toThrow('a namespace');
});

test('flags that cannot take effect are refused', () => {
  expect(() => volumesOf({ before: 'true' })).toThrow('--before and --in together');
  expect(() => volumesOf({ after: 'true' })).toThrow('--before and --in together');
  expect(() => volumesOf({ objectsOnly: true, allowStop: true })).toThrow('copies no volume');
  expect(() => restoreVolumesOf({ objectsOnly: true, only: ['a/b'] })).toThrow('fills no volume');
  expect([volumesOf({ snapshots: true }), restoreVolumesOf({})]).toEqual([undefined, undefined]);
});
