import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { BackupStorage } from './backup-storage.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import { choice, clusterName, commonStatus, count, fields, fixed, text, time } from './schema.js';

const apiVersion = `controlplane.cluster.x-k8s.io/${API_VERSION}`;

const Spec = Type.Object({
  clusterName: clusterName(),
  storage: fixed(BackupStorage),
  deletionPolicy: Type.Optional(
    choice(['Retain', 'Delete'], 'What becomes of the file with this object. Default: Retain.'),
  ),
});

const Status = fields({
  ...commonStatus,
  phase: choice(['Running', 'Completed', 'Failed'], 'Completed and Failed are final.'),
  file: text('Its path in the bucket or claim.', { maxLength: 1000 }),
  sha256: text('The checksum of the file.'),
  bytes: Type.Integer({ format: 'int64', description: 'The size of the file.' }),
  formatVersion: count("The version of the file's format."),
  kubernetesVersion: text('The version that the tenant ran.'),
  takenAt: time('When the snapshot began.'),
});

export interface NestedBackup extends KubeObject {
  spec: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_BACKUPS: Kind<NestedBackup> = {
  apiVersion,
  kind: 'NestedBackup',
  plural: 'nestedbackups',
  shortName: 'nbk',
  description: "One encrypted copy of a tenant's objects.",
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

const ScheduleSpec = Type.Object({
  clusterName: clusterName(),
  storage: BackupStorage,
  schedule: text('When, as five cron fields in UTC, such as `0 3 * * *`, or a word such as `@daily`.'),
  keep: Type.Optional(
    count(`How many completed backups to keep. Older ones go with their files. Default: ${DEFAULT_KEPT_BACKUPS}.`, {
      minimum: 1,
    }),
  ),
  suspend: Type.Optional(Type.Boolean({ description: 'Start no backup. Default: false.' })),
});

const ScheduleStatus = fields({
  ...commonStatus,
  lastScheduleTime: time('When a backup was last due.'),
  lastSuccessTime: time('When the newest completed backup was taken.'),
});

export interface NestedBackupSchedule extends KubeObject {
  spec: Type.Static<typeof ScheduleSpec>;
  status?: Type.Static<typeof ScheduleStatus>;
}

export const NESTED_BACKUP_SCHEDULES: Kind<NestedBackupSchedule> = {
  apiVersion,
  kind: 'NestedBackupSchedule',
  plural: 'nestedbackupschedules',
  shortName: 'nbks',
  description: 'Makes NestedBackups at set times, and deletes old ones.',
  spec: ScheduleSpec,
  status: ScheduleStatus,
  columns: [
    { name: 'Schedule', type: 'string', jsonPath: '.spec.schedule' },
    conditionColumn('Ready', 'Ready'),
    { name: 'Last success', type: 'date', jsonPath: '.status.lastSuccessTime' },
  ],
};
