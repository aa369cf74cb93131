import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm, statfs } from 'node:fs/promises';
import { Agent } from 'node:https';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Ajv } from 'ajv';
import { PASSPHRASE_KEY } from '../api/backup-storage.js';
import { KEYRING_KEY } from '../api/names.js';
import type { VolumeCopy } from '../api/backup-volumes.js';
import { EtcdClient } from '../etcd/client.js';
import { secureContextOf } from '../kube/endpoint.js';
import { parseKeyring } from '../pki/keyring.js';
import { FORMAT_OF_OBJECTS, FORMAT_WITH_VOLUMES, type Bytes, type Header, pack, unpack } from './archive.js';
import { listBackups, originOf, readVolumeList } from './catalog.js';
import { openRepository } from './open-repository.js';
import { onceReachable } from './reachable.js';
import { releaseRoom, reserveRoom } from './reserve.js';
import { flush, readSecretFile, type Store, storeFor } from './store.js';
import { DATA, type Folders, seal, SEAL_KEY, SNAPSHOT_FILE, Task, type TaskResult, VOLUMES_KEY } from './task.js';
import { packVolumeList, type VolumeList, volumeListFile } from './volume-list.js';

type TaskOf<Action> = Task & { action: Action };

// etcd sets aside two log files of 64 MB, and needs some room to write.
const LOG_BYTES = 192 * 2 ** 20;

