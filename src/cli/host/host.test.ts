import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { kubeconfigPaths, mergeKubeconfigs } from '../../kube/kubeconfig.js';
import { ClientConfig } from './client-config.js';
import { selectContext } from './host.js';

const folder = mkdtempSync(join(tmpdir(), 'kubeconfigs-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: object | string): string {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
  return join(folder, name);
}

const config = (server: string, user: object = {}) => ({
  clusters: [{ name: 'c', cluster: { server, 'certificate-authority': 'ca.crt' } }],
  users: [{ name: 'u', user }],
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u', namespace: 'team' } }],
  'current-context': 'x',
});

test('the flag wins over KUBECONFIG, whose empty entries do not count', () => {
  expect(kubeconfigPaths('flag', { KUBECONFIG: 'a' })).toEqual(['flag']);
  expect(kubeconfigPaths(undefined, { KUBECONFIG: ':a::b' })).toEqual(['a', 'b']);
});

test('missing and empty files are skipped, and the first of a name wins', () => {
  const paths = [
    join(folder, 'missing'),
    file('empty', ''),
    file('a', config('a.test')),
    file('b', config('https://b.test')),
  ];
  expect(selectContext(mergeKubeconfigs(paths))).toEqual({
    context: 'x',
    namespace: 'team',
    cluster: { server: 'https://a.test', 'certificate-authority': join(folder, 'ca.crt') },
    user: {},
  });
});

test('a byte-order mark, CRLF and JSON are read', () => {
  const text = `\ufeff${JSON.stringify(config('https://a.test'), undefined, 2).replaceAll('\n', '\r\n')}`;
  expect(selectContext(mergeKubeconfigs([file('windows', text)])).cluster.server).toBe('https://a.test');
});

test('UTF-16 is read, as PowerShell writes it', () => {
  const path = join(folder, 'powershell');
  writeFileSync(path, `\ufeff${stringify(config('https://a.test'))}`, 'utf16le');
  expect(selectContext(mergeKubeconfigs([path])).cluster.server).toBe('https://a.test');
});

test("a token file is read from beside the kubeconfig, without its line's end", () => {
  file('token', 'secret\n');
  const selection = selectContext(
    mergeKubeconfigs([file('with-token', config('https://a.test', { tokenFile: 'token' }))]),
  );
  expect(new ClientConfig(selection, {}).getCurrentUser()?.token).toBe('secret');
});

test('each fault has its own message, which never quotes the file', () => {
  expect(() => mergeKubeconfigs([join(folder, 'missing')])).toThrow(/no kubeconfig at .*missing/);
  expect(() => mergeKubeconfigs([file('bad', 'a: 1\ntoken: secret: b')])).toThrow(/bad: line 2 is not YAML$/);
  expect(() => mergeKubeconfigs([file('text', 'hello')])).toThrow('it is not a kubeconfig');
  const merged = mergeKubeconfigs([file('bare', { contexts: [{ name: 'x', context: { cluster: 'gone' } }] })]);
  expect(() => selectContext(merged)).toThrow('no current context');
  expect(() => selectContext(merged, 'y')).toThrow('no context named "y"');
  expect(() => selectContext(merged, 'x')).toThrow('has no cluster with a server');
});
