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
import { EtcdClient } from '../etcd/client.js';
import { parseKeyring } from '../pki/keyring.js';
import { FORMAT_VERSION, type Header, pack, unpack } from './archive.js';
import { onceReachable } from './reachable.js';
import { flush, readSecretFile, storeFor } from './store.js';
import { DATA, type Folders, seal, SEAL_KEY, SNAPSHOT_FILE, Task, type TaskResult } from './task.js';

type TaskOf<Action> = Task & { action: Action };

// etcd sets aside two log files of 64 MB, and needs some room to write.
const LOG_BYTES = 192 * 2 ** 20;

async function checksum(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

async function take({ storage, file, etcdHost, about }: TaskOf<'take'>, folders: Folders): Promise<TaskResult> {
  const tls = (key: string): string => readSecretFile(folders.etcd, key);
  const identity = { cert: tls('etcd-client.crt'), key: tls('etcd-client.key') };
  const etcd = new EtcdClient(
    etcdHost,
    { servername: etcdHost, ca: tls('etcd-ca.crt'), identity },
    new Agent({ keepAlive: true, maxSockets: 1 }),
  );
  const keys = parseKeyring(readSecretFile(folders.keys, KEYRING_KEY));
  if (!keys) throw new Error("the tenant's encryption keys are unreadable: restore the Cluster's encryption Secret");

  await onceReachable(() => etcd.status());
  const takenAt = new Date().toISOString();
  const { revision, bytes: snapshot } = await etcd.snapshot();
  const header: Header = { formatVersion: FORMAT_VERSION, ...about, takenAt, revision, keys: [...keys] };
  const local = join(folders.scratch, 'backup.age');
  await pipeline(
    await pack(readSecretFile(folders.passphrase, PASSPHRASE_KEY), header, snapshot),
    createWriteStream(local),
  );
  const [sha256, bytes] = [await checksum(local), statSync(local).size];

  const store = storeFor(storage, folders);
  await store.put(file, local);
  await rm(local);
  await store.download(file, local);
  if ((await checksum(local)) !== sha256)
    throw new Error(`${file} reads back differently from how it was written: check the storage`);
  return { sha256, bytes, formatVersion: FORMAT_VERSION, kubernetesVersion: about.kubernetesVersion, takenAt };
}

/** Both read the whole file. `fetch` also leaves the snapshot for etcdutl, and room for what that makes. */
async function read(task: TaskOf<'verify' | 'fetch'>, folders: Folders): Promise<TaskResult> {
  const local = join(folders.scratch, 'backup.age');
  await storeFor(task.storage, folders).download(task.file, local);
  const sha256 = await checksum(local);
  if (task.sha256 && task.sha256 !== sha256) {
    throw new Error(`the file is damaged: its checksum is ${sha256}, and should be ${task.sha256}`);
  }
  const { header, snapshot } = await unpack(
    readSecretFile(folders.passphrase, PASSPHRASE_KEY),
    createReadStream(local),
  );
  await pipeline(snapshot, createWriteStream(task.action === 'fetch' ? join(folders.scratch, SNAPSHOT_FILE) : devNull));
  await rm(local);
  const { kubernetesVersion, revision, keys } = header;
  if (task.action === 'verify')
    return { sha256, kubernetesVersion, revision, origin: `${header.namespace}/${header.cluster}` };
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
  switch (given.action) {
    case 'take':
      return take(given, folders);
    case 'swap':
      return swap(folders);
    case 'remove':
      await storeFor(given.storage, folders).remove(given.file);
      return {};
    default:
      return read(given, folders);
  }
}
