import type { Handover } from '../api/handover.js';
import { RequestBudget } from '../syncer/request-budget.js';
import { Rejection } from './rejection.js';

// A stream costs two sockets. A review holds a whole body in memory, and a survey a page of the tenant's objects.
const MOST_OPEN = { stream: 1000, review: 8, survey: 1 } as const;
const MOST_QUEUED = 256;

export type Visit = keyof typeof MOST_OPEN;

interface Share {
  perSecond: number;
  requests: RequestBudget;
  readonly open: Record<Visit, number>;
  readonly queues: Record<Visit, (() => void)[]>;
}

/** Keeps one tenant's calls from using up the gateway. */
export class Turnstile {
  readonly #shares = new Map<string, Share>();

  /** Resolves when it is the tenant's turn, with the function that ends the visit. Call that once. */
  async enter({ id, settings }: Handover, visit: Visit): Promise<() => void> {
    const perSecond = settings.limits.requestsPerSecond;
    const share = this.#shares.get(id) ?? {
      perSecond,
      requests: new RequestBudget(perSecond),
      open: { stream: 0, review: 0, survey: 0 },
      queues: { stream: [], review: [], survey: [] },
    };
    this.#shares.set(id, share);
    if (share.perSecond !== perSecond) Object.assign(share, { perSecond, requests: new RequestBudget(perSecond) });
    if (!share.requests.tryAdmit()) {
      throw new Rejection(
        429,
        `this cluster is past ${perSecond} requests a second: see the NestedCluster's spec.syncLimits`,
      );
    }
    const queue = share.queues[visit];
    if (share.open[visit] < MOST_OPEN[visit]) share.open[visit]++;
    else if (visit !== 'stream' && queue.length < MOST_QUEUED)
      await new Promise<void>((resolve) => queue.push(resolve));
    else throw new Rejection(429, `this cluster has ${MOST_OPEN[visit]} ${visit}s open, which is the most`);
    return () => {
      const next = queue.shift();
      if (next) next();
      else share.open[visit]--;
    };
  }

  /** Forgets the tenants that are gone. */
  keepOnly(exists: (id: string) => boolean): void {
    for (const id of this.#shares.keys()) if (!exists(id)) this.#shares.delete(id);
  }
}
