import type { Nameable } from './annotations-naming.js';
import { counterpart } from './engine.js';
import type { Tenant } from './tenant.js';

/** What the annotations of any exposed object may name. */
export function nameableIn(tenant: Tenant): Nameable {
  return {
    service: (name) => tenant.caches.services.get(name),
    custom: (definition, name) => {
      const offered = tenant.customCaches.customResources.find(({ kind }) => kind.definition === definition);
      return offered && counterpart(tenant, offered.onHost, name) !== undefined;
    },
  };
}