async function checksum(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

const passphraseIn = (folders: Folders): string => readSecretFile(folders.passphrase, PASSPHRASE_KEY);

/** Stores a file, and reads it back. */
async function write(store: Store, file: string, contents: Bytes, { scratch }: Folders): Promise<TaskResult> {
  const local = join(scratch, 'backup.age');
  await pipeline(contents, createWriteStream(local));
  const [sha256, bytes] = [await checksum(local), statSync(local).size];
  await store.put(file, local);
  await rm(local);
  await store.download(file, local);
  if ((await checksum(local)) !== sha256)
    throw new Error(`${file} reads back differently from how it was written: check the storage`);
  return { sha256, bytes };
}

async function take(task: TaskOf<'take'>, folders: Folders): Promise<TaskResult> {
  const { storage, file, etcdHost, about, withVolumes } = task;
  const tls = (key: string): string => readSecretFile(folders.etcd, key);
  const identity = { cert: tls('etcd-client.crt'), key: tls('etcd-client.key') };
  const etcd = new EtcdClient(
    etcdHost,
    { servername: etcdHost, secureContext: secureContextOf(tls('etcd-ca.crt'), identity) },
    new Agent({ keepAlive: true, maxSockets: 1 }),
  );
  const keys = parseKeyring(readSecretFile(folders.keys, KEYRING_KEY));
  if (!keys) throw new Error("the tenant's encryption keys are unreadable: restore the Cluster's encryption Secret");

  await onceReachable(() => etcd.status());
  const takenAt = new Date().toISOString();
  const { revision, bytes: snapshot } = await etcd.snapshot();
  const formatVersion = withVolumes ? FORMAT_WITH_VOLUMES : FORMAT_OF_OBJECTS;
  const header: Header = { formatVersion, ...about, takenAt, revision, keys: [...keys] };
  const contents = await pack(passphraseIn(folders), header, snapshot);
  const written = await write(storeFor(storage, folders), file, contents, folders);
  return { ...written, formatVersion, kubernetesVersion: about.kubernetesVersion, takenAt };
}

async function record({ storage, file, sha256, origin }: TaskOf<'record'>, folders: Folders): Promise<TaskResult> {
  const store = storeFor(storage, folders);
  const list: VolumeList = { sha256, volumes: JSON.parse(readSecretFile(folders.run, VOLUMES_KEY)) as VolumeCopy[] };
  const written = await write(store, volumeListFile(file), await packVolumeList(passphraseIn(folders), list), folders);
  if (origin) await openRepository({ storage, file, origin }, store, folders).catch(() => false);
  return written;
}

const noRepository = (file: string): Error =>
  new Error(`the copies of the volumes are missing: there is no folder volumes-* of this passphrase beside ${file}`);

async function readVolumes(
  { storage, file, volumes: wanted }: TaskOf<'verify' | 'fetch'>,
  header: Header,
  sha256: string,
  folders: Folders,
): Promise<VolumeCopy[]> {
  if (!wanted || header.formatVersion !== FORMAT_WITH_VOLUMES) return [];
  const store = storeFor(storage, folders);
  const { volumes, sha256: listed } = await readVolumeList(store, passphraseIn(folders), file);
  if (listed !== sha256) throw new Error(`${volumeListFile(file)} lists the volumes of another backup`);
  const copies = volumes.filter(({ snapshotID }) => snapshotID);
  const place = { storage, file, origin: originOf(header) };
  if (wanted === 'open' && copies.length > 0 && !(await openRepository(place, store, folders, copies)))
    throw noRepository(file);
  return volumes;
}

async function remove({ storage, file, origin }: TaskOf<'remove'>, folders: Folders): Promise<TaskResult> {
  const store = storeFor(storage, folders);
  await store.remove(file);
  await store.remove(volumeListFile(file));
  if (origin) await openRepository({ storage, file, origin }, store, folders);
  return {};
}

async function open(task: TaskOf<'open'>, folders: Folders): Promise<TaskResult> {
  if (task.storage.claimName && !task.mustExist) await reserveRoom(join(folders.claim, task.file));
  if (!(await openRepository(task, storeFor(task.storage, folders), folders)) && task.mustExist)
    throw noRepository(task.file);
  return {};
}

async function list({ storage, cluster }: TaskOf<'list'>, folders: Folders): Promise<TaskResult> {
  const backups = await listBackups(storeFor(storage, folders), passphraseIn(folders), storage.prefix ?? '', cluster);
  return { details: { backups } };
}

/** Both read the whole file. `fetch` also leaves the snapshot for etcdutl, and room for what that makes. */
async function read(task: TaskOf<'verify' | 'fetch'>, folders: Folders): Promise<TaskResult> {
  const local = join(folders.scratch, 'backup.age');
  await storeFor(task.storage, folders).download(task.file, local);
  const sha256 = await checksum(local);
  if (task.sha256 && task.sha256 !== sha256) {
    throw new Error(`the file is damaged: its checksum is ${sha256}, and should be ${task.sha256}`);
  }
  const { header, snapshot } = await unpack(passphraseIn(folders), createReadStream(local));
  await pipeline(snapshot, createWriteStream(task.action === 'fetch' ? join(folders.scratch, SNAPSHOT_FILE) : devNull));
  await rm(local);
  const { formatVersion, kubernetesVersion, revision, keys } = header;
  if (task.action === 'verify') {
    const details = { volumes: await readVolumes(task, header, sha256, folders) };
    return { sha256, formatVersion, kubernetesVersion, revision, origin: originOf(header), details };
  }
  for (const folder of [DATA.staged, DATA.replaced])
    await rm(join(folders.data, folder), { recursive: true, force: true });
  const { bavail, bsize } = await statfs(folders.data);
  const needed = statSync(join(folders.scratch, SNAPSHOT_FILE)).size + LOG_BYTES;
  if (bavail * bsize < needed) {
    throw new Error(`etcd's volume needs ${Math.ceil(needed / 2 ** 20)}Mi free: raise spec.etcd.storage.size`);
  }
  return { sealedKeys: seal(readSecretFile(folders.seal, SEAL_KEY), JSON.stringify(keys)) };
}

/** Can be cut off and run again at any point. */
async function swap({ data }: Folders): Promise<TaskResult> {
  const [live, staged] = [join(data, DATA.live), join(data, DATA.staged)];
  if (existsSync(staged)) {
    if (existsSync(live)) await rename(live, join(data, DATA.replaced));
    await rename(staged, live);
  }
  await flush(data);
  if (!existsSync(live)) throw new Error("the restored data is no longer on etcd's volume: start a new restore");
  return {};
}

export async function perform(given: unknown, folders: Folders): Promise<TaskResult> {
  const ajv = new Ajv({ strict: false });
  if (!ajv.validate<Task>(Task, given)) throw new Error(`this is not a task: ${ajv.errorsText()}`);
  // A server that was killed has left it.
  if ((given.action === 'record' || given.action === 'remove') && given.storage.claimName)
    await releaseRoom(join(folders.claim, given.file));
  switch (given.action) {
    case 'take':
      return take(given, folders);
    case 'swap':
      return swap(folders);
    case 'remove':
      return remove(given, folders);
    case 'open':
      return open(given, folders);
    case 'record':
      return record(given, folders);
    case 'list':
      return list(given, folders);
    default:
      return read(given, folders);
  }
}
