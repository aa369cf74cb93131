import type { VolumeCopy } from '../../api/backup-volumes.js';
import { printable } from '../output.js';

const WAYS_OUT = `Run it again with one of these:
  --before COMMAND --after COMMAND --in NAMESPACE   hold the files still while they are copied
  --allow-stop                                      stop their pods for a short last pass
  --exclude SELECTOR                                leave the claims out
  --allow-torn                                      take the copies as they are
Or give the host a VolumeSnapshotClass for these volumes.`;

/** Why no copy may be started from a backup with these volumes. */
export function whyUnusable(volumes: readonly VolumeCopy[], allowTorn: boolean): string | undefined {
  const missed = volumes.filter(({ phase }) => phase === 'Failed');
  if (missed.length > 0) {
    const lines = missed.map(({ claim, message = 'no cause was given' }) => `  ${printable(`${claim}: ${message}`)}\n`);
    return `these volumes could not be copied:\n${lines.join('')}Fix the cause, or leave them out with --exclude. If the disk was full, raise --scratch-size.`;
  }
  const torn = volumes.filter(({ consistency }) => consistency === 'Torn').map(({ claim }) => printable(claim));
  if (torn.length === 0 || allowTorn) return undefined;
  return `these volumes changed while they were copied, so the copies may be torn: ${torn.join(', ')}\n${WAYS_OUT}`;
}
