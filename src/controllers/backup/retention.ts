import { isGood } from '../../api/backup-volumes.js';
import { ConditionType, Fault } from '../../api/conditions.js';
import type { NestedBackup } from '../../api/nested-backup.js';
import { findCondition } from '../../kube/conditions.js';
import { newestFirst } from '../../kube/objects.js';

const KEPT_FAILURES = 3;

/** A retained volume has the name of a claim that may exist again. */
const claimsOf = ({ status }: NestedBackup, applies = isGood): string[] =>
  status?.volumes?.filter(applies).map(({ claim, released, volume }) => (released ? volume : claim)) ?? [];

/**
 * The backups of a schedule that can go. A lesser one never pushes out a better one: the schedule keeps `keep` that are
 * Completed, the newest `keep` that hold objects, and the newest good copy of each claim that it still tries to copy.
 */
export function surplus(backups: readonly NestedBackup[], keep: number): NestedBackup[] {
  const inPhase = (...phases: string[]): NestedBackup[] =>
    newestFirst(backups).filter(({ status }) => phases.includes(status?.phase ?? ''));
  const usable = inPhase('Completed', 'PartiallyFailed');
  const wanted = usable.slice(0, 1).flatMap((newest) => claimsOf(newest, ({ phase }) => phase !== 'Skipped'));
  // The others are lost with the host.
  const listed = usable.filter((one) => findCondition(one, ConditionType.Ready)?.reason !== Fault.VolumesNotListed);
  const kept = new Set([
    ...inPhase('Completed').slice(0, keep),
    ...usable.slice(0, keep),
    ...[usable, listed].flatMap((some) => wanted.map((claim) => some.find((one) => claimsOf(one).includes(claim)))),
  ]);
  return [...usable.filter((one) => !kept.has(one)), ...inPhase('Failed').slice(KEPT_FAILURES)];
}
