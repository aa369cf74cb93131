import type { RestoreVolumes, VolumeCopy } from '../../../api/backup-volumes.js';
import type { NestedClusterSpec } from '../../../api/nested-cluster.js';
import { isListed } from '../../../isolation/patterns.js';
import { prevailingDefault } from '../../../kube/objects.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Claim, StorageClass } from '../../../kube/resources.js';
import { isDefaultClass } from '../../../kube/storage-classes.js';

// Which of a backup's volumes a restore fills, and in which class.

const TORN =
  'Its files changed while they were copied, so the copy may be torn. To restore it even so, pass --allow-torn (volumes.allowTorn)';

function whySkipped(
  { claim, phase, consistency, message }: VolumeCopy,
  { allowTorn, skipClaims }: RestoreVolumes,
): string | undefined {
  if (skipClaims?.includes(claim)) return 'It is among volumes.skipClaims';
  if (phase !== 'Completed') return `The backup has no copy of it: ${message}`.slice(0, 1000);
  return consistency === 'Torn' && !allowTorn ? TORN : undefined;
}

/** A claim that is asked for by name has to be restored, so the reason why it cannot be is an error. */
export function selectForRestore(
  inBackup: readonly VolumeCopy[],
  settings: RestoreVolumes = {},
): { volumes: VolumeCopy[] } | { error: string } {
  const volumes = inBackup.map((copy): VolumeCopy => {
    const message = whySkipped(copy, settings);
    return { ...copy, phase: message ? 'Skipped' : 'Pending', message, copiedBytes: undefined, addedBytes: undefined };
  });
  // A misspelt name would replace the very data that was meant to stay.
  const unknown = settings.skipClaims?.find((claim) => !volumes.some((one) => one.claim === claim));
  if (unknown) return { error: `The backup has no volume of claim ${unknown} to skip` };
  if (!settings.claims) return { volumes };
  const asked: VolumeCopy[] = [];
  for (const claim of new Set(settings.claims)) {
    // A retained volume keeps the name of the claim that it had.
    const [copy] = volumes
      .filter((one) => one.claim === claim)
      .sort((a, b) => Number(!!a.released) - Number(!!b.released));
    if (!copy) return { error: `The backup has no volume of claim ${claim}: capn backups lists what it has` };
    if (copy.phase === 'Skipped') return { error: `Claim ${claim} cannot be restored. ${copy.message}` };
    asked.push(copy);
  }
  return { volumes: asked };
}

const HEADROOM = 1.25;

/** A volume can be larger than its claim asked for, and its workload may have used that room. */
export function restoredClaimSpec({
  size = '0',
  capacity = size,
  bytes = 0,
  accessModes = [],
  volumeMode,
}: VolumeCopy): Claim['spec'] {
  const needed = Math.ceil((bytes * HEADROOM) / 2 ** 20) * 2 ** 20;
  const grown = volumeMode === 'Block' || needed >= parseQuantity(capacity) ? capacity : String(needed);
  const storage = parseQuantity(grown) > parseQuantity(size) ? grown : size;
  // Its Job has to write to it.
  const isReadOnly = accessModes.every((mode) => mode === 'ReadOnlyMany');
  return {
    accessModes: isReadOnly ? ['ReadWriteOnce', ...accessModes] : accessModes,
    volumeMode,
    resources: { requests: { storage } },
  };
}

export interface ClassChoice {
  readonly asked: string | undefined;
  readonly mapped: NonNullable<NestedClusterSpec['storage']>['classes'];
  readonly allowed: readonly string[] | undefined;
  readonly onHost: readonly StorageClass[];
}

/** The host's class for a restored volume, or why there is none. */
export function classFor(
  copy: VolumeCopy,
  { asked, mapped = {}, allowed = ['*'], onHost }: ClassChoice,
): StorageClass | string {
  const usable = onHost.filter(
    ({ metadata, provisioner }) => isListed(metadata.name, allowed) && provisioner !== 'kubernetes.io/no-provisioner',
  );
  const named = (name: string | undefined): StorageClass | undefined =>
    usable.find(({ metadata }) => metadata.name === name);
  const { storageClassName: own = '', hostClassName } = copy;
  const required = asked ?? (Object.hasOwn(mapped, own) ? mapped[own] : undefined);
  if (required)
    return (
      named(required) ??
      `The host has no StorageClass ${required} that makes volumes and that the NestedCluster's spec.storage.allowedClasses allows`
    );
  return (
    named(hostClassName) ??
    named(own) ??
    prevailingDefault(usable.filter(isDefaultClass)) ??
    `The host has no StorageClass ${hostClassName} that this tenant may use, and no default one: name one with --storage-class (volumes.storageClassName)`
  );
}
