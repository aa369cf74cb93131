import { aborted } from './clock.js';

interface Runnable {
  readonly synced: Promise<void>;
  run(signal: AbortSignal): Promise<void>;
  discard(): void;
}

/** Runs `work` once the informers are filled, unless the signal comes first. They run until `work` has ended. */
export async function withInformers(
  informers: readonly Runnable[],
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const watching = new AbortController();
  const runs = informers.map((informer) => informer.run(watching.signal));
  try {
    await Promise.race([Promise.all(informers.map(({ synced }) => synced)), aborted(signal)]);
    if (!signal.aborted) await work();
  } finally {
    watching.abort();
    await Promise.all(runs);
    // One stray reference, such as an error's stack, would keep all that they hold.
    for (const informer of informers) informer.discard();
  }
}
