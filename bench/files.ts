import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface Files {
  readonly count: number;
  /** Of all of them together. */
  readonly bytes: number;
}

const FILES_IN_A_FOLDER = 100;

/** Fills the files with random data: all of them, or one in `every`. They are on the disk before anything is timed. */
export function writeFiles(folder: string, { count, bytes }: Files, every = 1): void {
  const startOf = (index: number): number => Math.floor((bytes * index) / count);
  for (let index = 0; index < count; index += every) {
    const path = join(folder, String(Math.floor(index / FILES_IN_A_FOLDER)), String(index));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, randomBytes(startOf(index + 1) - startOf(index)));
  }
  execFileSync('sync', ['-f', folder]);
}

/** A restore that left data out would look fast. */
export function checkFiles(folder: string, wanted: Files): void {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const bytes = files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
  if (files.length !== wanted.count || bytes !== wanted.bytes)
    throw new Error(`${folder} has ${bytes} bytes in ${files.length} files, not ${wanted.bytes} in ${wanted.count}`);
}
