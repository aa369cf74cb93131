import { setTimeout as delay } from 'node:timers/promises';

export type Clock = () => Date;

/** Resolves after the time, or at once when the signal aborts. It never rejects. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await delay(milliseconds, undefined, { signal }).catch(() => undefined);
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}

/** Doubles from `first` to `most`, less up to a quarter at random so that clients do not retry in step. */
export function backoff(failures: number, first: number, most: number): number {
  return Math.min(most, first * 2 ** failures) * (1 - Math.random() / 4);
}

/** A `metav1.Time`, which the API server stores in whole seconds. */
export function timestamp(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}

/** A `metav1.MicroTime`, which must have six digits. */
export function microTimestamp(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}
