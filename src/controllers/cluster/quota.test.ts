import { expect, test } from '@jest/globals';
import { containerDefaults } from './quota.js';

test('a quota that counts no resources needs no defaults', () => {
  expect(containerDefaults({ pods: 5 }, undefined)).toBeUndefined();
});

test.each([
  [{ 'requests.cpu': 1 }, {}, { cpu: '10m' }, {}],
  [{ 'limits.memory': '1Gi' }, {}, { memory: '32Mi' }, { memory: '512Mi' }],
  [{ 'limits.memory': '4Gi' }, { defaultRequests: { memory: '1Gi' } }, { memory: '1Gi' }, { memory: '1Gi' }],
  [{ cpu: 1 }, { defaultLimits: { cpu: '5m' } }, { cpu: '5m' }, { cpu: '5m' }],
])('%j with %j gives defaults that are valid together', (hard, asked, defaultRequest, limits) => {
  expect(containerDefaults(hard, asked)?.limits).toEqual([{ type: 'Container', defaultRequest, default: limits }]);
});
