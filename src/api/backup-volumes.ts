import type { V1NodeSelector } from '@kubernetes/client-node';
import * as Type from 'typebox/type';
import * as schema from './schema.js';

const { choice, count, flag, listOf, optional, section, text } = schema;

// The parts of a backup and a restore that are about the data in a tenant's volumes.

export const DEFAULT_QUIESCE_SECONDS = 300;
/** Each has an entry in the status, and the host stores no object of more than 1.5 MB. */
export const MOST_VOLUMES = 500;

const argv = (description: string): Type.TArray<Type.TString> =>
  Type.Array(Type.String({ maxLength: 4096 }), { description, minItems: 1, maxItems: 64 });

const Commands = Type.Object({
  namespace: schema.namespaceName('The commands run in pods of this namespace of the tenant.'),
  ...optional({
    podLabels: schema.labelValues(
      'The commands run in the pods that have these labels and use a claim of the backup. Default: any labels.',
    ),
    container: text("The commands run in this container. Default: the pod's first."),
    after: argv('This runs once the volumes are copied, and also if `before` or the copy has failed.'),
  }),
  before: argv(
    'This makes the files safe to copy. It is a program and its arguments, with no shell. It may be run twice.',
  ),
});

export const BackupVolumes = section("These settings say how the data in the tenant's volumes is backed up.", {
  enabled: flag('If false, the backup holds only objects. Default: true.'),
  exclude: schema.withRule(
    schema.labelSelector("The tenant's claims that match this selector are left out. Default: none."),
    {
      rule: '(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)',
      message: 'an empty selector would leave out every claim: remove it, or set enabled to false',
    },
  ),
  includeAnnotated: flag(
    'If true, claims with the annotation `nested.cluster.x-k8s.io/backup=false` are copied too. Default: false.',
  ),
  snapshots: flag('If false, the files are copied from the volume even if the host has snapshots. Default: true.'),
  commands: listOf(Commands, 'These commands run in pods before and after their volumes are copied.', { maxItems: 32 }),
  allowStop: flag(
    'If true, the pods of a volume that has no snapshot and keeps changing are stopped for a last pass. Default: false.',
  ),
  repair: flag(
    'If true, all that earlier backups of volumes have stored is read first, and what is damaged is stored again. Default: a sample is read.',
  ),
  quiesceTimeoutSeconds: count(
    `Pods stay stopped, or between their commands, for at most this many seconds. The command after the copy waits while the manager is down. Default: ${DEFAULT_QUIESCE_SECONDS}.`,
    { minimum: 5, maximum: 86_400 },
  ),
});
export type BackupVolumes = Type.Static<typeof BackupVolumes>;

const claimNames = (description: string): Type.TArray<Type.TString> =>
  listOf(
    text('This names a claim of the tenant as namespace/name.', {
      maxLength: 317,
      pattern: '^[-a-z0-9]+/[-a-z0-9.]+$',
    }),
    description,
    { minItems: 1 },
  );

export const RestoreVolumes = section("These settings say which of the backup's volumes are restored, and where.", {
  enabled: flag('If false, only the objects are restored, and the present volumes stay in use. Default: true.'),
  claims: claimNames(
    "Only these claims are restored. The tenant's objects stay as they are, and its API keeps running.",
  ),
  skipClaims: claimNames('The volumes of these claims are not restored.'),
  allowTorn: flag('If true, volumes that changed while they were copied are restored too. Default: false.'),
  storageClassName: schema.objectName(
    "The new volumes are of this StorageClass of the host. Default: the class that a new claim would get, or else the host's default.",
  ),
});
export type RestoreVolumes = Type.Static<typeof RestoreVolumes>;

const bytes = (description: string): Type.TInteger => Type.Integer({ format: 'int64', description });

export const CONSISTENCIES = ['Snapshot', 'Clone', 'Commands', 'Stopped', 'Unchanged', 'Torn'] as const;
export type Consistency = (typeof CONSISTENCIES)[number];

/** One volume of a backup or a restore. A backup stores the same beside its file. */
export const VolumeCopy = Type.Object({
  claim: text("This is the tenant's claim, as namespace/name.", { maxLength: 317 }),
  volume: text('This is the PersistentVolume that was backed up.'),
  phase: choice(
    ['Pending', 'Copying', 'Quiescing', 'Completed', 'Failed', 'Skipped'],
    'A volume is Quiescing while it waits for its commands or its stop, and during the last pass.',
  ),
  ...optional({
    message: text('This says why the volume failed, waits, was skipped or is torn.', { maxLength: 1024 }),
    consistency: choice(CONSISTENCIES, 'This says what makes the copy usable. A Torn copy may not be.'),
    bytes: bytes("The volume's files have this many bytes."),
    copiedBytes: bytes('This many of them have been copied.'),
    addedBytes: bytes('The backup added this many bytes to the storage for the volume.'),
    snapshotID: text("This is restic's ID of the copy.", { pattern: '^[0-9a-f]{64}$' }),
    newVolume: text('A restore has made this PersistentVolume.'),
    claimUID: text("This is the UID of the tenant's claim."),
    released: flag("If true, the tenant's claim had been deleted, and the volume was retained."),
    reclaimPolicy: choice(['Retain', 'Delete'], 'The volume had this reclaim policy in the tenant.'),
    size: text('The claim asked for this size.', { maxLength: 32 }),
    capacity: text('The volume had this capacity.', { maxLength: 32 }),
    accessModes: Type.Array(Type.String({ maxLength: 32 }), {
      description: 'The claim had these access modes.',
      maxItems: 4,
    }),
    volumeMode: text('The claim had this volume mode.', { maxLength: 32 }),
    storageClassName: text('The claim named this StorageClass in the tenant.'),
    hostClassName: text('The volume was of this StorageClass of the host.'),
    nodeAffinity: schema.passedOn<V1NodeSelector>('The volume was used on these nodes of the host.'),
  }),
});
export type VolumeCopy = Type.Static<typeof VolumeCopy>;

export const volumeCopies = (description: string): Type.TArray<typeof VolumeCopy> =>
  Type.Array(VolumeCopy, { description, maxItems: MOST_VOLUMES + 1 });

/** Whether the backup has a copy of the volume that is restored by default. */
export const isGood = ({ phase, consistency }: VolumeCopy): boolean => phase === 'Completed' && consistency !== 'Torn';
