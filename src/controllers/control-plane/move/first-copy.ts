import type { BackupStorage } from '../../../api/backup-storage.js';
import type { BackupVolumes } from '../../../api/backup-volumes.js';
import { Fault, Progress } from '../../../api/conditions.js';
import { clusterLabels, DATA_OF_ANNOTATION, MOVE_LABEL } from '../../../api/labels.js';
import { firstCopyName } from '../../../api/names.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../../api/nested-backup.js';
import { findCondition } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { isDeleting } from '../../../kube/objects.js';
import { ONE_POD } from '../../backup/copy/back-up.js';
import { isFinal } from '../../backup/job-runner.js';
import { wantsTurn } from '../../backup/turns.js';
import { workloadClaims } from '../../backup/volumes.js';
import { ofCluster } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import { lookUp, nameTaken } from '../../owned.js';
import type { BaseScope } from '../scope.js';

// A move copies the volumes once while the tenant runs. The backup after the stop then has only the changes to copy.

/** Whatever a move leaves out is lost. Only a pass over the same files as before can tell which have not changed. */
export const MOVE_VOLUMES: BackupVolumes = { includeAnnotated: true, snapshots: false };

export async function removeFirstCopy({ context, desired }: BaseScope): Promise<void> {
  const backup = context.caches.backups.get({ namespace: desired.namespace, name: firstCopyName(desired.cluster) });
  if (backup?.metadata.labels?.[MOVE_LABEL] && !isDeleting(backup)) await context.host.delete(NESTED_BACKUPS, backup);
}

/** Throws until the first copy has ended, and if it shows that a volume cannot follow. The tenant then runs on. */
export async function copyWhileRunning(scope: BaseScope, storage: BackupStorage): Promise<void> {
  const { context, desired } = scope;
  const { namespace, cluster, reference } = desired;
  if ((await workloadClaims(context, desired)).length === 0) return;
  const metadata = {
    namespace,
    name: firstCopyName(cluster),
    labels: { ...clusterLabels(cluster), [MOVE_LABEL]: 'true' },
    annotations: { [DATA_OF_ANNOTATION]: reference.uid },
  };
  const spec: NestedBackup['spec'] = { clusterName: cluster, storage, volumes: MOVE_VOLUMES, deletionPolicy: 'Delete' };
  const { backups } = context.caches;
  const backup =
    (await lookUp(context, backups, namespace, metadata.name)) ??
    backups.remember(await context.host.create(NESTED_BACKUPS, { metadata, spec }));
  if (!backup.metadata.labels?.[MOVE_LABEL]) throw nameTaken(backup);
  const subject = `NestedBackup ${metadata.name}`;
  const { reason, message: detail = 'it is starting' } = findCondition(backup, 'Ready') ?? {};
  const isOurs = backup.metadata.annotations?.[DATA_OF_ANNOTATION] === reference.uid;
  if (isDeleting(backup) || !isOurs || !sameJson(backup.spec.storage, storage)) {
    await removeFirstCopy(scope);
    throw new NotReadyError(Progress.WaitingForDeletion, `${subject} is being replaced: ${detail}`);
  }
  if (!isFinal(backup))
    throw new NotReadyError(Progress.BackingUp, `The tenant runs on during a first copy: ${detail}`);
  // The target has only the storage, so it needs the list of volumes there.
  if (backup.status?.phase === 'Failed' || reason === Fault.VolumesNotListed)
    throw new NotReadyError(Fault.BackupFailed, `${subject} failed: ${detail}. Delete it to try again`);
  // A claim that only one pod may use can be read once that pod has stopped.
  const missed = backup.status?.volumes?.find(({ phase, message }) => phase === 'Failed' && message !== ONE_POD);
  if (!missed) {
    const busy = ofCluster(backups, scope.cluster.metadata).find((one) => one !== backup && wantsTurn(context, one));
    if (!busy) return;
    throw new NotReadyError(
      Progress.BackingUp,
      `The tenant runs on until NestedBackup ${busy.metadata.name} has ended`,
    );
  }
  const message = `The volume of ${missed.claim} cannot follow the tenant: ${missed.message}. Delete ${subject} to try again, or set spec.prepareMove.leaveVolumes to move without any volume's data`;
  throw new NotReadyError(Fault.VolumesWouldStay, message);
}
