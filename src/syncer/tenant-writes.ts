import type { Client } from '../kube/client.js';
import { digest, sameJson } from '../kube/digest.js';
import { hasCode } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import type { KubeObject } from '../kube/objects.js';
import type { ConfigMap, Secret } from '../kube/resources.js';
import type { Tenant } from './tenant.js';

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

/** Returns the function that puts one finalizer on a tenant's object, or takes it off. */
export function finalizerSetter<T extends KubeObject>(
  api: Client,
  informer: Informer<T>,
  finalizer: string,
): (object: T, isPresent: boolean) => Promise<T> {
  return async (object, isPresent) => {
    const { resourceVersion, finalizers = [] } = object.metadata;
    if (finalizers.includes(finalizer) === isPresent) return object;
    const desired = isPresent ? [...finalizers, finalizer] : finalizers.filter((one) => one !== finalizer);
    const patched = await api.patch(informer.resource, object.metadata, {
      metadata: { resourceVersion, finalizers: desired },
    });
    return isPresent ? informer.remember(patched) : patched;
  };
}

export type Copyable = Secret & ConfigMap;

const contentsOf = ({ data = {}, binaryData = {}, type }: Copyable): object => ({ data, binaryData, type });

/** Makes a Secret or ConfigMap in the tenant hold exactly what the host's does. */
export async function writeTenantCopy(
  { api }: Tenant,
  informer: Informer<Copyable>,
  live: Copyable | undefined,
  copy: Copyable,
): Promise<void> {
  // The tenant's controllers would delete a token that they did not make.
  const desired = copy.type === 'kubernetes.io/service-account-token' ? { ...copy, type: 'Opaque' } : copy;
  if (!live) {
    informer.remember(await api.create(informer.resource, desired));
  } else if (!sameJson(contentsOf(live), contentsOf(desired))) {
    try {
      informer.remember(await api.replace(informer.resource, { ...desired, metadata: live.metadata }));
    } catch (error) {
      // Its type has changed, or it has been made immutable.
      if (!hasCode(error, 422)) throw error;
      await api.delete(informer.resource, live);
      informer.remember(await api.create(informer.resource, desired));
    }
  }
}
