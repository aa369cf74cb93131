import type { Client } from '../kube/client.js';
import { digest, sameJson } from '../kube/digest.js';
import type { Informer } from '../kube/informer.js';
import type { KubeObject } from '../kube/objects.js';

export type WriteStatus<T extends KubeObject & { status?: unknown }> = (object: T, status: T['status']) => Promise<T>;

/**
 * Writes a tenant object's status when it differs. An older API server drops fields that the host has, so the
 * result can differ from what was sent. That is remembered, or the same write would be made again and again.
 */
export function statusWriter<T extends KubeObject & { status?: unknown }>(
  api: Client,
  informer: Informer<T>,
): WriteStatus<T> {
  // Keyed by the cached object, so that an entry goes when the object changes or is deleted.
  const asStored = new WeakMap<T, string>();
  return async (object, status) => {
    if (sameJson(status, object.status) || asStored.get(object) === digest(status)) return object;
    const written = informer.remember(
      await api.replace(informer.resource, { ...object, status }, { subresource: 'status' }),
    );
    const cached = informer.get(written.metadata);
    if (cached?.metadata.resourceVersion !== written.metadata.resourceVersion || !cached) return written;
    asStored.set(cached, digest(status));
    return cached;
  };
}
