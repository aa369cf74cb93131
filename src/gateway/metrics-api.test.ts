import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseMetricsRequest } from './metrics-api.js';

const ROOT = '/apis/metrics.k8s.io/v1beta1';

test.each([
  ['', {}],
  ['/pods?labelSelector=a%3Db', { resource: 'pods', labelSelector: 'a=b' }],
  ['/namespaces/shop/pods/web', { resource: 'pods', namespace: 'shop', name: 'web' }],
  ['/nodes/a.b', { resource: 'nodes', name: 'a.b' }],
  ['/pods/web', undefined],
  ['/namespaces/shop/nodes', undefined],
  ['/namespaces/../pods', undefined],
  ['/nodes/a/proxy', undefined],
  ['x/pods', undefined],
])('%j', (path, request) => {
  expect(parseMetricsRequest(ROOT + path)).toEqual(request);
});

test('no path yields a name that could address something else', () => {
  const piece = fc.constantFrom(
    '/namespaces/',
    '/pods',
    '/nodes',
    '/',
    'shop',
    '..',
    '.',
    '%2f',
    '?',
    '#',
    ',a=b',
    '\n',
    '\\',
  );
  let parsed = 0;
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const { namespace = 'a', name = 'a', resource } = parseMetricsRequest(ROOT + pieces.join('')) ?? {};
      if (resource) parsed++;
      expect(`${namespace} ${name}`).toMatch(/^[a-z0-9][-a-z0-9.]* [a-z0-9][-a-z0-9.]*$/);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(parsed).toBeGreaterThan(100);
});
