import { sameJson } from '../kube/digest.js';
import { hasCode } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { type ConfigMap, type Secret } from '../kube/resources.js';
import type { Tenant } from './tenant.js';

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
  const wanted = copy.type === 'kubernetes.io/service-account-token' ? { ...copy, type: 'Opaque' } : copy;
  if (!live) {
    informer.remember(await api.create(informer.resource, wanted));
  } else if (!sameJson(contentsOf(live), contentsOf(wanted))) {
    try {
      informer.remember(await api.replace(informer.resource, { ...wanted, metadata: live.metadata }));
    } catch (error) {
      // Its type has changed, or it has been made immutable.
      if (!hasCode(error, 422)) throw error;
      await api.delete(informer.resource, live);
      informer.remember(await api.create(informer.resource, wanted));
    }
  }
}
