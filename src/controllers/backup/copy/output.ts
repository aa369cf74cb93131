import type { VolumeCopy } from '../../../api/backup-volumes.js';
import { jsonOrNone } from '../../../kube/lenient-json.js';

// Reads what restic and rclone print. The syncer could write a Job's output too, so nothing here trusts its shape.

type Line = Readonly<Record<string, unknown>>;

const linesOf = (text: string): Line[] =>
  text.split('\n').flatMap((line) => {
    const parsed = jsonOrNone(line);
    return parsed && typeof parsed === 'object' ? [parsed as Line] : [];
  });

const amount = (value: unknown): number => (Number.isSafeInteger(value) ? (value as number) : 0);

export type Progress = Pick<VolumeCopy, 'bytes' | 'copiedBytes' | 'message'>;

export function progressIn(log: string): Progress {
  const last = linesOf(log).at(-1);
  if (last?.message_type === 'locked') return { message: 'Waiting for the removal of another backup to end' };
  if (last?.message_type === 'comparing')
    return { copiedBytes: amount(last.bytes_done), message: 'Reading the device, to tell whether it changes' };
  if (last?.message_type !== 'status') return {};
  const copiedBytes = amount(last.bytes_done ?? last.bytes_restored);
  // A later pass does not count the files first.
  return last.total_bytes === undefined ? { copiedBytes } : { bytes: amount(last.total_bytes), copiedBytes };
}

export interface Passes extends Required<Pick<VolumeCopy, 'snapshotID' | 'bytes' | 'addedBytes'>> {
  /** Whether the last one found nothing changed. */
  readonly isSettled: boolean;
}

/** From a summary for each pass. */
export function passesIn(message: string): Passes | undefined {
  const summaries = linesOf(message);
  const made = summaries.findLast(({ snapshot_id: id }) => typeof id === 'string' && /^[0-9a-f]{64}$/.test(id));
  return (
    made && {
      snapshotID: made.snapshot_id as string,
      bytes: amount(made.total_bytes_processed),
      addedBytes: summaries.reduce((sum, one) => sum + amount(one.data_added_packed), 0),
      isSettled: made !== summaries.at(-1),
    }
  );
}

/** restic's errors as sentences, whether it wrote them as JSON or not. */
export function errorsIn(message: string): string {
  const sentences = message.split('\n').map((line) => {
    const [{ message: text, error, item } = {}] = linesOf(line);
    const cause = (error as Line | undefined)?.message ?? text;
    return typeof cause === 'string' ? [item, cause].filter((part) => typeof part === 'string').join(': ') : line;
  });
  return [...new Set(sentences.map((one) => one.replace(/\s+/g, ' ').trim()).filter(Boolean))].join('. ');
}

// restic sees only "500" for these, and would try again for a quarter of an hour.
const LASTING =
  /no space left on device|disk quota exceeded|read-only file system|permission denied|AccessDenied|InvalidAccessKeyId|SignatureDoesNotMatch|NoSuchBucket|QuotaExceeded|StorageFull/;

/** An error in the server's log that no further try will end. */
export function lastingErrorIn(log: string): string | undefined {
  const line = log.split('\n').findLast((one) => one.includes(' ERROR ') && LASTING.test(one));
  return line?.replace(/^.*? ERROR\s*: (\S+: )?/, '');
}
