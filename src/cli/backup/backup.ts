import { timedName } from '../../api/names.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import type { WaitFlags } from '../arguments.js';
import type { Host } from '../host/host.js';
import { printable } from '../output.js';
import { findActive } from '../tenant/find.js';
import { awaitCondition } from '../waiting/condition.js';
import { type StorageFlags, storageOf } from './storage-flags.js';
import { type VolumeFlags, volumesOf } from './volume-flags.js';
import { amountDone, volumeReport } from './volume-report.js';

export interface BackupFlags extends StorageFlags, VolumeFlags, WaitFlags {
  readonly name?: string;
  readonly schedule?: string;
  readonly keep?: number;
}

export async function requireBackup(client: Client, namespace: string, name: string): Promise<NestedBackup> {
  const backup = await client.get(NESTED_BACKUPS, { namespace, name });
  if (backup) return backup;
  throw new Error(
    `there is no NestedBackup "${name}" in namespace "${namespace}": see kubectl get nestedbackups -n ${namespace}`,
  );
}

const WAIT = { condition: 'Ready', afterFailure: 'It continues by itself once this is fixed.' };

/** Returns once it is Completed or PartiallyFailed. */
export function awaitBackup(host: Host, object: NestedBackup, timeoutSeconds: number): Promise<NestedBackup> {
  return awaitCondition(host, {
    ...WAIT,
    kind: NESTED_BACKUPS,
    object,
    title: 'Backup',
    timeoutSeconds,
    isObsolete: ({ status }) => status?.phase === 'PartiallyFailed',
    progress: ({ status }) => amountDone(status?.volumes),
  });
}

export async function backUp(host: Host, clusterName: string, flags: BackupFlags): Promise<void> {
  const { client, namespace } = host;
  const { schedule, keep } = flags;
  if (keep !== undefined && !schedule) throw new Error('--keep needs --schedule');
  const storage = storageOf(flags);
  const volumes = volumesOf(flags);
  await findActive(host, clusterName);
  if (schedule) {
    const metadata = { namespace, name: flags.name ?? clusterName };
    const object = await client.apply(NESTED_BACKUP_SCHEDULES, {
      metadata,
      spec: { clusterName, storage, volumes, schedule, keep },
    });
    process.stdout.write(`Applied NestedBackupSchedule ${metadata.name}\n`);
    if (flags.wait)
      await awaitCondition(host, {
        ...WAIT,
        kind: NESTED_BACKUP_SCHEDULES,
        object,
        title: 'Schedule',
        timeoutSeconds: flags.timeout,
      });
    return;
  }
  const metadata = { namespace, name: flags.name ?? timedName(clusterName, new Date()) };
  const object = await client.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage, volumes } });
  process.stdout.write(`Created NestedBackup ${metadata.name}\n`);
  if (!flags.wait) return;
  const ended = await awaitBackup(host, object, flags.timeout);
  const { phase, file, bytes, volumes: copies } = ended.status ?? {};
  process.stdout.write(`Wrote ${file}, ${bytes} bytes\n${volumeReport(copies)}`);
  if (phase !== 'Completed')
    throw new Error(
      `NestedBackup ${metadata.name} is ${phase}. ${printable(findCondition(ended, 'Ready')?.message ?? '')}`,
    );
}
