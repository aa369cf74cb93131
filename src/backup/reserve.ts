import { randomBytes } from 'node:crypto';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../kube/errors.js';

// Volumes that fill a claim must leave room for later backups of objects. So a file takes that room while they are copied.

const MiB = 2 ** 20;
/** In files of objects, which is more than a schedule keeps by default. */
const RESERVED_FILES = 10;
const RESERVED_MIB = { least: 4, most: 1024 };

export const reserveBeside = (backupPath: string): string => `${backupPath}.reserve`;

export const releaseRoom = (backupPath: string): Promise<void> => rm(reserveBeside(backupPath), { force: true });

export async function reserveRoom(backupPath: string): Promise<void> {
  // A Cluster's backups take turns, so any other in its folder is from one that was cut short.
  const folder = dirname(backupPath);
  for (const name of await readdir(folder)) if (name.endsWith(reserveBeside('.age'))) await rm(join(folder, name));
  const wanted = Math.ceil((RESERVED_FILES * (await stat(backupPath)).size) / MiB);
  // Not zeros, which some file systems do not store.
  const blocks = Array<Buffer>(Math.min(Math.max(wanted, RESERVED_MIB.least), RESERVED_MIB.most)).fill(
    randomBytes(MiB),
  );
  try {
    await writeFile(reserveBeside(backupPath), blocks);
  } catch (error) {
    await releaseRoom(backupPath);
    throw new Error(`the claim has no room for volumes beside the objects: ${messageOf(error)}`, { cause: error });
  }
}
