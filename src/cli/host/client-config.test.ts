import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ClientConfig, proxyFor } from './client-config.js';

const folder = mkdtempSync(join(tmpdir(), 'plugin-'));
afterAll(() => rmSync(folder, { recursive: true }));

const configOf = (user: Record<string, unknown>) =>
  new ClientConfig({ cluster: { server: 'https://a.test' }, user }, {});

async function headersOf(config: ClientConfig) {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options.headers;
}

function plugin(name: string, status: object) {
  const log = join(folder, name);
  const env = [{ name: 'ANSWER', value: JSON.stringify({ status }) }];
  const exec = {
    apiVersion: 'v1',
    command: 'sh',
    args: ['-c', 'echo "$KUBERNETES_EXEC_INFO" >> "$0"; echo "$ANSWER"', log],
    env,
  };
  return { config: configOf({ exec }), runs: () => readFileSync(log, 'utf8').trim().split('\n') };
}

test('a plugin is asked once, and again after a refusal', async () => {
  const { config, runs } = plugin('lasting', { token: 't' });
  for (let times = 0; times < 3; times++) expect(await headersOf(config)).toEqual({ Authorization: 'Bearer t' });
  expect(runs().map((line) => JSON.parse(line))).toMatchObject([{ apiVersion: 'v1', kind: 'ExecCredential' }]);
  config.forgetCredentials();
  await headersOf(config);
  expect(runs()).toHaveLength(2);
});

test('an answer that has expired is not kept', async () => {
  const { config, runs } = plugin('brief', { token: 't', expirationTimestamp: '2000-01-01T00:00:00Z' });
  await headersOf(config);
  await headersOf(config);
  expect(runs()).toHaveLength(2);
});

test.each([
  [{ command: 'no-such-plugin', installHint: 'Install it' }, /cannot run .*no-such-plugin.*Install it$/],
  [{ command: 'false' }, /false failed with status 1$/],
  [{ command: 'echo', args: ['secret'] }, /echo printed no credential$/],
])('%j fails with its cause', async (exec, message) => {
  await expect(headersOf(configOf({ exec }))).rejects.toThrow(message);
});

test('all of an impersonation is sent', async () => {
  const user = { as: 'bob', 'as-uid': '1', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x/y': ['z'] } };
  expect(await headersOf(configOf(user))).toEqual({
    'Impersonate-User': 'bob',
    'Impersonate-Uid': '1',
    'Impersonate-Group': ['a', 'b'],
    'Impersonate-Extra-x%2Fy': ['z'],
  });
});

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
