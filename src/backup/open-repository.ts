import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BackupStorage, PASSPHRASE_KEY, S3_KEYS } from '../api/backup-storage.js';
import type { VolumeCopy } from '../api/backup-volumes.js';
import { repositoryOf } from './repository.js';
import { reserveBeside } from './reserve.js';
import { readSecretFile, type Store, type StoredFile } from './store.js';
import { ENVIRONMENT_FILE, type Folders } from './task.js';

type Variables = Readonly<Record<string, string | undefined>>;

// restic renews a lock every five minutes, and itself gives one up after thirty.
const STALE_LOCK_MILLISECONDS = 30 * 60_000;

/** For a shell to read. */
export function environmentText(variables: Variables): string {
  return Object.entries(variables)
    .flatMap(([name, value]) => (value === undefined ? [] : `export ${name}='${value.replaceAll("'", "'\\''")}'\n`))
    .join('');
}

/** A line for each copy, with its ID and its claim. The syncer chose the claim's name, so that must not start a line. */
export const copyLines = (copies: readonly VolumeCopy[]): string =>
  copies.map(({ snapshotID, claim }) => `${snapshotID} ${claim.replaceAll('\n', ' ')}`).join('\n');

async function storageVariables(
  { s3 }: BackupStorage,
  store: Store,
  folders: Folders,
  folder: string,
): Promise<Variables> {
  if (!s3) return { RESTIC_REPOSITORY: join(folders.claim, folder), REMOTE: join(folders.claim, folder) };
  const endpoint = s3.endpoint.replace(/\/$/, '');
  const [id, secret] = [S3_KEYS.id, S3_KEYS.secret].map((key) => readSecretFile(folders.s3, key));
  const ca = join(folders.s3, S3_KEYS.ca);
  const region = await store.region();
  return {
    RESTIC_REPOSITORY: `s3:${endpoint}/${s3.bucket}/${folder}`,
    AWS_ACCESS_KEY_ID: id,
    AWS_SECRET_ACCESS_KEY: secret,
    AWS_DEFAULT_REGION: region,
    // With the slash, rclone does not ask whether this is a file.
    REMOTE: `:s3:${s3.bucket}/${folder}/`,
    RCLONE_S3_PROVIDER: 'Other',
    RCLONE_S3_ENDPOINT: endpoint,
    RCLONE_S3_REGION: region,
    RCLONE_S3_ACCESS_KEY_ID: id,
    RCLONE_S3_SECRET_ACCESS_KEY: secret,
    RCLONE_S3_NO_CHECK_BUCKET: 'true',
    ...(existsSync(ca) && { RESTIC_CACERT: ca, RCLONE_CA_CERT: ca }),
  };
}

/**
 * Whoever had a run's credential could add files, and a key or a lock of theirs would keep restic from earlier
 * backups. The storage's own times say which these are.
 */
export function strayFiles(keys: readonly StoredFile[], locks: readonly StoredFile[], now: number): StoredFile[] {
  const first = Math.min(...keys.map(({ modified }) => modified));
  return [
    ...keys.filter(({ modified }) => modified > first),
    ...locks.filter(({ modified }) => now - modified > STALE_LOCK_MILLISECONDS),
  ];
}

export interface RepositoryPlace {
  readonly storage: BackupStorage;
  readonly file: string;
  readonly origin: string;
}

/**
 * Writes the variables with which the later containers of the pod open the repository. Returns whether it exists.
 * @param copies Those to verify, which needs no lock.
 */
export async function openRepository(
  { storage, file, origin }: RepositoryPlace,
  store: Store,
  folders: Folders,
  copies?: readonly VolumeCopy[],
): Promise<boolean> {
  const { folder, password } = await repositoryOf(readSecretFile(folders.passphrase, PASSPHRASE_KEY), origin, file);
  const files = await store.list(folder);
  const exists = files.some(({ path }) => path === `${folder}/config`);
  const [keys = [], locks = []] = await Promise.all(['keys', 'locks'].map((kind) => store.list(`${folder}/${kind}`)));
  const hasData = exists || (await store.list(`${folder}/snapshots`)).length > 0;
  // A key with nothing else is from a start that was cut short.
  for (const { path } of hasData ? strayFiles(keys, copies ? [] : locks, Date.now()) : keys) await store.remove(path);
  if (hasData && !exists) throw new Error(`the copies of the volumes are damaged: ${folder}/config is missing`);
  const variables = {
    ...(await storageVariables(storage, store, folders, folder)),
    RESTIC_PASSWORD: password,
    EXISTS: String(exists),
    RESERVE: reserveBeside(join(folders.claim, file)),
    COPIES: copies && copyLines(copies),
  };
  await writeFile(join(folders.engine, ENVIRONMENT_FILE), environmentText(variables));
  return exists;
}
