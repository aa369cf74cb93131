import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';

export type Clock = () => Date;

/** Calls the listener when the signal aborts, or now if it has. Returns the function that ends the wait. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) {
    listener();
  } else if (signal) {
    // One signal stops hundreds of watches, which Node would report as a leak.
    setMaxListeners(Number.POSITIVE_INFINITY, signal);
    signal.addEventListener('abort', listener, { once: true });
  }
  return () => signal?.removeEventListener('abort', listener);
}

/** Resolves after the time, or at once when the signal aborts. It never rejects. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let stopListening: (() => void) | undefined;
  await new Promise<void>((resolve) => {
    timer = setTimeout(resolve, Math.max(milliseconds, 0));
    stopListening = onAbort(signal, () => resolve());
  });
  clearTimeout(timer);
  stopListening?.();
}

const TURN_MILLISECONDS = 10;

/** For a loop that may never have to wait for anything. Awaiting the function lets timers and other work in now and then. */
export function eventLoopYielder(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TURN_MILLISECONDS) return;
    await setImmediate();
    since = performance.now();
  };
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, () => resolve()));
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
