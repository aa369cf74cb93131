import { sameJson } from '../../../kube/digest.js';
import { keyOf, type ObjectName } from '../../../kube/objects.js';
import type { Ingress } from '../../../kube/resources.js';
import { lookupsIn } from '../../annotations/references.js';
import { counterpart } from '../../engine.js';
import { hostMetadata, mergeMetadata, originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { COPIED_KINDS, type CopiedKind, usedByHostObject, usesAnnotation } from '../copies/uses.js';
import { type AllowedPart, translateIngress } from './translate.js';

// An Ingress is served only while the host has a fit copy of all that it names. So the copy comes first, and goes last.

export function ingressForHost(tenant: Tenant, ingress: Ingress): AllowedPart<Ingress> {
  const { hostScope, settings, caches } = tenant;
  return translateIngress(hostScope, ingress, settings, {
    ...lookupsIn(tenant),
    secret: (name) => caches.secrets.get(name),
    configMap: (name) => caches.configMaps.get(name),
  });
}

/** What a host Ingress names and the host does not have yet. One that is being served keeps up by itself. */
export function awaitedCopies(tenant: Tenant, host: Ingress): ObjectName[] {
  const { caches, hostCaches } = tenant;
  const live = hostCaches.ingresses.get(host.metadata);
  const isServed = live?.spec?.rules?.some(({ http }) => http);
  return COPIED_KINDS.flatMap((kind) => {
    const served = live && isServed ? usedByHostObject(live, kind).map(keyOf) : [];
    return usedByHostObject(host, kind).filter((name) => {
      const copy = counterpart(tenant, hostCaches[kind], name);
      return !copy || !(served.includes(keyOf(name)) || sameJson(copy.data ?? {}, caches[kind].get(name)?.data ?? {}));
    });
  });
}

/** It serves nothing, and has the copies made. */
export function withoutPaths({ hostScope }: Tenant, origin: Ingress, host: Ingress): Ingress {
  const names = (kind: CopiedKind): string[] => usedByHostObject(host, kind).map(({ name }) => name);
  const uses = COPIED_KINDS.flatMap((kind) => Object.entries(usesAnnotation(kind, names(kind))));
  const rules = host.spec?.rules?.map((rule) => ({ host: rule.host }));
  return {
    metadata: mergeMetadata(hostMetadata(hostScope, origin.metadata), { annotations: Object.fromEntries(uses) }),
    spec: { ingressClassName: host.spec?.ingressClassName, rules },
  };
}

/** Whether the host's copy must stay as it is, since an Ingress that is about to do without it still names it. */
export function isPinnedByIngress(tenant: Tenant, kind: CopiedKind, name: ObjectName): boolean {
  const stillUses = (ingress: Ingress | undefined): boolean => {
    try {
      const host = ingress && ingressForHost(tenant, ingress).host;
      return !!host && usedByHostObject(host, kind).map(keyOf).includes(keyOf(name));
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  };
  const users = tenant.hostCaches.ingresses.lookUp(kind, keyOf(name)).flatMap(originOf);
  return users.some((user) => !stillUses(tenant.caches.ingresses.get(user)));
}
