import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, expect, jest, test } from '@jest/globals';
import { loadEndpoint } from './endpoint.js';

const folder = mkdtempSync(join(tmpdir(), 'endpoint-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => void jest.restoreAllMocks());

function file(name: string, cluster: object, user: object = {}): string {
  const config = {
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'u', user }],
    contexts: [{ name, context: { cluster: 'c', user: 'u' } }],
    'current-context': name,
  };
  writeFileSync(join(folder, name), JSON.stringify(config));
  return join(folder, name);
}

test('the files in KUBECONFIG are merged as kubectl merges them', () => {
  const paths = [
    join(folder, 'missing'),
    file('a', { server: 'https://a.test' }),
    file('b', { server: 'https://b.test' }),
  ];
  jest.replaceProperty(process, 'env', { KUBECONFIG: paths.join(delimiter) });
  expect(loadEndpoint().server).toBe('https://a.test');
});

test('a CA and a token are read from beside the kubeconfig', async () => {
  writeFileSync(join(folder, 'ca.crt'), 'CA');
  writeFileSync(join(folder, 'token'), 'secret\n');
  const path = file(
    'relative',
    { server: 'https://a.test', 'certificate-authority': 'ca.crt' },
    { tokenFile: 'token' },
  );
  const { tls, headers } = await loadEndpoint(path).credentials();
  expect([tls.ca, tls.rejectUnauthorized, headers]).toEqual([
    Buffer.from('CA'),
    true,
    { Authorization: 'Bearer secret' },
  ]);
});

test.each([
  [{}, 'found no https API server'],
  [{ server: 'http://a.test' }, 'found no https API server'],
  [{ server: 'https://a.test', 'proxy-url': 'http://proxy.test' }, 'proxy-url is not supported'],
])('the cluster %j is refused', (cluster, message) => {
  expect(() => loadEndpoint(file('refused', cluster))).toThrow(message);
});
