import { Cron } from 'croner';
import { ConditionType, Fault, isFault, type NotReady, Progress } from '../../api/conditions.js';
import { clusterLabels, DATA_OF_ANNOTATION, SCHEDULE_LABEL } from '../../api/labels.js';
import { scheduleLabel, timedName } from '../../api/names.js';
import {
  DEFAULT_KEPT_BACKUPS,
  NESTED_BACKUPS,
  type NestedBackup,
  type NestedBackupSchedule,
} from '../../api/nested-backup.js';
import { findCondition } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import { messageOf } from '../../kube/errors.js';
import { isDeleting, newestFirst } from '../../kube/objects.js';
import { ofCluster } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import type { Lifecycle, ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import { initializedControlPlane } from '../tenant.js';
import { isFinal, unfinishedInNamespace } from './job-runner.js';
import { surplus } from './retention.js';
import { readStorageSecrets } from './storage-secrets.js';
import { restoreUsing } from './turns.js';

const LONGEST_WAIT_MILLISECONDS = 3_600_000;

export function scheduleLifecycle(context: Context): Lifecycle<NestedBackupSchedule> {
  return { informer: context.caches.schedules, summary: ConditionType.Ready, reconcile };
}

export function watchForSchedules({ caches }: Context, controller: Controller): void {
  const inNamespace = unfinishedInNamespace(caches.schedules);
  controller
    .watch(caches.backups, inNamespace)
    .watch(caches.restores, inNamespace)
    .watch(caches.clusters, inNamespace)
    .watch(caches.controlPlanes, inNamespace);
}

async function reconcile(scope: ReconcileScope<NestedBackupSchedule>): Promise<ReconcileOutcome<NestedBackupSchedule>> {
  const { context, object: schedule, cluster, conditions } = scope;
  const { metadata, spec } = schedule;
  const now = context.now();
  const { due, next } = timesFor(schedule, now);
  await readStorageSecrets(context, metadata.namespace ?? '', spec.storage);
  // A new Cluster of the name may be empty by accident, and its backups must not push out the earlier one's.
  const controlPlane = initializedControlPlane(context, cluster);
  const { uid: controlPlaneUid = '' } = controlPlane.metadata;
  // By label and not by owner: deleting a schedule must not delete its backups.
  const backups = newestFirst(ofCluster(context.caches.backups, cluster.metadata)).filter(
    (one) =>
      one.metadata.labels?.[SCHEDULE_LABEL] === scheduleLabel(metadata.name) &&
      one.metadata.annotations?.[DATA_OF_ANNOTATION] === controlPlaneUid &&
      !isDeleting(one),
  );

  // A move waits for its turn, which would never come if one backup followed another.
  const isMoving = findCondition(controlPlane, ConditionType.Movable)?.reason === Progress.BackingUp;
  const starts = due && !spec.suspend && !isMoving && backups.every(isFinal);
  if (starts) await startBackup(context, schedule, due, controlPlaneUid);
  await deleteOldBackups(context, schedule, backups);

  conditions.set(ConditionType.Ready, latestProblem(backups));
  const lastSuccessTime = backups.find(({ status }) => status?.phase === 'Completed')?.status?.takenAt;
  return {
    status: { ...(starts && { lastScheduleTime: due.toISOString() }), ...(lastSuccessTime && { lastSuccessTime }) },
    result: retryAfter(
      Math.min((next?.getTime() ?? Number.POSITIVE_INFINITY) - now.getTime(), LONGEST_WAIT_MILLISECONDS),
    ),
  };
}

async function startBackup(
  { host, caches }: Context,
  { metadata: { namespace, name }, spec: { clusterName, storage, volumes } }: NestedBackupSchedule,
  due: Date,
  controlPlaneUid: string,
): Promise<void> {
  const metadata = {
    namespace,
    name: timedName(name, due),
    annotations: { [DATA_OF_ANNOTATION]: controlPlaneUid },
    labels: { ...clusterLabels(clusterName), [SCHEDULE_LABEL]: scheduleLabel(name) },
  };
  if (!caches.backups.get(metadata))
    caches.backups.remember(await host.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage, volumes } }));
}

async function deleteOldBackups(
  context: Context,
  { spec: { keep = DEFAULT_KEPT_BACKUPS } }: NestedBackupSchedule,
  backups: readonly NestedBackup[],
): Promise<void> {
  const { host } = context;
  for (const old of surplus(backups, keep).filter((one) => !restoreUsing(context, one))) {
    await host.patch(NESTED_BACKUPS, old.metadata, { spec: { deletionPolicy: 'Delete' } });
    await host.delete(NESTED_BACKUPS, old);
  }
}

/** The last time that has come since `since`, if any, and the next. Throws if the text is no schedule. */
export function timesOf(schedule: string, since: Date, now: Date): { due?: Date; next?: Date } {
  if (!/^(@[a-z]+|(\S+\s+){4}\S+)$/.test(schedule.trim())) throw new Error('it needs five fields');
  const cron = new Cron(schedule.trim(), { utcOffset: 0 });
  // A time that is exactly now has come.
  const [last] = cron.previousRuns(1, new Date(now.getTime() - now.getMilliseconds() + 1000));
  return { due: last && last > since ? last : undefined, next: cron.nextRun(now) ?? undefined };
}

function timesFor({ metadata, spec, status }: NestedBackupSchedule, now: Date): ReturnType<typeof timesOf> {
  try {
    return timesOf(spec.schedule, new Date(status?.lastScheduleTime ?? metadata.creationTimestamp ?? now), now);
  } catch (error) {
    throw new NotReadyError(
      Fault.InvalidSetting,
      `spec.schedule is not a schedule such as "0 3 * * *": ${messageOf(error)}`,
    );
  }
}

/** The newest backup that has ended or is stuck decides whether the schedule is Ready. */
function latestProblem(backups: readonly NestedBackup[]): NotReady | undefined {
  const latest = backups.find((one) => isFinal(one) || isFault(findCondition(one, 'Ready')?.reason ?? ''));
  if (!latest || latest.status?.phase === 'Completed') return undefined;
  return {
    reason: Fault.BackupFailed,
    message: `NestedBackup ${latest.metadata.name}: ${findCondition(latest, 'Ready')?.message}`,
  };
}
