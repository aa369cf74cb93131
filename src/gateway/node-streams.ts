import { HttpError } from './http.js';

// A followed log costs the kubelet an inotify instance. Linux gives root 128 by default, and the node needs its share.
const ROOM = { 'followed logs': 48, 'log, exec, attach and port-forward streams': 480 } as const;
const ALWAYS_ALLOWED = 2;

export type StreamKind = keyof typeof ROOM;

/** Shares each host node's streams among the tenants. One gets at most a third of what the others have left. */
export class NodeStreams {
  /** By node and kind, and then by tenant. */
  readonly #open = new Map<string, Map<string, number>>();

  /** Counts a stream until the signal aborts, or refuses it. */
  open(tenant: string, node: string, kind: StreamKind, closed: AbortSignal): void {
    closed.throwIfAborted();
    const key = `${node} ${kind}`;
    const counts = this.#open.get(key) ?? new Map<string, number>();
    const own = counts.get(tenant) ?? 0;
    const free = ROOM[kind] - [...counts.values()].reduce((sum, count) => sum + count, 0);
    if (own >= ALWAYS_ALLOWED && 2 * own >= free) {
      // An API server passes on the text of a 403, and replaces that of a 429.
      throw new HttpError(
        403,
        `too many ${kind} at once on this pod's host node (limit ${own} for this cluster): close one and try again`,
      );
    }
    this.#open.set(key, counts.set(tenant, own + 1));
    const close = (): void => {
      const left = (counts.get(tenant) ?? 1) - 1;
      if (left > 0) counts.set(tenant, left);
      else counts.delete(tenant);
      if (counts.size === 0) this.#open.delete(key);
    };
    closed.addEventListener('abort', close, { once: true });
  }
}
