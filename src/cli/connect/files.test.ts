import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { editFile } from './files.js';

let folder: string;
let path: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'edit-'));
  path = join(folder, 'config');
  writeFileSync(path, 'old', { mode: 0o644 });
});
afterEach(() => rmSync(folder, { recursive: true }));

test('a link stays a link, and a file that now holds a key becomes private', () => {
  const link = join(folder, 'link');
  symlinkSync(path, link);
  editFile(link, (text) => `${text} new`);
  expect([lstatSync(link).isSymbolicLink(), readFileSync(path, 'utf8')]).toEqual([true, 'old new']);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder)).toEqual(['config', 'link']);
});

test("kubectl's lock is respected, and left in place", () => {
  writeFileSync(`${path}.lock`, '');
  expect(() => editFile(path, () => 'new')).toThrow('another program holds');
  expect([readFileSync(path, 'utf8'), ...readdirSync(folder)]).toEqual(['old', 'config', 'config.lock']);
});

test('a change that fails leaves the file whole and unlocked', () => {
  const change = () => {
    throw new Error('no');
  };
  expect(() => editFile(path, change)).toThrow(`cannot change ${path}: no`);
  expect([readFileSync(path, 'utf8'), ...readdirSync(folder)]).toEqual(['old', 'config']);
});
