import { scrypt } from 'node:crypto';
import { posix } from 'node:path';
import { digest } from '../kube/digest.js';

// The copies of a tenant's volumes are in one restic repository, in the folder of its backup files.

export interface Repository {
  /** Its path in the bucket or the claim. */
  readonly folder: string;
  readonly password: string;
}

// As much work as a guess at the backup file takes, in a quarter of the memory.
const COST = { N: 2 ** 14, r: 8, p: 4 };
const PASSWORD_BYTES = 32;
const NAME_BYTES = 6;

/**
 * The syncer can read this password, so it must open nothing else. A new passphrase starts a new repository.
 * @param origin The Cluster that was backed up, as `namespace/name`.
 */
export async function repositoryOf(passphrase: string, origin: string, file: string): Promise<Repository> {
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    scrypt(passphrase, `capn-volumes/${origin}`, PASSWORD_BYTES + NAME_BYTES, COST, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
  return {
    folder: posix.join(posix.dirname(file), `volumes-${bytes.toString('hex', PASSWORD_BYTES)}`),
    password: bytes.toString('hex', 0, PASSWORD_BYTES),
  };
}

/** On every restic snapshot of one backup, those of its early passes too. */
export const backupTag = (file: string): string => `backup-${digest(posix.basename(file), 32)}`;

/** A Secret made from a file often ends in a line break, which is no part of the value. */
export const withoutLineBreak = (text: string): string => text.replace(/\r?\n$/, '');
