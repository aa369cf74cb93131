import type { BackupSource } from '../../api/backup-storage.js';
import { timedName } from '../../api/names.js';
import { NESTED_RESTORES, type NestedRestore } from '../../api/nested-restore.js';
import type { WaitFlags } from '../arguments.js';
import type { Host } from '../host/host.js';
import { confirm, printable } from '../output.js';
import { findActive } from '../tenant/find.js';
import { awaitCondition } from '../waiting/condition.js';
import { requireBackup } from './backup.js';
import { type StorageFlags, storageOf } from './storage-flags.js';
import { type RestoreVolumeFlags, restoreVolumesOf } from './volume-flags.js';
import { amountDone, volumeReport } from './volume-report.js';

export interface RestoreFlags extends StorageFlags, RestoreVolumeFlags, WaitFlags {
  readonly backup?: string;
  readonly file?: string;
  readonly runCronJobs?: boolean;
  readonly yes?: boolean;
}

function sourceOf(flags: RestoreFlags): BackupSource {
  const { backup, file, claim, s3 } = flags;
  if (!backup === !file) throw new Error('give either --backup or --file');
  if (backup && (claim || s3)) throw new Error('--backup says where its file is: leave out --claim and --s3');
  return backup ? { backupName: backup } : { storage: storageOf(flags), file };
}

export async function restore(host: Host, clusterName: string, flags: RestoreFlags): Promise<void> {
  const { client, namespace, context } = host;
  const source = {
    ...sourceOf(flags),
    volumes: restoreVolumesOf(flags),
    ...(flags.runCronJobs && { suspendCronJobs: false }),
  };
  const controlPlane = await findActive(host, clusterName);
  if (flags.backup) await requireBackup(client, namespace, flags.backup);
  const what = flags.only
    ? `the data of ${flags.only.join(', ')}`
    : flags.objectsOnly
      ? 'every object'
      : 'every object and volume';
  const question = `Replace ${what} of Cluster ${clusterName} in namespace ${namespace} of context ${context}?`;
  if (!flags.yes && process.stdin.isTTY && !(await confirm(question))) throw new Error('nothing was restored');

  const metadata = { namespace, name: timedName(clusterName, new Date()) };
  const object = await client.create(NESTED_RESTORES, {
    metadata,
    spec: { clusterName, source, controlPlaneUID: controlPlane.metadata.uid },
  });
  process.stdout.write(`Created NestedRestore ${metadata.name}\n`);
  if (!flags.wait) return;
  const { status } = await awaitCondition(host, {
    kind: NESTED_RESTORES,
    object,
    condition: 'Ready',
    title: 'Restore',
    progress: (live) => amountDone(live.status?.volumes),
    timeoutSeconds: flags.timeout,
    afterFailure: `It continues by itself once this is fixed. To cancel: kubectl -n ${namespace} delete nestedrestore ${metadata.name}`,
  });
  process.stdout.write(restoreReport(status));
}

/** What the user should know of a completed restore, as lines of text. */
export function restoreReport(status: NestedRestore['status']): string {
  const line = (title: string, names: readonly string[] = []): string =>
    names.length > 0 ? `${title}: ${printable(names.join(', '))}\n` : '';
  return [
    volumeReport(status?.volumes),
    line('Volumes with the replaced data, which the host keeps until you delete them', status?.replacedVolumes),
    line('Claims that have no data, since their volumes are gone', status?.missingVolumes),
    line('Host claims that the backup does not know, and that were kept', status?.keptVolumes),
    line('CronJobs that are suspended until you set their spec.suspend to false', status?.suspendedCronJobs),
    line('Unfinished Jobs, suspended until you resume or delete them', status?.suspendedJobs),
  ].join('');
}
