import type { Pod } from '../../kube/resources.js';
import { inTenantWords } from '../naming.js';
import type { Tenant } from '../tenant.js';
import { referencesOf } from './references.js';

export function podWords({ home }: Tenant, pod: Pod): (text: string) => string {
  return (text) => {
    const { configMaps, secrets, claims } = referencesOf(pod);
    return inTenantWords(text, home, pod.metadata.namespace ?? '', [
      pod.metadata.name,
      ...configMaps,
      ...secrets,
      ...claims,
    ]);
  };
}
