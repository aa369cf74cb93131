import type { KubeObject } from '../../kube/objects.js';
import { fieldSelector } from '../../kube/paths.js';
import { EVENTS, type Event } from '../../kube/resources.js';
import type { Context } from '../context.js';

const timeOf = (event: Event): string =>
  event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp ?? '';

/** The host's last complaint about an object. For much that goes wrong, an event is the only trace. */
export async function latestWarning({ host }: Context, { metadata }: KubeObject): Promise<string | undefined> {
  const selector = fieldSelector({ 'involvedObject.uid': metadata.uid ?? '', type: 'Warning' });
  const events = await host.list(EVENTS, { namespace: metadata.namespace, fieldSelector: selector });
  return events.sort((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1)?.message;
}
