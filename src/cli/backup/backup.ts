import { timedName } from '../../api/names.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../api/nested-backup.js';
import type { Client } from '../../kube/client.js';
import type { WaitFlags } from '../arguments.js';
import type { Host } from '../host/host.js';
import { findActive } from '../tenant/find.js';
import { awaitCondition } from '../waiting/condition.js';
import { type StorageFlags, storageOf } from './storage-flags.js';

export interface BackupFlags extends StorageFlags, WaitFlags {
  readonly name?: string;
  readonly schedule?: string;
  readonly keep?: number;
}

export async function requireBackup(client: Client, namespace: string, name: string): Promise<void> {
  if (await client.get(NESTED_BACKUPS, { namespace, name })) return;
  throw new Error(
    `there is no NestedBackup "${name}" in namespace "${namespace}": see kubectl get nestedbackups -n ${namespace}`,
  );
}

export async function backUp(host: Host, clusterName: string, flags: BackupFlags): Promise<void> {
  const { client, namespace } = host;
  const { schedule, keep } = flags;
  if (keep !== undefined && !schedule) throw new Error('--keep needs --schedule');
  const storage = storageOf(flags);
  await findActive(host, clusterName);
  const wait = {
    condition: 'Ready',
    timeoutSeconds: flags.timeout,
    afterFailure: 'It continues by itself once this is fixed.',
  };
  if (schedule) {
    const metadata = { namespace, name: flags.name ?? clusterName };
    const object = await client.apply(NESTED_BACKUP_SCHEDULES, {
      metadata,
      spec: { clusterName, storage, schedule, keep },
    });
    process.stdout.write(`Applied NestedBackupSchedule ${metadata.name}\n`);
    if (flags.wait) await awaitCondition(host, { ...wait, kind: NESTED_BACKUP_SCHEDULES, object, title: 'Schedule' });
    return;
  }
  const metadata = { namespace, name: flags.name ?? timedName(clusterName, new Date()) };
  const object = await client.create(NESTED_BACKUPS, { metadata, spec: { clusterName, storage } });
  process.stdout.write(`Created NestedBackup ${metadata.name}\n`);
  if (!flags.wait) return;
  const { status } = await awaitCondition(host, { ...wait, kind: NESTED_BACKUPS, object, title: 'Backup' });
  process.stdout.write(`Wrote ${status?.file}, ${status?.bytes} bytes\n`);
}
