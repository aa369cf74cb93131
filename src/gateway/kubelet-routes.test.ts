import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseKubeletRequest } from './kubelet-routes.js';

test.each([
  ['/containerLogs/shop/web/app?follow=true&tailLines=5', 'log', 'container=app&follow=true&tailLines=5'],
  [
    '/containerLogs/shop/web/app?container=sidecar&constructor=1&insecureSkipTLSVerifyBackend=1',
    'log',
    'container=app',
  ],
  [
    '/exec/shop/web/app?command=ls&command=a%26b?&input=1&output=1&error=1&tty=1',
    'exec',
    'container=app&command=ls&command=a%26b%3F&stdin=1&stdout=1&stderr=1&tty=1',
  ],
  ['/attach/shop/web/app?output=1&command=ls', 'attach', 'container=app&stdout=1'],
  ['/portForward/shop/web?port=80', 'portforward', 'ports=80'],
  ['/portForward/shop/web', 'portforward', ''],
])('%s is %s?%s', (url, subresource, query) => {
  const request = parseKubeletRequest(url);
  expect(request).toMatchObject({ pod: { namespace: 'shop', name: 'web' }, subresource });
  expect(request?.query.toString()).toBe(query);
});

test.each([
  '',
  '/',
  '/pods',
  '/metrics',
  '/stats/summary',
  '/logs/syslog',
  '/configz',
  '/run/shop/web/app',
  '/exec/shop/web',
  '/exec/shop/web/uid/app',
  '/exec/shop/../app',
  '/exec/shop/a%2Fb/app',
  '/exec/shop/web/',
  'x/exec/shop/web/app',
  '/portForward/shop/web/app',
])('%j is not served', (url) => {
  expect(parseKubeletRequest(url)).toBeUndefined();
});

test('no URL yields a name that could address something else, or a parameter that is not listed', () => {
  const odd = ['..', '.', '', '%2f', '%2e%2e', 'a/b', 'A', 'a\n', 'a#b', 'a\\b', 'a?container=b', '__proto__'];
  const segment = fc.oneof(
    { arbitrary: fc.constantFrom('shop', 'web.1'), weight: 4 },
    fc.constantFrom(...odd),
    fc.string(),
  );
  const verb = fc.constantFrom('containerLogs', 'exec', 'attach', 'portForward', 'run', 'constructor');
  const key = fc.constantFrom('container', 'command', 'port', 'follow', 'insecureSkipTLSVerifyBackend', 'toString');
  const query = fc.array(fc.tuple(key, fc.oneof(fc.string(), fc.constant('a%26container=b'))), { maxLength: 3 });
  const targets = fc.sample(fc.tuple(verb, fc.array(segment, { minLength: 2, maxLength: 4 }), query), {
    seed: 1,
    numRuns: 3000,
  });
  const requests = targets.flatMap(
    ([first, names, pairs]) =>
      parseKubeletRequest(`/${first}/${names.join('/')}?${pairs.map((pair) => pair.join('=')).join('&')}`) ?? [],
  );
  expect(requests.length).toBeGreaterThan(100);
  for (const { pod, container, query: passed } of requests) {
    for (const name of [pod.namespace, pod.name, container ?? 'a']) expect(name).toMatch(/^[a-z0-9][-a-z0-9.]*$/);
    expect(passed.getAll('container')).toEqual(container ? [container] : []);
    expect(['container', 'command', 'ports', 'follow']).toEqual(expect.arrayContaining([...passed.keys()]));
  }
});
