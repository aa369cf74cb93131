import { expect, test } from '@jest/globals';
import { proxyFor } from './proxy.js';

const PROXY = 'http://proxy.test:3128';

test.each([
  ['https://api.example.test', '', true],
  ['https://api.example.test', 'example.test', false],
  ['https://api.example.test', 'a.test, .EXAMPLE.test', false],
  ['https://api.example.test', '*.example.test', false],
  ['https://api.example.test', 'ample.test', true],
  ['https://example.test', '.example.test', true],
  ['https://api.example.test', '*', false],
  ['https://api.example.test:6443', 'api.example.test:6443', false],
  ['https://api.example.test:6443', 'api.example.test:443', true],
  ['https://192.0.2.7:6443', '192.0.2.0/24', false],
  ['https://192.0.2.7:6443', '192.0.3.0/24,2.7,192.0.2.0/99', true],
  ['https://[2001:db8::7]:6443', '2001:db8::/32', false],
  ['https://[2001:db8::7]:6443', '2001:db8::7', false],
  ['https://127.0.0.1:6443', '', false],
  ['https://localhost:6443', '', false],
  ['https://[::1]:6443', '', false],
  ['http://api.example.test', '', false],
])('%s with NO_PROXY=%j goes through HTTPS_PROXY: %s', (server, NO_PROXY, proxied) => {
  expect(proxyFor(server, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(proxied ? PROXY : undefined);
});

test('a proxy may be given in lower case, and with no scheme', () => {
  expect(proxyFor('https://api.example.test', { https_proxy: 'proxy.test:3128' })).toBe(PROXY);
});
