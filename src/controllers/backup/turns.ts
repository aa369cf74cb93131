import { isFault } from '../../api/conditions.js';
import { MOVE_LABEL } from '../../api/labels.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import type { NestedRestore } from '../../api/nested-restore.js';
import { FORMAT_WITH_VOLUMES } from '../../backup/archive.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting } from '../../kube/objects.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { type Owner, ownerFor } from '../owned.js';
import { hasRun } from './copy/server.js';
import { isFinal } from './job-runner.js';

// The backups of a Cluster take turns with its repository. Two would stop the same pods, and a removal locks it.

export const backupOwner = (backup: NestedBackup): Owner => ownerFor(NESTED_BACKUPS, backup, backup.spec.clusterName);

/** A restore that has yet to read the backup, in any namespace. */
export function restoreUsing({ caches }: Context, { metadata, status }: NestedBackup): NestedRestore | undefined {
  return caches.restores.list().find((one) => {
    const { backupName, file } = one.status?.source ?? one.spec.source;
    const isNamed = one.metadata.namespace === metadata.namespace && backupName === metadata.name;
    const hasRead = isFinal(one) || one.status?.phase === 'Swapping' || one.status?.phase === 'Starting';
    return !hasRead && (isNamed || (!!file && file === status?.file));
  });
}

/** Whether it is using the repository, or is about to. A removal that is stuck holds nothing up. */
export function wantsTurn(context: Context, backup: NestedBackup): boolean {
  const { spec, status } = backup;
  if (hasRun(context, backupOwner(backup))) return true;
  if (!isDeleting(backup)) return status?.phase === 'Running' && status.formatVersion === FORMAT_WITH_VOLUMES;
  const isStuck = isFault(findCondition(backup, 'Ready')?.reason ?? '') || restoreUsing(context, backup);
  return spec.deletionPolicy === 'Delete' && !!status?.repository && !isStuck;
}

/** A move goes first, since its tenant may be down. The others go in the order in which they were asked for. */
function placeOf(backup: NestedBackup): string {
  const { labels, deletionTimestamp, creationTimestamp, name } = backup.metadata;
  return `${labels?.[MOVE_LABEL] && !isDeleting(backup) ? 0 : 1} ${deletionTimestamp ?? creationTimestamp} ${name}`;
}

/** The backup that this one has to wait for, if any. */
export function turnBefore(context: Context, backup: NestedBackup): NestedBackup | undefined {
  if (hasRun(context, backupOwner(backup))) return undefined;
  const cluster = { namespace: backup.metadata.namespace, name: backup.spec.clusterName };
  return ofCluster(context.caches.backups, cluster).find(
    (one) =>
      one.metadata.uid !== backup.metadata.uid &&
      (hasRun(context, backupOwner(one)) || (wantsTurn(context, one) && placeOf(one) < placeOf(backup))),
  );
}
