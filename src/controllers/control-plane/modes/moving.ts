import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import { moveBackupName } from '../../../api/names.js';
import { STOPPED_FOR_MOVE } from '../../../api/nested-control-plane.js';
import { isReplacing } from '../../../api/nested-restore.js';
import { isAwake } from '../../../api/sleep.js';
import { timestamp } from '../../../kube/clock.js';
import { findCondition } from '../../../kube/conditions.js';
import { isDeleting } from '../../../kube/objects.js';
import { readStorageSecrets } from '../../backup/storage-secrets.js';
import { ofCluster } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import { isEphemeral } from '../etcd/settings.js';
import { copyWhileRunning } from '../move/first-copy.js';
import { isLeaving, prepareMove } from '../move/prepare.js';
import type { ControlPlaneOutcome, Scope } from '../scope.js';
import { stopControlPlane, type StopRequest } from './stopped.js';

const { Movable } = ConditionType;

/** Stops all but etcd, and then takes the backup that stands in for etcd's volume on the target. */
export async function reconcileMoving(scope: Scope, request: StopRequest): Promise<ControlPlaneOutcome> {
  const { context, object, conditions } = scope;
  const stopped = await stopControlPlane(scope, request);
  if (!stopped.isStopped) {
    conditions.set(Movable, { reason: Progress.StoppedForMove, message: 'Waiting for the API servers to stop' });
    return stopped;
  }
  await conditions.phase(Movable, () => prepareMove(scope));
  conditions.set(Movable);

  const isRecorded = object.status?.stoppedFor === STOPPED_FOR_MOVE && object.status.workloadsStoppedAt;
  return isRecorded
    ? stopped
    : { ...stopped, status: { ...stopped.status, workloadsStoppedAt: timestamp(context.now()) } };
}

/** A move that is asked for and can begin. Why one cannot goes in the condition Movable. */
export async function findMove(scope: Scope): Promise<StopRequest | undefined> {
  const { desired, object, conditions } = scope;
  if (!isLeaving(desired) || !isAwake(object)) return undefined;
  return conditions.phase(Movable, () => admitMove(scope));
}

async function admitMove(scope: Scope): Promise<StopRequest> {
  const { context, desired, cluster } = scope;
  const { status } = scope.object;
  if (isEphemeral(desired))
    throw new NotReadyError(
      Fault.InvalidSetting,
      'A tenant with Ephemeral etcd storage cannot be restored, and so cannot move',
    );
  const restores = ofCluster(context.caches.restores, cluster.metadata);
  if (
    (status?.stoppedFor ?? STOPPED_FOR_MOVE) !== STOPPED_FOR_MOVE ||
    restores.some((one) => isReplacing(one) || one.status?.phase === 'Filling')
  ) {
    throw new NotReadyError(Progress.Restoring, 'Waiting for a restore to end');
  }
  if (!desired.initialized)
    throw new NotReadyError(Progress.WaitingForControlPlane, 'The control plane has no data to move yet');
  const { storage, leaveVolumes } = desired.spec.prepareMove ?? {};
  if (storage) await readStorageSecrets(context, desired.namespace, storage);
  const earlier = context.caches.backups.get({ namespace: desired.namespace, name: moveBackupName(desired.cluster) });
  if (!status?.stoppedFor && earlier && isDeleting(earlier)) {
    const message = `Waiting for NestedBackup ${earlier.metadata.name} to be deleted: ${findCondition(earlier, 'Ready')?.message}`;
    throw new NotReadyError(Progress.WaitingForDeletion, message);
  }
  if (storage && !leaveVolumes && !status?.stoppedFor) await copyWhileRunning(scope, storage);
  const message = 'Stopped for a move: remove spec.prepareMove to start again on this host';
  return { id: STOPPED_FOR_MOVE, keepsEtcd: true, why: { reason: Progress.StoppedForMove, message } };
}
