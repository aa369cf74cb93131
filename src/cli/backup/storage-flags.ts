import type { Command } from 'commander';
import type { BackupStorage } from '../../api/backup-storage.js';

export interface StorageFlags {
  readonly claim?: string;
  readonly s3?: string;
  readonly s3Region?: string;
  readonly s3Secret?: string;
  readonly passphraseSecret?: string;
}

export function withS3Flags(command: Command): Command {
  return command
    .option('--s3 <url>', 'the service, the bucket and any folder, as in https://s3.example.com/bucket/folder')
    .option('--s3-region <name>', "the bucket's region (default: ask the service)")
    .option('--s3-secret <name>', 'a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY')
    .option('--passphrase-secret <name>', 'a Secret whose key "passphrase" encrypts the file');
}

export const withStorageFlags = (command: Command): Command =>
  withS3Flags(command.option('--claim <name>', "a PersistentVolumeClaim in the Cluster's namespace"));

export function storageOf({ claim, s3, s3Region, s3Secret, passphraseSecret }: StorageFlags): BackupStorage {
  if (!claim === !s3)
    throw new Error(
      claim ? 'give --claim or --s3, not both' : 'no storage is given for the backup file: pass one, such as --s3 URL',
    );
  if (!passphraseSecret) throw new Error('backups are encrypted: name a Secret with --passphrase-secret');
  if (!s3) return { claimName: claim, passphraseSecretName: passphraseSecret };
  const [, endpoint, bucket, prefix] = /^(https?:\/\/[^/@]+)\/([^/]+)(?:\/(.*?))?\/?$/.exec(s3) ?? [];
  if (!endpoint || !bucket)
    throw new Error('--s3 must be a URL with a bucket and no user, such as https://s3.example.com/bucket');
  if (!s3Secret) throw new Error('--s3 needs --s3-secret');
  return {
    s3: { endpoint, bucket, region: s3Region, secretName: s3Secret },
    prefix: prefix || undefined,
    passphraseSecretName: passphraseSecret,
  };
}
