import type { VolumeCopy } from '../api/backup-volumes.js';
import { messageOf } from '../kube/errors.js';
import { FORMAT_WITH_VOLUMES, type Header, unpack } from './archive.js';
import type { Store, StoredFile } from './store.js';
import { unpackVolumeList, type VolumeList, volumeListFile } from './volume-list.js';

// Finds backups by their files alone.

export interface CatalogEntry {
  readonly file: string;
  readonly bytes: number;
  /** The Cluster, as `namespace/name`. */
  readonly origin?: string;
  readonly takenAt: string;
  readonly kubernetesVersion?: string;
  readonly volumes?: readonly VolumeCopy[];
  /** Why it cannot be restored whole. */
  readonly problem?: string;
}

export const originOf = ({ namespace, cluster }: Header): string => `${namespace}/${cluster}`;

export async function readVolumeList(store: Store, passphrase: string, file: string): Promise<VolumeList> {
  try {
    return await store.read(volumeListFile(file), (bytes) => unpackVolumeList(passphrase, bytes));
  } catch (error) {
    const message = `the list of the backup's volumes is unreadable, or the backup did not end: ${messageOf(error)}. Its objects can be restored with --objects-only`;
    throw new Error(message, { cause: error });
  }
}

/** It reads only the start of the file. */
async function describe(
  store: Store,
  passphrase: string,
  { path: file, bytes, modified }: StoredFile,
): Promise<CatalogEntry> {
  let entry: CatalogEntry = { file, bytes, takenAt: new Date(modified).toISOString() };
  try {
    const { header } = await store.read(file, (start) => unpack(passphrase, start));
    entry = {
      ...entry,
      origin: originOf(header),
      takenAt: header.takenAt,
      kubernetesVersion: header.kubernetesVersion,
    };
    if (header.formatVersion !== FORMAT_WITH_VOLUMES) return entry;
    return { ...entry, volumes: (await readVolumeList(store, passphrase, file)).volumes };
  } catch (error) {
    return { ...entry, problem: messageOf(error) };
  }
}

async function* filesBelow(store: Store, folder: string): AsyncGenerator<StoredFile> {
  for (const one of await store.list(folder)) {
    if (!one.isFolder) yield one;
    // A repository has very many files, and none of them is a backup's.
    else if (!/(^|\/)(volumes-[0-9a-f]{12}|lost\+found)$/.test(one.path)) yield* filesBelow(store, one.path);
  }
}

/** @param cluster Only the backups in a folder of this name. */
export async function listBackups(
  store: Store,
  passphrase: string,
  prefix: string,
  cluster?: string,
): Promise<CatalogEntry[]> {
  const entries: CatalogEntry[] = [];
  for await (const file of filesBelow(store, prefix)) {
    if (file.path.endsWith('.age') && (!cluster || file.path.split('/').at(-2) === cluster))
      entries.push(await describe(store, passphrase, file));
  }
  return entries;
}
