import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { perform } from './perform.js';
import { FOLDERS } from './task.js';

const root = mkdtempSync(join(tmpdir(), 'capn-swap-'));
afterAll(() => rmSync(root, { recursive: true }));

async function swap(...paths: string[]) {
  const data = mkdtempSync(join(root, 'volume-'));
  for (const path of paths) mkdirSync(join(data, path), { recursive: true });
  await perform({ action: 'swap' }, { ...FOLDERS, data });
  return readdirSync(data).flatMap((folder) => readdirSync(join(data, folder)).map((name) => `${folder}/${name}`));
}

test.each([
  ['not begun', ['data/old', 'restored/new']],
  ['half done', ['before-restore/old', 'restored/new']],
  ['done', ['before-restore/old', 'data/new']],
])('a swap that is %s ends the same way', async (_name, paths) => {
  expect(await swap(...paths)).toEqual(['before-restore/old', 'data/new']);
});

test('a swap with nothing to start from fails', async () => {
  await expect(swap()).rejects.toThrow('no longer on');
});
