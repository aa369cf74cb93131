import { Ajv } from 'ajv';
import type { Logger } from 'pino';
import * as Type from 'typebox/type';
import { type Clock, sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { lastUseName, type Requester } from '../../protocol/activator.js';
import type { Handover } from '../../protocol/handover.js';
import { HttpError, parseBody } from '../http.js';
import { ANONYMOUS } from './credentials.js';
import { requesterOf } from './use.js';

const PAUSE_MILLISECONDS = 10_000;

export interface LastUseOptions {
  /** Writes a ConfigMap that goes with the tenant's hand-over. */
  readonly publish: (id: string, name: string, data: Record<string, string>) => Promise<void>;
  readonly now: Clock;
  readonly log: Logger;
}

/** Reports to the manager when each tenant with an idle time was last used, with one write in ten seconds at most. */
export class LastUse {
  readonly #options: LastUseOptions;
  readonly #stop = new AbortController();
  /** The ConfigMaps that are being written, by name. */
  readonly #busy = new Map<string, { open: number; isNew: boolean }>();

  constructor(options: LastUseOptions) {
    this.#options = options;
  }

  /** The use lasts until the returned function is called. */
  begin({ id, settings }: Handover, requester: Requester = 'user'): () => void {
    if (!settings.sleepsWhenIdle) return () => undefined;
    const name = lastUseName(id, requester);
    const known = this.#busy.get(name);
    const use = known ?? { open: 0, isNew: true };
    use.open++;
    if (!known) void this.#keepReporting(id, name, use);
    return () => {
      use.open--;
      use.isNew = true;
    };
  }

  close(): void {
    this.#stop.abort();
  }

  async #keepReporting(id: string, name: string, use: { open: number; isNew: boolean }): Promise<void> {
    const { publish, now, log } = this.#options;
    this.#busy.set(name, use);
    while ((use.isNew || use.open > 0) && !this.#stop.signal.aborted) {
      use.isNew = false;
      await publish(id, name, { time: now().toISOString() }).catch((error: unknown) => {
        use.isNew = true;
        log.warn({ secret: id, cause: messageOf(error) }, 'cannot record when a tenant was last used');
      });
      await sleep(PAUSE_MILLISECONDS, this.#stop.signal);
    }
    this.#busy.delete(name);
  }
}

const text = Type.Optional(Type.String());
const User = Type.Object({ username: text, extra: Type.Optional(Type.Record(Type.String(), Type.Unknown())) });
const EventList = Type.Object({
  items: Type.Array(Type.Object({ verb: text, requestURI: text, userAgent: text, user: Type.Optional(User) })),
});

/** Returns a function that says whose use a batch of audit events shows. */
export function auditReader(): (body: string) => Set<Requester> {
  const isEventList = new Ajv().compile<Type.Static<typeof EventList>>(EventList);
  return (body) => {
    const list = parseBody(body);
    if (!isEventList(list)) throw new HttpError(400, 'the body is not a list of audit events');
    const requesters = list.items.map(({ verb = '', requestURI = '', userAgent = '', user }) =>
      requesterOf({
        user: user?.username ?? ANONYMOUS,
        isPod: user?.extra?.['authentication.kubernetes.io/pod-name'] !== undefined,
        userAgent,
        isRead: ['get', 'list', 'watch'].includes(verb),
        path: requestURI,
      }),
    );
    return new Set(requesters.filter((requester) => requester !== undefined));
  };
}
