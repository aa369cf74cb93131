import { Cron } from 'croner';
import type { NestedBackup } from '../../api/nested-backup.js';
import { newestFirst } from '../../kube/objects.js';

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
