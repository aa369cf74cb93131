import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { isReplacing, NESTED_RESTORES, type NestedRestore } from '../../api/nested-restore.js';
import { retryAfter } from '../../kube/controller.js';
import { isDeleting } from '../../kube/objects.js';
import { withAssignedIds } from '../assigned-ids.js';
import { clusterOf, controlPlaneOf } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { jobSpec } from '../control-plane/allowance/review.js';
import { desiredStateOf } from '../control-plane/desired-state.js';
import type { Lifecycle, ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import { type Owner, ownerFor } from '../owned.js';
import { removeRun } from './copy/clean-up.js';
import { isFinal, POLL_MILLISECONDS, removeJobs } from './job-runner.js';
import { stage, start, stop, swap, verify } from './restore-phases.js';
import { RestoreFailedError, type RestoreScope, type RestoreStep } from './restore-scope.js';
import { fill } from './restore-volumes.js';

const { Ready } = ConditionType;

const STOPPING_JOBS = { reason: Progress.WaitingForDeletion, message: "The restore's Jobs are being stopped" };

export function restoreLifecycle(context: Context): Lifecycle<NestedRestore> {
  return {
    informer: context.caches.restores,
    summary: Ready,
    ended: { isTrueOf: isFinal, cleanUp: (restore) => cleanUp(context, restore) },
    reconcile,
    revoke: async (_, restore) => {
      if (!clusterOf(context.caches, restore)) await removeRun(context, ownerOf(restore));
    },
    mustFinish: ({ status }) => status?.phase === 'Swapping' || status?.phase === 'Starting',
    // Deleting a restore cancels it, unless it has begun to swap the data. Then it has run to its end by now.
    finalize: async (_, restore) => ((await cleanUp(context, restore)) ? STOPPING_JOBS : undefined),
  };
}

const ownerOf = (restore: NestedRestore): Owner => ownerFor(NESTED_RESTORES, restore, restore.spec.clusterName);

/** Returns whether anything is left. The new claims go too, unless the tenant has been given them. */
async function cleanUp(context: Context, restore: NestedRestore): Promise<boolean> {
  return (
    (await removeRun(context, ownerOf(restore), isDeleting(restore) && !!restore.status?.volumes)) ||
    (await removeJobs(context, restore)).length > 0
  );
}

async function restoreScope({
  context,
  object: restore,
  cluster,
}: ReconcileScope<NestedRestore>): Promise<RestoreScope> {
  const controlPlane = controlPlaneOf(context.caches, cluster);
  const { phase } = restore.status ?? {};
  if (!controlPlane || (isDeleting(controlPlane) && isDeleting(cluster))) {
    if (phase && phase !== 'Verifying') throw new RestoreFailedError('The control plane has been deleted');
    throw new NotReadyError(
      Progress.WaitingForControlPlane,
      `Cluster ${cluster.metadata.name} has no NestedControlPlane`,
    );
  }
  const { uid } = controlPlane.metadata;
  if ((restore.status?.controlPlaneUID ?? restore.spec.controlPlaneUID ?? uid) !== uid) {
    throw new RestoreFailedError(
      'This restore was meant for another NestedControlPlane of this name, and has not touched this one. To restore this one, create a new NestedRestore',
    );
  }
  const owner = ownerOf(restore);
  const spec = await withAssignedIds(context, owner.namespace, controlPlane, jobSpec(context, controlPlane, cluster));
  const desired = desiredStateOf({ ...controlPlane, spec }, cluster, undefined, context.settings);
  return { context, restore, owner, cluster, controlPlane, desired };
}

const PHASES = { Verifying: verify, Filling: fill, Stopping: stop, Staging: stage, Swapping: swap, Starting: start };

async function reconcile(request: ReconcileScope<NestedRestore>): Promise<ReconcileOutcome<NestedRestore>> {
  const { object, conditions } = request;
  // From Stopping on, pods are down.
  const result = retryAfter(isReplacing(object) ? POLL_MILLISECONDS / 4 : POLL_MILLISECONDS);
  try {
    const scope = await restoreScope(request);
    const phase = object.status?.phase as keyof typeof PHASES | undefined;
    const { why, ...status }: RestoreStep = phase
      ? await PHASES[phase](scope)
      : { phase: 'Verifying' as const, controlPlaneUID: scope.controlPlane.metadata.uid };
    const missed = (status.volumes ?? object.status?.volumes)?.find((one) => one.phase === 'Failed');
    if (missed && status.phase === 'Completed') {
      const message = `All else was restored, but not the volume of ${missed.claim}: ${missed.message}. Restore that claim alone. If it is Lost, its earlier data is in status.replacedVolumes`;
      conditions.set(Ready, { reason: Fault.RestoreFailed, message });
      return { status: { ...status, phase: 'Failed' } };
    }
    const underWay = { reason: Progress.Restoring, message: status.phase ?? '' };
    conditions.set(Ready, status.phase === 'Completed' ? undefined : (why ?? underWay));
    return { status, result };
  } catch (error) {
    if (error instanceof RestoreFailedError) {
      conditions.set(Ready, { reason: Fault.RestoreFailed, message: error.message });
      return { status: { phase: 'Failed' } };
    }
    if (!(error instanceof NotReadyError)) throw error;
    conditions.set(Ready, error);
    return { result };
  }
}
