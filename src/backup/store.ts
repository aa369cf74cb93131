import { existsSync, readFileSync } from 'node:fs';
import { copyFile, mkdir, open, rename, rm } from 'node:fs/promises';
import { Agent } from 'node:https';
import { dirname, join } from 'node:path';
import type { Client } from 'minio';
import { type BackupStorage, S3_KEYS } from '../api/backup-storage.js';
import { messageOf } from '../kube/errors.js';
import { connectBucket } from './bucket.js';
import { onceReachable } from './reachable.js';
import type { Folders } from './task.js';

/** A place for backup files. A file appears in it whole or not at all. */
export interface Store {
  readonly put: (file: string, localPath: string) => Promise<unknown>;
  readonly download: (file: string, localPath: string) => Promise<unknown>;
  readonly remove: (file: string) => Promise<unknown>;
}

/** A Secret made from a file often ends in a line break, which is no part of the value. */
export const readSecretFile = (folder: string, key: string): string =>
  readFileSync(join(folder, key), 'utf8').replace(/\r?\n$/, '');

export async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

function folderStore(root: string): Store {
  return {
    put: async (file, localPath) => {
      const path = join(root, file);
      await mkdir(dirname(path), { recursive: true });
      await copyFile(localPath, `${path}.partial`);
      await flush(`${path}.partial`);
      await rename(`${path}.partial`, path);
      await flush(dirname(path));
    },
    download: (file, localPath) => copyFile(join(root, file), localPath),
    remove: (file) => Promise.all([file, `${file}.partial`].map((one) => rm(join(root, one), { force: true }))),
  };
}

function s3Store({ endpoint, bucket, region }: NonNullable<BackupStorage['s3']>, secrets: string): Store {
  const { protocol, hostname, port } = new URL(endpoint);
  const useSSL = protocol === 'https:';
  const hasCa = useSSL && existsSync(join(secrets, S3_KEYS.ca));
  const inBucket = connectBucket({
    endPoint: hostname.replace(/^\[|\]$/g, ''),
    port: port ? Number(port) : undefined,
    useSSL,
    region,
    accessKey: readSecretFile(secrets, S3_KEYS.id),
    secretKey: readSecretFile(secrets, S3_KEYS.secret),
    partSize: 16 * 2 ** 20,
    ...(hasCa && { transportAgent: new Agent({ ca: readSecretFile(secrets, S3_KEYS.ca) }) }),
  });
  const send = (request: (client: Client) => Promise<unknown>): Promise<unknown> =>
    onceReachable(() => inBucket(request));
  return {
    put: (file, localPath) => send((client) => client.fPutObject(bucket, file, localPath)),
    download: (file, localPath) => send((client) => client.fGetObject(bucket, file, localPath)),
    remove: (file) => send((client) => client.removeObject(bucket, file)),
  };
}

/** Its errors name the file and the place. */
export function storeFor({ s3, claimName }: BackupStorage, folders: Folders): Store {
  const store = s3 ? s3Store(s3, folders.s3) : folderStore(folders.claim);
  const place = s3 ? `bucket ${s3.bucket} at ${s3.endpoint}` : `claim ${claimName}`;
  const withContext = (verb: string, file: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: unknown) => {
      const { code = '' } = error as { code?: string };
      const cause = ['ENOENT', 'NotFound', 'NoSuchKey'].includes(code)
        ? 'there is no such file'
        : `${messageOf(error)} (${code})`;
      // S3 hides from a key that may not list the bucket whether a file exists.
      const hint =
        verb === 'read' && code === 'AccessDenied' ? ': the file is missing, or the key may not read it' : '';
      throw new Error(`cannot ${verb} ${file} in ${place}: ${cause}${hint}`, { cause: error });
    });
  return {
    put: (file, path) => withContext('write', file, store.put(file, path)),
    download: (file, path) => withContext('read', file, store.download(file, path)),
    remove: (file) => withContext('delete', file, store.remove(file)),
  };
}
