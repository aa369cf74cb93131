import { expect, test } from '@jest/globals';
import { parseNodeRequest, proxiedNode } from './paths.js';

test.each([
  ['GET', '/runningpods/', { path: '/runningpods', onlyCpuAndMemory: false }],
  ['GET', '/stats/summary?only_cpu_and_memory=true', { path: '/stats/summary', onlyCpuAndMemory: true }],
  ['POST', '/pods', undefined],
  ['GET', '/metrics/../logs', undefined],
  ['GET', '/debug/pprof', undefined],
])('%s %s', (method, url, request) => {
  expect(parseNodeRequest(method, url)).toEqual(request);
});

test.each([
  ['/api/v1/nodes/a.b/proxy/metrics', 'a.b'],
  ['/api/v1/nodes/a:10250/proxy/pods', 'a'],
  ['/api/v1/nodes/https:a:/proxy/pods', 'a'],
  ['/api/v1/nodes/../proxy/pods', undefined],
  ['/api/v1/namespaces/a/pods/b/proxy/api/v1/nodes/c/proxy/pods', undefined],
  [undefined, undefined],
])('%s is for Node %s', (uri, node) => {
  expect(proxiedNode(uri)).toBe(node);
});
