import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as Type from 'typebox/type';
import { BackupStorage } from '../api/backup-storage.js';
import type { VolumeCopy } from '../api/backup-volumes.js';
import type { CatalogEntry } from './catalog.js';

// What the manager asks of a Job, and what the Job answers in its termination message.

/** Where a Job's volumes are mounted. */
export const FOLDERS = {
  passphrase: '/etc/capn/passphrase',
  s3: '/etc/capn/s3',
  etcd: '/etc/capn/etcd',
  keys: '/etc/capn/keys',
  seal: '/etc/capn/seal',
  run: '/etc/capn/run',
  engine: '/run/capn',
  claim: '/var/lib/backups',
  scratch: '/var/lib/scratch',
  data: '/var/lib/etcd',
} as const;

export type Folders = Readonly<Record<keyof typeof FOLDERS, string>>;

export const SNAPSHOT_FILE = 'snapshot.db';
/** In the folder `engine`: what restic and rclone need to open the repository. */
export const ENVIRONMENT_FILE = 'environment';
/** In the folder `run`: the list of volumes to store. */
export const VOLUMES_KEY = 'volumes.json';
/** On etcd's volume: the data in use, the restored data before the swap, and the data that it replaced. */
export const DATA = { live: 'data', staged: 'restored', replaced: 'before-restore' } as const;

const place = { storage: BackupStorage, file: Type.String() };

export const Task = Type.Union([
  Type.Object({
    action: Type.Literal('take'),
    ...place,
    etcdHost: Type.String(),
    withVolumes: Type.Optional(Type.Boolean()),
    about: Type.Object({ namespace: Type.String(), cluster: Type.String(), kubernetesVersion: Type.String() }),
  }),
  Type.Object({
    action: Type.Union([Type.Literal('verify'), Type.Literal('fetch')]),
    ...place,
    sha256: Type.Optional(Type.String()),
    /** `list` also reads the list of volumes, and `open` prepares for restic to read them. */
    volumes: Type.Optional(Type.Enum(['list', 'open'])),
  }),
  // With the Cluster that the backup is of, this and `record` also prepare for restic to free space.
  Type.Object({ action: Type.Literal('remove'), ...place, origin: Type.Optional(Type.String()) }),
  Type.Object({ action: Type.Literal('open'), ...place, origin: Type.String(), mustExist: Type.Boolean() }),
  Type.Object({
    action: Type.Literal('record'),
    ...place,
    sha256: Type.String(),
    origin: Type.Optional(Type.String()),
  }),
  Type.Object({ action: Type.Literal('list'), storage: BackupStorage, cluster: Type.Optional(Type.String()) }),
  Type.Object({ action: Type.Literal('swap') }),
]);

export type Task = Type.Static<typeof Task>;

export interface TaskResult {
  readonly sha256?: string;
  readonly bytes?: number;
  readonly formatVersion?: number;
  readonly kubernetesVersion?: string;
  readonly takenAt?: string;
  /** The Cluster that the backup is of, as `namespace/name`. */
  readonly origin?: string;
  readonly revision?: number;
  /** The backup's keyring, encrypted for the manager. */
  readonly sealedKeys?: string;
  /** A termination message has no room for this, so it is the last line of the log. */
  readonly details?: TaskDetails;
}

export interface TaskDetails {
  readonly volumes?: readonly VolumeCopy[];
  readonly backups?: readonly CatalogEntry[];
}

// Anyone who can read pods can read a termination message, so keys cross it under a one-time key.

export const SEAL_KEY = 'key';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const newSealKey = (): string => randomBytes(32).toString('hex');

export function seal(key: string, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, 'hex'), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

export function unseal(key: string, sealed: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'hex'), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
}
