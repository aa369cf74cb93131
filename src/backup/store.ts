import { existsSync, readFileSync } from 'node:fs';
import { copyFile, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { Agent } from 'node:https';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import type { BucketItem } from 'minio';
import { type BackupStorage, S3_KEYS } from '../api/backup-storage.js';
import { messageOf } from '../kube/errors.js';
import { type BucketRequest, connectBucket } from './bucket.js';
import { onceReachable } from './reachable.js';
import { withoutLineBreak } from './repository.js';
import type { Folders } from './task.js';

export interface StoredFile {
  readonly path: string;
  readonly isFolder: boolean;
  readonly bytes: number;
  /** In milliseconds since 1970. */
  readonly modified: number;
}

type Reader<Value> = (bytes: Readable) => Promise<Value>;

/** A place for backup files. A file appears in it whole or not at all. */
export interface Store {
  readonly put: (file: string, localPath: string) => Promise<unknown>;
  readonly download: (file: string, localPath: string) => Promise<unknown>;
  /** The reader may stop early. */
  readonly read: <Value>(file: string, reader: Reader<Value>) => Promise<Value>;
  readonly remove: (file: string) => Promise<unknown>;
  /** What is directly in the folder, which need not exist. */
  readonly list: (folder: string) => Promise<StoredFile[]>;
  readonly region: () => Promise<string | undefined>;
}

const readAndClose = <Value>(bytes: Readable, reader: Reader<Value>): Promise<Value> =>
  reader(bytes).finally(() => bytes.destroy());

export const readSecretFile = (folder: string, key: string): string =>
  withoutLineBreak(readFileSync(join(folder, key), 'utf8'));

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
    read: async (file, reader) => readAndClose((await open(join(root, file))).createReadStream(), reader),
    list: async (folder) => {
      const names = existsSync(join(root, folder)) ? await readdir(join(root, folder)) : [];
      return Promise.all(
        names.map(async (name) => {
          const stats = await stat(join(root, folder, name));
          return {
            path: join(folder, name),
            isFolder: stats.isDirectory(),
            bytes: stats.size,
            modified: stats.mtimeMs,
          };
        }),
      );
    },
    region: () => Promise.resolve(undefined),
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
  const send: BucketRequest = (request) => onceReachable(() => inBucket(request));
  return {
    put: (file, localPath) => send((client) => client.fPutObject(bucket, file, localPath)),
    download: (file, localPath) => send((client) => client.fGetObject(bucket, file, localPath)),
    remove: (file) => send((client) => client.removeObject(bucket, file)),
    read: async (file, reader) => readAndClose(await send((client) => client.getObject(bucket, file)), reader),
    list: async (folder) => {
      const items = await send<BucketItem[]>((client) =>
        client.listObjectsV2(bucket, folder && `${folder}/`).toArray(),
      );
      return items.map(({ name, prefix = '', size, lastModified }) => ({
        path: name ?? prefix.slice(0, -1),
        isFolder: name === undefined,
        bytes: size,
        modified: lastModified?.getTime() ?? 0,
      }));
    },
    region: () => send((client) => client.getBucketRegionAsync(bucket)),
  };
}

const IF_DENIED = {
  // S3 hides from a key that may not list the bucket whether a file exists.
  read: ': the file is missing, or the key may not read it',
  list: ': the key needs the right s3:ListBucket, for volumes and for finding backups',
  write: '',
  delete: '',
};

/** Its errors name the file and the place. */
export function storeFor({ s3, claimName }: BackupStorage, folders: Folders): Store {
  const store = s3 ? s3Store(s3, folders.s3) : folderStore(folders.claim);
  const place = s3 ? `bucket ${s3.bucket} at ${s3.endpoint}` : `claim ${claimName}`;
  const withContext = <Value>(verb: keyof typeof IF_DENIED, file: string, work: Promise<Value>): Promise<Value> =>
    work.catch((error: unknown) => {
      const { code = '' } = error as { code?: string };
      const cause = ['ENOENT', 'NotFound', 'NoSuchKey'].includes(code)
        ? 'there is no such file'
        : messageOf(error) + (code && ` (${code})`);
      const hint = code === 'AccessDenied' ? IF_DENIED[verb] : '';
      throw new Error(`cannot ${verb} ${file} in ${place}: ${cause}${hint}`, { cause: error });
    });
  return {
    put: (file, path) => withContext('write', file, store.put(file, path)),
    download: (file, path) => withContext('read', file, store.download(file, path)),
    remove: (file) => withContext('delete', file, store.remove(file)),
    read: (file, reader) => withContext('read', file, store.read(file, reader)),
    list: (folder) => withContext('list', `${folder}/`, store.list(folder)),
    region: store.region,
  };
}
