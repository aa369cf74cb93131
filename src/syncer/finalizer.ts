import type { Client } from '../kube/client.js';
import type { Informer } from '../kube/informer.js';
import type { KubeObject } from '../kube/objects.js';

/** Returns the function that puts one finalizer on a tenant's object, or takes it off. */
export function finalizerSetter<T extends KubeObject>(
  api: Client,
  informer: Informer<T>,
  finalizer: string,
): (object: T, held: boolean) => Promise<T> {
  return async (object, held) => {
    const { resourceVersion, finalizers = [] } = object.metadata;
    if (finalizers.includes(finalizer) === held) return object;
    const wanted = held ? [...finalizers, finalizer] : finalizers.filter((one) => one !== finalizer);
    const patched = await api.patch(informer.resource, object.metadata, {
      metadata: { resourceVersion, finalizers: wanted },
    });
    return held ? informer.remember(patched) : patched;
  };
}
