import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { releaseRoom, reserveRoom } from './reserve.js';

const folder = mkdtempSync(join(tmpdir(), 'capn-reserve-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a backup takes over the room that an earlier one left reserved, and no other file', async () => {
  for (const name of ['1.age', '1.age.volumes', '1.age.reserve', '2.age']) writeFileSync(join(folder, name), 'x');
  await reserveRoom(join(folder, '2.age'));
  expect(readdirSync(folder).sort()).toEqual(['1.age', '1.age.volumes', '2.age', '2.age.reserve']);
  await releaseRoom(join(folder, '2.age'));
  expect(readdirSync(folder).sort()).toEqual(['1.age', '1.age.volumes', '2.age']);
});
