import type { BackupStorage } from '../../api/backup-storage.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import type { CatalogEntry } from '../../backup/catalog.js';
import { VERIFY_SCRIPT } from '../../controllers/backup/copy/scripts.js';
import { keyOf } from '../../kube/objects.js';
import { asBytes } from '../../kube/quantity.js';
import type { Host } from '../host/host.js';
import { ageOf, type Format, printable, printData, printNotice, table } from '../output.js';
import { requireBackup } from './backup.js';
import { type StorageFlags, storageOf } from './storage-flags.js';
import { readStorage } from './storage-job.js';
import { contentsOf, volumeReport } from './volume-report.js';

export interface BackupsFlags extends StorageFlags {
  readonly verify?: string;
  readonly image?: string;
  readonly output?: Format;
}

interface Listed extends Partial<CatalogEntry> {
  /** That of its NestedBackup. */
  readonly name?: string;
  readonly phase?: string;
}

const listed = ({ metadata, spec, status = {} }: NestedBackup): Listed => ({
  name: metadata.name,
  phase: status.phase ?? 'Pending',
  origin: keyOf({ ...metadata, name: spec.clusterName }),
  takenAt: status.takenAt ?? metadata.creationTimestamp,
  file: status.file,
  bytes: status.bytes,
  kubernetesVersion: status.kubernetesVersion,
  volumes: status.volumes,
});

function rowOf({ name, file = '', origin = '', phase, takenAt, bytes, volumes = [], problem }: Listed): string[] {
  const copied = volumes.filter((one) => one.phase === 'Completed');
  const size = bytes === undefined ? '' : asBytes(copied.reduce((sum, one) => sum + (one.bytes ?? 0), bytes));
  const contents = problem ?? (bytes === undefined ? '' : contentsOf(volumes));
  return [name ?? file, origin, ...(phase ? [phase] : []), ageOf(takenAt, new Date()), size, contents].map(printable);
}

async function placeOf(
  host: Host,
  wanted: string,
  storage: BackupStorage | undefined,
): Promise<{ storage: BackupStorage; file: string; sha256?: string }> {
  if (storage) return { storage, file: wanted };
  const { spec, status = {} } = await requireBackup(host.client, host.namespace, wanted);
  if (!status.file || (status.phase !== 'Completed' && status.phase !== 'PartiallyFailed'))
    throw new Error(`NestedBackup ${wanted} is ${status.phase ?? 'Pending'}, so there is nothing to verify`);
  return { storage: spec.storage, file: status.file, sha256: status.sha256 };
}

export async function backups(host: Host, cluster: string | undefined, flags: BackupsFlags): Promise<void> {
  const { verify, image, output } = flags;
  const storage = flags.s3 || flags.claim || flags.s3Secret || flags.passphraseSecret ? storageOf(flags) : undefined;
  if (verify !== undefined) {
    const place = await placeOf(host, verify, storage);
    const { volumes } = await readStorage(host, { action: 'verify', ...place, volumes: 'open' }, image, VERIFY_SCRIPT);
    if (output) printData(output, { file: place.file, volumes });
    else
      process.stdout.write(
        `${volumeReport(volumes)}Read all of ${printable(place.file)}: ${contentsOf(volumes)}. Nothing is damaged.\n`,
      );
    return;
  }
  const found: readonly Listed[] = storage
    ? ((await readStorage(host, { action: 'list', storage, cluster }, image)).backups ?? [])
    : (await host.client.list(NESTED_BACKUPS, { namespace: host.namespace }))
        .filter(({ spec }) => !cluster || spec.clusterName === cluster)
        .map(listed);
  const items = found.toSorted((a, b) => Date.parse(b.takenAt ?? '') - Date.parse(a.takenAt ?? ''));
  const header = [storage ? 'FILE' : 'NAME', 'CLUSTER', ...(storage ? [] : ['PHASE']), 'AGE', 'SIZE', 'CONTENTS'];
  if (output) printData(output, { items });
  else if (items.length > 0) process.stdout.write(table([header, ...items.map(rowOf)]));
  else printNotice(`No backups found in ${storage ? 'that storage' : `namespace ${host.namespace}`}.`);
}
