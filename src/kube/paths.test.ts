import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fieldSelector, labelSelector, resourcePath } from './paths.js';
import { DEPLOYMENTS, PODS } from './resources.js';

test('paths of core and grouped kinds', () => {
  expect(resourcePath(PODS, {}, { limit: 0, continue: undefined })).toBe('/api/v1/pods?limit=0');
  expect(resourcePath(DEPLOYMENTS, { namespace: 'n', name: 'a', subresource: 'scale' })).toBe(
    '/apis/apps/v1/namespaces/n/deployments/a/scale',
  );
});

test.each(['', '.', '..', 'a/exec'])('"%s" is neither a name nor a namespace', (text) => {
  expect(() => resourcePath(PODS, { name: text })).toThrow('not the name');
  expect(() => resourcePath(PODS, { namespace: text })).toThrow('not the name');
});

test('any other name and any query value survive a URL parser', () => {
  const names = fc.string({ minLength: 1 }).filter((name) => !/^\.\.?$|\//.test(name));
  const property = fc.property(names, fc.string(), (name, value) => {
    const url = new URL(resourcePath(PODS, { name }, { value }), 'https://127.0.0.1');
    expect(decodeURIComponent(url.pathname)).toBe(`/api/v1/pods/${name}`);
    expect([...url.searchParams]).toEqual([['value', value]]);
  });
  fc.assert(property, { seed: 1 });
});

test('text cannot add terms to a selector', () => {
  expect(labelSelector({ 'a.b/c': 'd', e: '' })).toBe('a.b/c=d,e=');
  expect(() => labelSelector({ a: 'b,c=d' })).toThrow('not a label value');
  expect(() => labelSelector({ 'a!': 'b' })).toThrow('not a label key');
  expect(fieldSelector({ a: 'b,c=\\' })).toBe('a=b\\,c\\=\\\\');
});
