import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { canonicalJson, digest, sameJson } from './digest.js';

test('the digest never changes, because stored names depend on it', () => {
  const value = { b: { e: undefined, c: 'd' }, a: [1, 'é', null], B: true, 10: 0, 9: 0 };
  expect(canonicalJson(value)).toBe('{"9":0,"10":0,"B":true,"a":[1,"é",null],"b":{"c":"d"}}');
  expect(digest(value)).toBe('3d769bc14cb5bbe6');
  expect(digest(value, 6)).toBe('3d769b');
});

test('the order of keys does not matter', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
    expect(digest([Object.fromEntries(Object.entries(value).reverse())])).toBe(digest([value]));
  });
  fc.assert(property, { seed: 1 });
});

test('the order of items and the types of values do', () => {
  expect(sameJson([1, 2], [2, 1])).toBe(false);
  expect(sameJson({ a: 1 }, { a: '1' })).toBe(false);
});
