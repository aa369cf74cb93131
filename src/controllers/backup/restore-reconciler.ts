import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady, Progress } from '../../api/conditions.js';
import { NESTED_RESTORES, type NestedRestore } from '../../api/nested-restore.js';
import { type Controller, DONE, retryAfter } from '../../kube/controller.js';
import { isDeleting } from '../../kube/objects.js';
import { controlPlaneOf } from '../caches.js';
import { type Conditions, NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { jobSpec } from '../control-plane/allowance/review.js';
import { desiredStateOf } from '../control-plane/desired-state.js';
import type { Lifecycle, ReconcileOutcome } from '../lifecycle.js';
import { ownerFor } from '../owned.js';
import { isFinal, ownerOfJob, POLL_MILLISECONDS, removeJobs, unfinishedBeside } from './job-runner.js';
import { RestoreFailedError, type RestoreScope, stage, start, stop, swap, verify } from './restore-phases.js';

const { Ready } = ConditionType;

export function restoreLifecycle(context: Context): Lifecycle<NestedRestore> {
  return {
    informer: context.caches.restores,
    summary: Ready,
    ended: { isTrueOf: isFinal, cleanUp: (restore) => removeJobs(context, restore) },
    reconcile: (restore, cluster, conditions) => reconcile(context, restore, cluster, conditions),
    mustFinish: ({ status }) => status?.phase === 'Swapping' || status?.phase === 'Starting',
    finalize: (restore) => finalize(context, restore),
  };
}

export function watchForRestores({ caches }: Context, controller: Controller): void {
  controller
    .watch(caches.jobs, ownerOfJob(NESTED_RESTORES.kind))
    .watch(caches.clusters, unfinishedBeside(caches.restores))
    .watch(caches.controlPlanes, unfinishedBeside(caches.restores));
}

function scopeOf(context: Context, restore: NestedRestore, cluster: Cluster): RestoreScope {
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
      'It was meant for another NestedControlPlane of this name, and has not touched this one',
    );
  }
  return {
    context,
    restore,
    owner: ownerFor(NESTED_RESTORES, restore, cluster.metadata.name),
    cluster,
    controlPlane,
    desired: desiredStateOf(
      { ...controlPlane, spec: jobSpec(context, controlPlane, cluster) },
      cluster,
      undefined,
      context.settings,
    ),
  };
}

const PHASES = { Verifying: verify, Stopping: stop, Staging: stage, Swapping: swap, Starting: start };

async function reconcile(
  context: Context,
  restore: NestedRestore,
  cluster: Cluster,
  conditions: Conditions,
): Promise<ReconcileOutcome<NestedRestore>> {
  const status = await conditions.phase(Ready, async (): Promise<NestedRestore['status']> => {
    try {
      const scope = scopeOf(context, restore, cluster);
      const phase = restore.status?.phase as keyof typeof PHASES | undefined;
      if (!phase) return { phase: 'Verifying', controlPlaneUID: scope.controlPlane.metadata.uid };
      return await PHASES[phase](scope);
    } catch (error) {
      if (!(error instanceof RestoreFailedError)) throw error;
      conditions.set(Ready, { reason: Fault.RestoreFailed, message: error.message });
      return { phase: 'Failed' };
    }
  });
  const phase = status?.phase ?? '';
  conditions.set(Ready, phase === 'Completed' ? undefined : { reason: Progress.Restoring, message: phase });
  return { status, result: phase === 'Failed' ? DONE : retryAfter(POLL_MILLISECONDS) };
}

/** Deleting a restore cancels it, unless it has begun to swap the data. Then it has run to its end by now. */
async function finalize(context: Context, restore: NestedRestore): Promise<NotReady | undefined> {
  return (await removeJobs(context, restore))
    ? { reason: Progress.WaitingForDeletion, message: 'Its Jobs are being stopped' }
    : undefined;
}
