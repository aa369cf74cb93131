import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { BackupSource } from './backup-storage.js';
import { volumeCopies } from './backup-volumes.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { choice, clusterName, commonStatus, fields, fixed, flag, passedOn, text, withRule } from './schema.js';

const Spec = Type.Object({
  clusterName: clusterName(),
  source: fixed(
    withRule(BackupSource, {
      rule: '!has(self.volumes) || !has(self.volumes.claims) || !has(self.volumes.enabled) || self.volumes.enabled',
      message: 'cannot name volumes.claims while volumes.enabled is false',
    }),
  ),
  controlPlaneUID: Type.Optional(
    text(
      'If set, only the NestedControlPlane with this UID is restored, so that a copy of this object on another host does nothing.',
    ),
  ),
});

const names = (description: string): Type.TArray<Type.TString> => Type.Array(Type.String(), { description });

const Status = fields({
  ...commonStatus,
  phase: choice(
    ['Verifying', 'Filling', 'Stopping', 'Staging', 'Swapping', 'Starting', 'Completed', 'Failed'],
    "A restore goes through the phases in this order. The tenant's data changes only in Swapping, which cannot be cancelled.",
  ),
  source: passedOn<BackupSource>('This is the file that was verified, in the same form as `spec.source`.'),
  controlPlaneUID: text('This is the UID of the NestedControlPlane that is being restored.'),
  snapshotRevision: Type.Integer({
    format: 'int64',
    description: 'etcd was at this revision when the backup was taken.',
  }),
  backupOf: text('The backup is of this Cluster, as namespace/name.', { maxLength: 317 }),
  volumes: volumeCopies("This lists the backup's volumes, each with its progress and its result."),
  replacedVolumes: names('These PersistentVolumes of the host hold the data that was replaced, and are retained.'),
  claimsBound: flag("This is true once the tenant's claims name their new volumes."),
  missingVolumes: names(
    "This lists up to 100 of the tenant's claims, as namespace/name, whose volumes are no longer on the host.",
  ),
  keptVolumes: names('This lists up to 100 claims in the workload namespace that the restored tenant does not know.'),
  suspendedCronJobs: names(
    "This lists up to 100 of the tenant's CronJobs, as namespace/name, that this restore suspended.",
  ),
  suspendedJobs: names('This lists up to 100 unfinished Jobs, as namespace/name, that this restore suspended.'),
});

export interface NestedRestore extends KubeObject {
  spec: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_RESTORES: Kind<NestedRestore> = {
  ...inGroup('controlplane', 'NestedRestore'),
  shortName: 'nrs',
  description: "A NestedRestore replaces a tenant's objects and volumes with those of a backup. It acts only once.",
  spec: Spec,
  status: Status,
  columns: [{ name: 'Phase', type: 'string', jsonPath: '.status.phase' }, conditionColumn('Reason', 'Ready', 'reason')],
};

/** Whether the restored data has CronJobs that are yet to be suspended. No controller manager may run until then. */
export const awaitsSuspension = ({ status }: NestedRestore): boolean =>
  status?.phase === 'Starting' && !!status.source?.suspendCronJobs && !status.suspendedCronJobs;

/** Whether it restores some claims, and leaves the tenant's objects alone. */
export const isForClaims = ({ spec }: NestedRestore): boolean => !!spec.source.volumes?.claims;

/** Whether the tenant's claims and the host's may disagree. The syncer must not run until they agree again. */
export const awaitsBinding = ({ status }: NestedRestore): boolean =>
  (status?.phase === 'Swapping' || status?.phase === 'Starting') && !status.claimsBound;

/** Whether it has begun to change the tenant, or to stop it. */
export const isReplacing = ({ status }: NestedRestore): boolean =>
  ['Stopping', 'Staging', 'Swapping', 'Starting'].includes(status?.phase ?? '');

/** Whether the tenant's control plane has to be down for it. */
export const needsStop = (restore: NestedRestore): boolean =>
  isReplacing(restore) && restore.status?.phase !== 'Starting' && !isForClaims(restore);
