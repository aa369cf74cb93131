import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import manifest from '../package.json' with { type: 'json' };
import type { Sbom } from './sbom.js';

const out = mkdtempSync(join(tmpdir(), 'release-'));
let sbom: Sbom;

beforeAll(() => {
  execFileSync('npm', ['run', '--silent', 'release', '--', '--image=example.com/capn:v1', `--out=${out}`]);
  // The release workflow attaches every file of this folder.
  sbom = JSON.parse(readFileSync(join(out, `infrastructure-nested/v${manifest.version}/sbom.cdx.json`), 'utf8'));
});
afterAll(() => rmSync(out, { recursive: true }));

test('the SBOM describes this package in CycloneDX', () => {
  const { name, version } = manifest;
  expect(sbom).toMatchObject({ bomFormat: 'CycloneDX', metadata: { component: { name, version } } });
});

test.each(['yaml', '@kubernetes/client-node', 'pino'] as const)('it lists %s as required, with its hash', (name) => {
  expect(sbom.components.find((component) => component.name === name)).toMatchObject({
    version: manifest.devDependencies[name],
    scope: 'required',
    hashes: [{ alg: 'SHA-512' }],
  });
});

test("it lists the libraries' own dependencies, and no tool", () => {
  const names = sbom.components.map(({ name }) => name);
  expect(names).toContain('js-yaml');
  expect(names.filter((name) => /jest|esbuild|^typescript$|^@types\/|fast-check/.test(name))).toEqual([]);
});

test('its graph has just the listed packages', () => {
  const listed = [sbom.metadata.component, ...sbom.components].map((component) => component['bom-ref']);
  expect(new Set(sbom.dependencies.flatMap(({ ref, dependsOn }) => [ref, ...dependsOn]))).toEqual(new Set(listed));
});
