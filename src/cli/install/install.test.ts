import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { configWith, defaultConfigPath } from './install.js';

const folder = mkdtempSync(join(tmpdir(), 'clusterctl-'));
const path = join(folder, 'cluster-api/clusterctl.yaml');
mkdirSync(join(folder, 'cluster-api'));
afterAll(() => rmSync(folder, { recursive: true }));

const ours = { name: 'nested', type: 'InfrastructureProvider', url: '/a b/#c: d' };

test("the user's settings and other providers stay", () => {
  const providers = '[{name: nested, type: InfrastructureProvider, url: old}, {name: other}]';
  writeFileSync(path, `CLUSTER_TOPOLOGY: "false"\nproviders: ${providers}\n`);
  expect(parse(configWith(defaultConfigPath({ XDG_CONFIG_HOME: folder }), ours))).toEqual({
    CLUSTER_TOPOLOGY: 'false',
    providers: [{ name: 'other' }, ours],
  });
});

test.each(['', '# nothing\n', 'providers:\n', '---\n'])('%j holds no settings', (text) => {
  writeFileSync(path, text);
  expect(parse(configWith(path, ours))).toEqual({ CLUSTER_TOPOLOGY: 'true', providers: [ours] });
});

test('an error does not quote the file, which may hold a token', () => {
  writeFileSync(path, 'GITHUB_TOKEN: secret: x\n');
  expect(() => configWith(path, ours)).toThrow(/line 1 is not YAML$/);
});
