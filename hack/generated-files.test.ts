import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { generatedFiles } from './generated-files.js';

const files = generatedFiles();

test('the generated files are up to date; if not, run make generate', () => {
  const stale = [...files].filter(([path, text]) => readFileSync(path, 'utf8') !== text);
  expect(stale.map(([path]) => path)).toEqual([]);
});

test('no CRD is left over from a kind that is gone', () => {
  expect(readdirSync('config/crd').filter((name) => !files.has(`config/crd/${name}`))).toEqual([]);
});
