import { Cron } from 'croner';
import { Fault, isFault, type NotReady } from '../../api/conditions.js';
import type { NestedBackup, NestedBackupSchedule } from '../../api/nested-backup.js';
import { findCondition } from '../../kube/conditions.js';
import { messageOf } from '../../kube/errors.js';
import { newestFirst } from '../../kube/objects.js';
import { NotReadyError } from '../conditions.js';
import { isFinal } from './job-runner.js';

const KEPT_FAILURES = 3;

/** The last time that has come since `since`, if any, and the next. Throws if the text is no schedule. */
export function timesOf(schedule: string, since: Date, now: Date): { due?: Date; next?: Date } {
  if (!/^(@[a-z]+|(\S+\s+){4}\S+)$/.test(schedule.trim())) throw new Error('it needs five fields');
  const cron = new Cron(schedule.trim(), { utcOffset: 0 });
  // A time that is exactly now has come.
  const [last] = cron.previousRuns(1, new Date(now.getTime() - now.getMilliseconds() + 1000));
  return { due: last && last > since ? last : undefined, next: cron.nextRun(now) ?? undefined };
}

/** A failure never pushes a good backup out. */
export function surplus(backups: readonly NestedBackup[], keep: number): NestedBackup[] {
  const inPhase = (phase: string): NestedBackup[] =>
    newestFirst(backups).filter(({ status }) => status?.phase === phase);
  return [...inPhase('Completed').slice(keep), ...inPhase('Failed').slice(KEPT_FAILURES)];
}

export function timesFor({ metadata, spec, status }: NestedBackupSchedule, now: Date): ReturnType<typeof timesOf> {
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
export function latestProblem(backups: readonly NestedBackup[]): NotReady | undefined {
  const latest = backups.find((one) => isFinal(one) || isFault(findCondition(one, 'Ready')?.reason ?? ''));
  if (!latest || latest.status?.phase === 'Completed') return undefined;
  return {
    reason: Fault.BackupFailed,
    message: `NestedBackup ${latest.metadata.name}: ${findCondition(latest, 'Ready')?.message}`,
  };
}
