import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { covers } from './covers.js';

test.each<[string, unknown, unknown, boolean]>([
  ['a default', { a: 1, b: 2 }, { a: 1 }, true],
  ['an added item', [{ name: 'x' }, { name: 'a', b: 1 }], [{ name: 'a' }], true],
  ['dropped empty values', {}, { a: '', b: [], c: {}, d: false, e: undefined }, true],
  [
    'a respelled quantity',
    { limits: { cpu: '500m', memory: '1Gi' } },
    { limits: { cpu: 0.5, memory: '1024Mi' } },
    true,
  ],
  ['another quantity', { limits: { cpu: '1' } }, { limits: { cpu: '2' } }, false],
  ['text that only looks like a quantity', { value: '1000m' }, { value: '1' }, false],
  ['a missing field', {}, { a: { b: 1 } }, false],
  ['a missing item', ['a'], ['a', 'b'], false],
  ['a value where zero is desired', { replicas: 1 }, { replicas: 0 }, false],
])('%s', (_, live, desired, expected) => {
  expect(covers(live, desired)).toBe(expected);
});

test('any value covers itself', () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(covers(structuredClone(value), value)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
