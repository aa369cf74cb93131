import type { Logger } from 'pino';
import type { Client } from './client.js';
import { type Clock, timestamp } from './clock.js';
import { digest } from './digest.js';
import { isConflict, messageOf } from './errors.js';
import type { KubeObject } from './objects.js';
import { EVENTS } from './resources.js';

export interface Happening {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

export type RecordEvent = (about: KubeObject, happening: Happening) => Promise<void>;

/** Events are a courtesy: a failure to write one is logged and holds up nothing. A repeat raises the count. */
export function eventRecorder(client: Client, component: string, now: Clock, log: Logger): RecordEvent {
  return async ({ apiVersion, kind, metadata: { namespace, name, uid } }, { type, reason, message }) => {
    const prefix = name
      .slice(0, 200)
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '');
    const metadata = { namespace: namespace ?? 'default', name: `${prefix}.${digest([uid, reason, message])}` };
    const time = timestamp(now());
    try {
      await client
        .create(EVENTS, {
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
        })
        .catch(async (error: unknown) => {
          if (!isConflict(error)) throw error;
          const count = ((await client.get(EVENTS, metadata))?.count ?? 0) + 1;
          await client.patch(EVENTS, metadata, { count, lastTimestamp: time });
        });
    } catch (error) {
      log.debug({ reason, cause: messageOf(error) }, 'cannot record an event');
    }
  };
}
