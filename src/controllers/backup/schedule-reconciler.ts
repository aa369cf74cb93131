import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, isFault, type Obstacle } from '../../api/conditions.js';
import { clusterLabels, DATA_OF_ANNOTATION, SCHEDULE_LABEL } from '../../api/labels.js';
import { timedName, scheduleLabel } from '../../api/names.js';
import {
  DEFAULT_KEPT_BACKUPS,
  NESTED_BACKUPS,
  type NestedBackup,
  type NestedBackupSchedule,
} from '../../api/nested-backup.js';
import { findCondition } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import { messageOf } from '../../kube/errors.js';
import { isDeleting, type KubeObject, newestFirst, type ObjectName } from '../../kube/objects.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import type { Lifecycle, Report } from '../lifecycle.js';
import { Blocked, finding } from '../obstacle.js';
import { initializedControlPlane } from '../tenant.js';
import { isFinal } from './job-runner.js';
import { surplus, timesOf } from './schedule-plan.js';
import { readStorageSecrets } from './storage-secrets.js';

const LONGEST_WAIT_MILLISECONDS = 3_600_000;

export function scheduleLifecycle(context: Context): Lifecycle<NestedBackupSchedule> {
  return {
    informer: context.caches.schedules,
    summary: ConditionType.Ready,
    reconcile: (schedule, cluster) => reconcile(context, schedule, cluster),
  };
}

export function watchForSchedules({ caches }: Context, controller: Controller): void {
  const beside = ({ metadata: { namespace } }: KubeObject): ObjectName[] =>
    caches.schedules.list().flatMap(({ metadata }) => (metadata.namespace === namespace ? metadata : []));
  controller.watch(caches.backups, beside).watch(caches.clusters, beside).watch(caches.controlPlanes, beside);
}

function timesFor({ metadata, spec, status }: NestedBackupSchedule, now: Date): ReturnType<typeof timesOf> {
  try {
    return timesOf(spec.schedule, new Date(status?.lastScheduleTime ?? metadata.creationTimestamp ?? now), now);
  } catch (error) {
    throw new Blocked(Fault.InvalidSetting, `spec.schedule is not a schedule such as "0 3 * * *": ${messageOf(error)}`);
  }
}

/** The newest backup that has ended or is stuck speaks for the schedule. */
function troubleOf(backups: readonly NestedBackup[]): Obstacle | undefined {
  const latest = backups.find((one) => isFinal(one) || isFault(findCondition(one, 'Ready')?.reason ?? ''));
  if (!latest || latest.status?.phase === 'Completed') return undefined;
  return {
    reason: Fault.BackupFailed,
    message: `NestedBackup ${latest.metadata.name}: ${findCondition(latest, 'Ready')?.message}`,
  };
}

async function reconcile(
  context: Context,
  schedule: NestedBackupSchedule,
  cluster: Cluster,
): Promise<Report<NestedBackupSchedule>> {
  const { host, caches } = context;
  const { namespace = '', name } = schedule.metadata;
  const { clusterName, storage, keep = DEFAULT_KEPT_BACKUPS, suspend } = schedule.spec;
  const now = context.now();
  const { due, next } = timesFor(schedule, now);
  await readStorageSecrets(context, namespace, storage);
  // By label and not by owner: deleting a schedule must not delete its backups.
  const label = scheduleLabel(name);
  // A new Cluster of the name may be empty by accident, and its backups must not push out the earlier one's.
  const { uid = '' } = initializedControlPlane(context, cluster).metadata;
  const backups = newestFirst(ofCluster(caches.backups, cluster.metadata)).filter(
    (one) =>
      one.metadata.labels?.[SCHEDULE_LABEL] === label &&
      one.metadata.annotations?.[DATA_OF_ANNOTATION] === uid &&
      !isDeleting(one),
  );

  const starts = due && !suspend && backups.every(isFinal);
  if (starts) {
    const metadata = {
      namespace,
      name: timedName(name, due),
      annotations: { [DATA_OF_ANNOTATION]: uid },
      labels: { ...clusterLabels(clusterName), [SCHEDULE_LABEL]: label },
    };
    if (!caches.backups.get(metadata))
      caches.backups.remember(await host.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage } }));
  }
  const inUse = caches.restores
    .list()
    .flatMap((one) => (isFinal(one) || one.metadata.namespace !== namespace ? [] : one.spec.source.backupName));
  for (const old of surplus(backups, keep).filter(({ metadata }) => !inUse.includes(metadata.name))) {
    await host.patch(NESTED_BACKUPS, old.metadata, { spec: { deletionPolicy: 'Delete' } });
    await host.delete(NESTED_BACKUPS, old);
  }
  const lastSuccessTime = backups.find(({ status }) => status?.phase === 'Completed')?.status?.takenAt;
  return {
    findings: [finding(ConditionType.Ready, troubleOf(backups))],
    status: { ...(starts && { lastScheduleTime: due.toISOString() }), ...(lastSuccessTime && { lastSuccessTime }) },
    result: retryAfter(
      Math.min((next?.getTime() ?? Number.POSITIVE_INFINITY) - now.getTime(), LONGEST_WAIT_MILLISECONDS),
    ),
  };
}
