import { backendsOf } from '../../../isolation/backends.js';
import { isDeleting, namesOf, type ObjectName } from '../../../kube/objects.js';
import { type Service, SERVICES } from '../../../kube/resources.js';
import { lookupsIn, ownHostnameOf } from '../../annotations/references.js';
import { reconcilerOf } from '../../engine.js';
import { originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import { routeCaches, routedPorts } from '../ingress/routed.js';
import { backendName, needsBackend, translateBackend } from './backend.js';
import { createService, updateHostService } from './host-service.js';

/** Keeps a backend Service for each headless or ExternalName Service that the host routes to. */
export function backendLoop(tenant: Tenant): Loop {
  const { hostScope, caches, hostApi, hostCaches } = tenant;
  const portsOf = (name: ObjectName): readonly unknown[] => routedPorts(tenant)(backendName(name));
  const remove = (host: Service): Promise<void> => hostApi.delete(SERVICES, host);

  function inTenant(name: ObjectName): Service | undefined {
    const service = caches.services.get(name);
    return service && needsBackend(service) && portsOf(name).length > 0 ? service : undefined;
  }

  async function write(service: Service, host?: Service): Promise<void> {
    const desired = translateBackend(hostScope, service, portsOf(service.metadata), tenant.settings, lookupsIn(tenant));
    if (desired instanceof Refusal) {
      if (host) await remove(host);
      throw desired;
    }
    if (!host) await createService(tenant, desired);
    else if (!isDeleting(host)) await updateHostService(tenant, desired, host);
  }

  const behind = (backends: readonly { name: string }[]): ObjectName[] =>
    backends.flatMap(({ name }) => namesOf(caches.services.lookUp('backend', name)));
  const all = (): ObjectName[] => behind(routeCaches(tenant).flatMap((cache) => cache.list().flatMap(backendsOf)));
  return {
    name: 'backends',
    workers: 1,
    reconcile: reconcilerOf<Service>({
      inTenant,
      onHost: (name) => hostCaches.services.get({ namespace: hostScope.namespace, name: backendName(name) }),
      tenantOnly: write,
      both: write,
      hostOnly: remove,
    }),
    onSettings: all,
    watch: (controller) => {
      for (const cache of routeCaches(tenant)) controller.watch(cache, (route) => behind(backendsOf(route)));
      controller
        .watch(caches.services, (service) => (needsBackend(service) ? [service.metadata] : []))
        // An ExternalName may lead to a Service of any namespace.
        .watchGroups(caches.services, all)
        .watchGroups(
          caches.pods,
          (group) => (group ? all() : []),
          (pod) => (ownHostnameOf(pod) ? 'named' : ''),
        )
        .watch(hostCaches.services, (host) =>
          originOf(host).filter((name) => backendName(name) === host.metadata.name),
        );
    },
  };
}
