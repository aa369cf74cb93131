import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { serverUrl } from '../api/names.js';
import { createAuthority } from './certificate.js';
import { buildKubeconfig, readKubeconfigClient } from './kubeconfig.js';

const client = createAuthority('any pair will do', { now: new Date(), lifetimeSeconds: 60 });
const inside = { name: 'demo', server: 'https://demo.test:6443' };
const local = { name: 'local', server: 'https://127.0.0.1:6443' };
const input = { userName: 'admin', caCert: 'CA', client, contexts: [inside, local] };
const kubeconfig = buildKubeconfig(input);

describe('buildKubeconfig', () => {
  test('has a cluster for each context, and the first is current', () => {
    const trust = { 'certificate-authority-data': btoa('CA') };
    expect(parse(kubeconfig)).toEqual({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [
        { name: 'demo', cluster: { ...trust, server: inside.server } },
        { name: 'local', cluster: { ...trust, server: local.server } },
      ],
      users: [
        { name: 'admin', user: { 'client-certificate-data': btoa(client.cert), 'client-key-data': btoa(client.key) } },
      ],
      contexts: [
        { name: 'admin@demo', context: { cluster: 'demo', user: 'admin' } },
        { name: 'admin@local', context: { cluster: 'local', user: 'admin' } },
      ],
      'current-context': 'admin@demo',
    });
    expect(buildKubeconfig(input)).toBe(kubeconfig);
  });

  test('keeps any name as text, in YAML 1.1 too', () => {
    const names = fc.oneof(fc.constantFrom('no', 'y', '1e3', '0o7', '1:30', '2030-01-01', 'null'), fc.string());
    const property = fc.property(names, (name) => {
      const text = buildKubeconfig({ ...input, userName: name, contexts: [{ ...inside, name }] });
      expect(parse(text, { version: '1.1' })).toMatchObject({ clusters: [{ name }], users: [{ name }] });
      expect(readKubeconfigClient(text)).toEqual(client);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('refuses what kubectl could not load', () => {
    expect(() => buildKubeconfig({ ...input, contexts: [] })).toThrow('at least one');
    expect(() => buildKubeconfig({ ...input, contexts: [inside, inside] })).toThrow('distinct');
  });
});

describe('readKubeconfigClient', () => {
  test("reads the current context's user, not the first", () => {
    const text = kubeconfig.replace('users:\n', 'users:\n  - { name: first, user: { token: x } }\n');
    expect(readKubeconfigClient(text)).toEqual(client);
  });

  test('opens no file and runs no plugin that the text names', () => {
    const folder = mkdtempSync(join(tmpdir(), 'from-secret-'));
    const missing = join(folder, 'missing');
    const exec = { command: 'touch', args: [join(folder, 'ran')] };
    const config = parse(kubeconfig);
    Object.assign(config.users[0].user, { exec, tokenFile: missing, 'token-file': missing, 'client-key': missing });
    expect(readKubeconfigClient(JSON.stringify(config))).toEqual(client);
    expect(readdirSync(folder)).toEqual([]);
    rmSync(folder, { recursive: true });
  });

  test.each([
    ['nothing', ''],
    ['bad YAML', '{'],
    ['the wrong shape', '{ current-context: a, contexts: [null, 1], users: 3 }'],
    ['an unknown context', kubeconfig.replace(/current-context:.*/, 'current-context: gone')],
    ['a key in a file', kubeconfig.replace('client-key-data', 'client-key')],
    ['bad base64', kubeconfig.replace(btoa(client.key), 'not*base64')],
  ])('gives undefined for %s', (_, text) => {
    expect(readKubeconfigClient(text)).toBeUndefined();
  });
});

describe('serverUrl', () => {
  test.each([
    ['demo.test', 'https://demo.test:443'],
    ['10.0.0.1', 'https://10.0.0.1:443'],
    ['fd00::1', 'https://[fd00::1]:443'],
  ])('%s is %s', (host, url) => {
    expect(serverUrl(host, 443)).toBe(url);
  });
});
