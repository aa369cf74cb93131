import { expect, test } from '@jest/globals';
import { allowsScraping, includesServiceAccount } from './scrapers.js';

test.each([
  ['', 'nodes/metrics', 'get', true],
  ['', '*/stats', '*', true],
  ['*', '*', '*', true],
  ['', 'nodes', 'get', false],
  ['', 'nodes/proxy', 'get', false],
  ['', 'nodes/metrics', 'list', false],
  ['metrics.k8s.io', '*', 'get', false],
])('group %j, resource %s and verb %s: %s', (group, resource, verb, wanted) => {
  expect(allowsScraping([{ apiGroups: [group], resources: [resource], verbs: [verb] }])).toBe(wanted);
});

test.each([
  ['ServiceAccount', 'prometheus', true],
  ['Group', 'system:serviceaccounts:monitoring', true],
  ['User', 'system:serviceaccount:a:b', true],
  ['Group', 'system:authenticated', true],
  ['User', 'ada', false],
])('%s %s may be a pod: %s', (kind, name, wanted) => {
  expect(includesServiceAccount([{ kind, name }])).toBe(wanted);
});
