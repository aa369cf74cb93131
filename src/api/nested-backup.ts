import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { BackupStorage } from './backup-storage.js';
import { BackupVolumes, volumeCopies } from './backup-volumes.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import {
  choice,
  clusterName,
  commonStatus,
  count,
  fields,
  fixed,
  flag,
  passedOn,
  section,
  text,
  time,
} from './schema.js';

const Spec = Type.Object({
  clusterName: clusterName(),
  storage: fixed(BackupStorage),
  volumes: Type.Optional(BackupVolumes),
  deletionPolicy: Type.Optional(
    choice(
      ['Retain', 'Delete'],
      'This says what happens to the backup file and the copies of volumes when this object is deleted. Default: Retain.',
    ),
  ),
});

export interface PodCommands {
  /** The pod's name on the host. */
  readonly pod: string;
  /** The pod in the tenant, as `namespace/name`. */
  readonly origin: string;
  readonly container: string;
  /** It changes when the container restarts or the pod is replaced, which undoes what `before` did. */
  readonly containerID: string;
  readonly volumes: readonly string[];
  readonly before: readonly string[];
  readonly after?: readonly string[];
  /** The last of the two that has ended. */
  readonly done?: 'before' | 'after';
  readonly failure?: string;
}

const Status = fields({
  ...commonStatus,
  phase: choice(
    ['Running', 'Completed', 'PartiallyFailed', 'Failed'],
    'All phases but Running are final. A PartiallyFailed backup holds the objects, but it has missed a volume, has a torn one or did not store its list of volumes.',
  ),
  file: text('The backup file has this path in the bucket or the claim.', { maxLength: 1000 }),
  clusterUID: text('This is the UID of the Cluster that is backed up.'),
  sha256: text('This is the SHA-256 checksum of the file.'),
  bytes: Type.Integer({ format: 'int64', description: 'This is the size of the file in bytes.' }),
  formatVersion: count("This is the version of the file's format."),
  kubernetesVersion: text('The tenant ran this Kubernetes version when the backup was taken.'),
  takenAt: time('The snapshot began at this time.'),
  repository: text('The copies of the volumes are in the restic repository with this path.', { maxLength: 1000 }),
  volumes: volumeCopies("This lists the tenant's volumes, each with its progress and its result."),
  quiesce: section('This is set while pods are stopped, or are between their commands.', {
    step: choice(['Before', 'Copy', 'After'], 'The steps come in this order.'),
    until: time('The pods go on at this time at the latest.'),
    stopped: Type.Array(Type.String(), { description: 'The pods of these PersistentVolumes are stopped.' }),
    commands: Type.Array(passedOn<PodCommands>('These are the commands of one pod.'), {
      description: 'These commands have been run or are about to be.',
    }),
  }),
});

export interface NestedBackup extends KubeObject {
  spec: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_BACKUPS: Kind<NestedBackup> = {
  ...inGroup('controlplane', 'NestedBackup'),
  shortName: 'nbk',
  description: "A NestedBackup takes one encrypted copy of a tenant's objects and volumes.",
  spec: Spec,
  status: Status,
  columns: [
    { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
    { name: 'Bytes', type: 'integer', jsonPath: '.status.bytes' },
    conditionColumn('Reason', 'Ready', 'reason'),
    { name: 'File', type: 'string', jsonPath: '.status.file', priority: 1 },
  ],
};

export const DEFAULT_KEPT_BACKUPS = 7;

export const SCHEDULE_FIELDS = {
  storage: BackupStorage,
  volumes: Type.Optional(BackupVolumes),
  schedule: text(
    'Backups start at these times. Give five cron fields in UTC, such as `0 3 * * *`, or a word such as `@daily`.',
  ),
  keep: Type.Optional(
    count(
      `The schedule keeps this many completed backups, and deletes older ones together with their files. Default: ${DEFAULT_KEPT_BACKUPS}.`,
      { minimum: 1 },
    ),
  ),
  suspend: Type.Optional(flag('If true, the schedule starts no new backup. Default: false.')),
};

const ScheduleSpec = Type.Object({ clusterName: clusterName(), ...SCHEDULE_FIELDS });

const ScheduleStatus = fields({
  ...commonStatus,
  lastScheduleTime: time('The last backup that the schedule started was due at this time.'),
  lastSuccessTime: time('The newest completed backup was taken at this time.'),
});

export interface NestedBackupSchedule extends KubeObject {
  spec: Type.Static<typeof ScheduleSpec>;
  status?: Type.Static<typeof ScheduleStatus>;
}

export const NESTED_BACKUP_SCHEDULES: Kind<NestedBackupSchedule> = {
  ...inGroup('controlplane', 'NestedBackupSchedule'),
  shortName: 'nbks',
  description: 'A NestedBackupSchedule creates NestedBackups at set times, and deletes old ones.',
  spec: ScheduleSpec,
  status: ScheduleStatus,
  columns: [
    { name: 'Schedule', type: 'string', jsonPath: '.spec.schedule' },
    conditionColumn('Ready', 'Ready'),
    { name: 'Last success', type: 'date', jsonPath: '.status.lastSuccessTime' },
  ],
};
