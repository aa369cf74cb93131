import type { Client } from './client.js';
import type { KubeObject } from './objects.js';
import { fieldSelector } from './paths.js';
import { EVENTS, type Event } from './resources.js';

const timeOf = (event: Event): string =>
  event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp ?? '';

/** The message of an object's latest Warning event. For much that goes wrong, an event is the only trace. */
export async function latestWarning(client: Client, { metadata }: KubeObject): Promise<string | undefined> {
  const selector = fieldSelector({ 'involvedObject.uid': metadata.uid ?? '', type: 'Warning' });
  const events = await client.list(EVENTS, { namespace: metadata.namespace, fieldSelector: selector });
  return events.sort((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1)?.message;
}
