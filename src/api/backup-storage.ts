import * as Type from 'typebox/type';
import { RestoreVolumes } from './backup-volumes.js';
import { described, flag, objectName, optional, rules, section, text } from './schema.js';

/** The keys of the Secrets that a storage names. */
export const PASSPHRASE_KEY = 'passphrase';
export const S3_KEYS = { id: 'AWS_ACCESS_KEY_ID', secret: 'AWS_SECRET_ACCESS_KEY', ca: 'ca.crt' } as const;

const relativePath = (description: string, maxLength: number): Type.TString =>
  text(description, {
    maxLength,
    ...rules({
      rule: "self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*(/[A-Za-z0-9_][-A-Za-z0-9_.]*)*$')",
      message: 'must be a relative path of letters, digits and -_. in which no part begins with a dot',
    }),
  });

const S3 = Type.Object(
  {
    endpoint: text(
      'This is the URL of the storage service, such as https://s3.eu-west-1.amazonaws.com.',
      rules({
        rule: "self.matches('^https?://[^\\\\s/?#@]+/?$')",
        message: 'must be an http or https URL with no path',
      }),
    ),
    bucket: text('The files go into this bucket, which must already exist.', {
      maxLength: 63,
      pattern: '^[a-z0-9][-a-z0-9.]+[a-z0-9]$',
    }),
    region: Type.Optional(
      text("This is the bucket's region. Default: the region that the storage service reports.", {
        pattern: '^[-A-Za-z0-9_]+$',
      }),
    ),
    secretName: objectName(
      `This names a Secret with the keys \`${S3_KEYS.id}\`, \`${S3_KEYS.secret}\` and, for a private CA, \`${S3_KEYS.ca}\`.`,
    ),
  },
  { description: 'The files are kept in this S3-compatible storage.' },
);

export const BackupStorage = Type.Object(
  {
    ...optional({
      s3: S3,
      claimName: objectName("The files are kept in this PersistentVolumeClaim of the Cluster's namespace."),
      prefix: relativePath('New files go under this folder.', 200),
    }),
    passphraseSecretName: objectName(
      `This names a Secret whose key \`${PASSPHRASE_KEY}\` encrypts the file. Keep a copy of it outside the host, because the file cannot be restored without it.`,
    ),
  },
  {
    description: 'These settings say where backup files are kept.',
    ...rules({ rule: 'has(self.s3) != has(self.claimName)', message: 'give exactly one of s3 and claimName' }),
  },
);

export const BackupSource = section(
  'This says which backup to restore.',
  {
    backupName: objectName('This names a NestedBackup in the same namespace.'),
    storage: described(BackupStorage, 'These settings say where the file is, if there is no NestedBackup for it.'),
    file: relativePath(
      "This is the file's whole path in the bucket or the claim, as in a NestedBackup's status.file.",
      1000,
    ),
    sha256: text('If set, the file must have this SHA-256 checksum.', { pattern: '^[0-9a-f]{64}$' }),
    suspendCronJobs: flag(
      'If true, the restored CronJobs are suspended before any of them can run. Default: true for a new control plane and for a backup of another Cluster. A move never suspends them.',
    ),
    suspendJobs: flag(
      'If true, every unfinished Job is suspended along with the CronJobs, and not only those of CronJobs. Default: false.',
    ),
    volumes: RestoreVolumes,
  },
  rules({
    rule: 'has(self.backupName) != has(self.storage) && has(self.storage) == has(self.file)',
    message: 'give either backupName, or storage and file',
  }),
);

export type BackupStorage = Type.Static<typeof BackupStorage>;
export type BackupSource = Type.Static<typeof BackupSource>;
