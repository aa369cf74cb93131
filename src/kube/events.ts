import type { Logger } from 'pino';
import type { Client } from './client.js';
import { type Clock, timestamp } from './clock.js';
import { digest } from './digest.js';
import { isConflict, messageOf } from './errors.js';
import { keyOf, type KubeObject, type ObjectName } from './objects.js';
import { fieldSelector } from './paths.js';
import { serializeByKey } from './queue.js';
import { type Event, EVENTS } from './resources.js';

export interface EventDetails {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

/** Resolves with whether the event was written. */
export type RecordEvent = (about: KubeObject, details: EventDetails) => Promise<boolean>;

function eventName({ kind, metadata: { name, uid } }: KubeObject, { type, reason, message }: EventDetails): string {
  // Some kinds allow names that an Event may not have.
  const words = name
    .slice(0, 200)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['event'];
  return `${words.join('-')}.${digest([kind, name, uid, type, reason, message])}`;
}

/** Events are best effort: a failure to write one is logged and holds up nothing. A repeat raises the count. */
export function eventRecorder(client: Client, component: string, now: Clock, log: Logger): RecordEvent {
  const write = async (
    metadata: ObjectName,
    about: KubeObject,
    { type, reason, message }: EventDetails,
  ): Promise<void> => {
    const { apiVersion, kind } = about;
    const { namespace, name, uid } = about.metadata;
    const time = timestamp(now());
    try {
      await client.create(EVENTS, {
        metadata,
        involvedObject: { apiVersion, kind, namespace, name, uid },
        type,
        reason,
        message: message.slice(0, 1024),
        source: { component },
        reportingComponent: component,
        firstTimestamp: time,
        lastTimestamp: time,
        count: 1,
      });
    } catch (error) {
      if (!isConflict(error)) throw error;
      const count = ((await client.get(EVENTS, metadata))?.count ?? 0) + 1;
      await client.patch(EVENTS, metadata, { count, lastTimestamp: time });
    }
  };

  // Repeats are written one at a time, or each would read the same count.
  const inTurn = serializeByKey();
  return (about, details) => {
    const metadata = { namespace: about.metadata.namespace ?? 'default', name: eventName(about, details) };
    return inTurn(keyOf(metadata), () => write(metadata, about, details)).then(
      () => true,
      (error: unknown) => {
        log.debug({ reason: details.reason, cause: messageOf(error) }, 'cannot record an event');
        return false;
      },
    );
  };
}

const timeOf = (event: Event): string =>
  event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp ?? '';

/** The message of an object's latest Warning event. For much that goes wrong, an event is the only trace. */
export async function latestWarning(client: Client, { metadata }: KubeObject): Promise<string | undefined> {
  const selector = fieldSelector({ 'involvedObject.uid': metadata.uid ?? '', type: 'Warning' });
  const events = await client.list(EVENTS, { namespace: metadata.namespace, fieldSelector: selector });
  return events.sort((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1)?.message;
}
