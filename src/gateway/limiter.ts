import type { Handover } from '../protocol/handover.js';
import { RequestBudget } from '../syncer/limits.js';
import { HttpError } from './http.js';

// A stream costs two sockets. A review holds a whole body in memory, and a metrics query a page of the tenant's objects.
const LIMITS = {
  stream: { most: 1000, plural: 'log, exec, attach and port-forward streams' },
  longCommand: { most: 16, plural: 'commands of over 16 KiB' },
  review: { most: 8, plural: 'admission and audit requests' },
  metrics: { most: 1, plural: 'metrics queries' },
  node: { most: 8, plural: "requests for a Node's metrics, stats or pods" },
} as const;
const MOST_QUEUED = 256;

export type RequestKind = keyof typeof LIMITS;

interface Share {
  perSecond: number;
  requests: RequestBudget;
  readonly open: Record<RequestKind, number>;
  readonly queues: Record<RequestKind, (() => void)[]>;
}

/** Keeps one tenant's requests from using up the gateway. */
export class TenantLimiter {
  readonly #shares = new Map<string, Share>();

  /** Resolves when it is the tenant's turn, with the function that releases its place. Call that once. */
  async acquire({ id, settings }: Handover, kind: RequestKind): Promise<() => void> {
    const perSecond = settings.limits.requestsPerSecond;
    const share = this.#shares.get(id) ?? {
      perSecond,
      requests: new RequestBudget(perSecond),
      open: { stream: 0, longCommand: 0, review: 0, metrics: 0, node: 0 },
      queues: { stream: [], longCommand: [], review: [], metrics: [], node: [] },
    };
    this.#shares.set(id, share);
    if (share.perSecond !== perSecond) Object.assign(share, { perSecond, requests: new RequestBudget(perSecond) });
    if (!share.requests.tryAdmit()) {
      throw new HttpError(
        429,
        `too many requests from this cluster (limit ${perSecond} a second): try again, or raise the NestedCluster's spec.syncLimits.requestsPerSecond`,
      );
    }
    const { most, plural } = LIMITS[kind];
    const endsSoon = kind !== 'stream' && kind !== 'longCommand';
    const queue = share.queues[kind];
    if (share.open[kind] < most) share.open[kind]++;
    else if (endsSoon && queue.length < MOST_QUEUED) await new Promise<void>((resolve) => queue.push(resolve));
    else
      throw new HttpError(
        429,
        `too many ${plural} at once for this cluster (limit ${most}): try again when some have ended`,
      );
    return () => {
      const next = queue.shift();
      if (next) next();
      else share.open[kind]--;
    };
  }

  /** Forgets the tenants that are gone. */
  keepOnly(exists: (id: string) => boolean): void {
    for (const id of this.#shares.keys()) if (!exists(id)) this.#shares.delete(id);
  }
}
