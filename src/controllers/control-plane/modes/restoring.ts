import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import { initialRestoreName } from '../../../api/names.js';
import { needsStop, NESTED_RESTORES, type NestedRestore } from '../../../api/nested-restore.js';
import { findCondition } from '../../../kube/conditions.js';
import { ofCluster } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import { lookUp, ownedBy } from '../../owned.js';
import { findClaim, isOurs, isPlaceholder } from '../etcd/claim.js';
import { NOT_PREPARED } from '../move/prepare.js';
import type { ControlPlaneOutcome, Scope } from '../scope.js';
import { stopControlPlane, type StopRequest } from './stopped.js';

/** Keeps every pod stopped while the NestedRestore's controller replaces etcd's data. */
export function reconcileRestoring(scope: Scope, request: StopRequest): Promise<ControlPlaneOutcome> {
  scope.conditions.set(ConditionType.Movable, NOT_PREPARED);
  return stopControlPlane(scope, request);
}

function stopFor(restore: NestedRestore): StopRequest {
  const { name, uid = '' } = restore.metadata;
  const detail = findCondition(restore, 'Ready')?.message;
  const why =
    restore.status?.phase === 'Failed'
      ? { reason: Fault.RestoreFailed, message: `NestedRestore ${name} failed: ${detail}. Delete it to try again` }
      : { reason: Progress.Restoring, message: `Stopped for NestedRestore ${name}${detail ? `: ${detail}` : ''}` };
  return { id: uid, keepsEtcd: false, why };
}

/** A restore that is under way, or the one that a new control plane has to start from. */
export async function findRestore({ context, desired, object }: Scope): Promise<StopRequest | undefined> {
  const { namespace, cluster, initialized, spec, reference } = desired;
  const { restores } = context.caches;
  // One at a time: the one that the pods were stopped for goes on, and the rest wait in their order.
  const waiting = ofCluster(restores, { namespace, name: cluster }).filter(needsStop);
  const rank = ({ metadata, status }: NestedRestore): string =>
    `${status?.phase === 'Stopping' ? 1 : 0} ${metadata.uid === object.status?.stoppedFor ? 0 : 1} ${metadata.creationTimestamp} ${metadata.name}`;
  const [active] = waiting.sort((a, b) => rank(a).localeCompare(rank(b)));
  if (active) return stopFor(active);
  if (initialized || !spec.restoreFrom) return undefined;
  // An earlier Cluster's data may be newer than the backup, so its claim goes the usual way.
  const claim = await findClaim(context, desired, 0);
  if (claim && !isOurs(desired, claim) && !isPlaceholder(claim)) {
    if (!spec.prepareMove) return undefined;
    const message = `PersistentVolumeClaim ${claim.metadata.name} is from before a move, and lacks what was written since: delete the claims of this etcd. If they are the newer data, remove spec.prepareMove`;
    throw new NotReadyError(Fault.ClaimFromEarlierCluster, message);
  }

  const name = initialRestoreName(cluster, spec.restoreFrom);
  const wanted = {
    metadata: { name },
    spec: { clusterName: cluster, source: spec.restoreFrom, controlPlaneUID: reference.uid },
  };
  const restore =
    (await lookUp(context, restores, namespace, name)) ??
    restores.remember(await context.host.create(NESTED_RESTORES, ownedBy<NestedRestore>(desired, wanted)));
  return restore.status?.phase === 'Starting' || restore.status?.phase === 'Completed' ? undefined : stopFor(restore);
}
