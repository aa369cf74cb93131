import { expect, test } from '@jest/globals';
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
])('%s is %s?%s', (target, subresource, query) => {
  const request = parseKubeletRequest(target);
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
])('%j is not served', (target) => {
  expect(parseKubeletRequest(target)).toBeUndefined();
});
