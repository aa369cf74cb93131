import type { VolumeCopy } from '../../api/backup-volumes.js';
import { asBytes } from '../../kube/quantity.js';
import { counted, printable, table } from '../output.js';

/** A line for each volume. Empty if there is none. */
export function volumeReport(volumes: readonly VolumeCopy[] = []): string {
  if (volumes.length === 0) return '';
  const rows = volumes.map(({ claim, released, phase, bytes, consistency, message = '' }) => [
    printable(claim) + (released ? ' (retained)' : ''),
    phase,
    bytes === undefined ? '' : asBytes(bytes),
    consistency ?? '',
    printable(message),
  ]);
  return table([['CLAIM', 'PHASE', 'SIZE', 'CONSISTENCY', 'MESSAGE'], ...rows]);
}

/** It changes for as long as volumes are being copied. */
export const amountDone = (volumes: readonly VolumeCopy[] = []): number =>
  volumes.reduce((sum, { copiedBytes = 0, phase }) => sum + copiedBytes + Number(phase === 'Completed'), 0);

/** What a backup holds, in a few words. */
export function contentsOf(volumes: readonly VolumeCopy[] = []): string {
  const count = (applies: (one: VolumeCopy) => boolean): number => volumes.filter(applies).length;
  const copied = count(({ phase }) => phase === 'Completed');
  const others = Object.entries({
    torn: count(({ phase, consistency }) => phase === 'Completed' && consistency === 'Torn'),
    missed: count(({ phase }) => phase === 'Failed'),
    'left out': count(({ phase }) => phase === 'Skipped'),
  }).flatMap(([word, number]) => (number > 0 ? `${number} ${word}` : []));
  return `objects${copied > 0 ? `, ${counted(copied, 'volume')}` : ''}${others.length > 0 ? ` (${others.join(', ')})` : ''}`;
}
