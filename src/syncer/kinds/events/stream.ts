import type { Logger } from 'pino';
import type { Client } from '../../../kube/client.js';
import { backoff, sleep, eventLoopYielder } from '../../../kube/clock.js';
import { ApiError, hasCode, messageOf } from '../../../kube/errors.js';
import { type Event, EVENTS } from '../../../kube/resources.js';

const WATCH_SECONDS = 300;

/**
 * The Events of a namespace, and then each change, until the signal. It reads only as fast as its reader and keeps
 * nothing: Events outlive their objects by an hour, so a tenant could fill a cache of them and not empty it.
 */
export async function* streamEvents(
  client: Client,
  namespace: string,
  log: Logger,
  signal: AbortSignal,
): AsyncGenerator<Event> {
  const takeTurns = eventLoopYielder();
  let position: string | undefined;
  for (let failures = 0; !signal.aborted; ) {
    const started = performance.now();
    try {
      if (position === undefined) {
        let listed: string | undefined;
        for await (const { items, metadata } of client.pages(EVENTS, { namespace, signal })) {
          yield* items;
          listed = metadata.resourceVersion;
        }
        position = listed;
      }
      const options = { namespace, signal, resourceVersion: position ?? '', seconds: WATCH_SECONDS };
      for await (const { type, object } of client.watch(EVENTS, options)) {
        position = object.metadata.resourceVersion;
        if (type === 'ADDED' || type === 'MODIFIED') yield object;
        await takeTurns();
      }
    } catch (error) {
      // Our position has been compacted away, or the server may come back with restored data.
      if (hasCode(error, 410, 504) || !(error instanceof ApiError)) position = undefined;
      const isNews = failures === 0 && !signal.aborted && !hasCode(error, 410);
      log[isNews ? 'warn' : 'debug']({ kind: EVENTS.kind, cause: messageOf(error) }, 'watch interrupted');
    }
    failures = performance.now() - started > 5000 ? 0 : failures + 1;
    await sleep(backoff(failures, 50, 3000), signal);
  }
}
