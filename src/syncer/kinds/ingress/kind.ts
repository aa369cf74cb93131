import { namesOf } from '../../../kube/objects.js';
import { type Ingress, INGRESSES } from '../../../kube/resources.js';
import { toHostLoop } from '../../engine.js';
import { isMirrored } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import { statusWriter } from '../../tenant-writes.js';
import type { ToHostKind } from '../definition.js';
import { awaitedCopies, ingressForHost, withoutPaths } from './in-use.js';
import { publish, watchNamed } from './publish.js';
import { ROUTE_INDEXES } from './routed.js';
import { type AllowedPart, classOf } from './translate.js';
import { narrowIngresses } from './withdrawal.js';

function ingressLoop(tenant: Tenant): Loop {
  const { api, caches, hostCaches, shared } = tenant;
  const writeStatus = statusWriter(api, caches.ingresses);

  /** One of a class that the tenant made is for the tenant's own controller. */
  function isSynced(ingress: Ingress): boolean {
    const ingressClass = caches.ingressClasses.get({ name: classOf(ingress) ?? '' });
    return !ingressClass || isMirrored(ingressClass);
  }

  /** The host has the copies before it serves the Ingress, or it would serve it for a moment with no password. */
  function translate(ingress: Ingress): AllowedPart<Ingress> {
    const narrowed = ingressForHost(tenant, ingress);
    return narrowed.host && awaitedCopies(tenant, narrowed.host).length > 0
      ? { ...narrowed, host: withoutPaths(tenant, ingress, narrowed.host) }
      : narrowed;
  }

  async function write(ingress: Ingress): Promise<void> {
    const pull = (host: Ingress): Promise<unknown> =>
      writeStatus(ingress, { loadBalancer: host.status?.loadBalancer ?? {} });
    await publish(tenant, hostCaches.ingresses, ingress, () => translate(ingress), pull);
    const name = classOf(ingress);
    if (name && !shared.ingressClasses.get({ name }))
      throw new Refusal(
        'Waiting',
        `Neither this cluster nor its host has the IngressClass ${name}. Create it, or use another class`,
      );
  }

  return toHostLoop(tenant, {
    name: 'ingresses',
    inTenant: caches.ingresses,
    onHost: hostCaches.ingresses,
    isSynced,
    write,
    watch: (controller) => {
      controller.watchGroups(caches.ingressClasses, () => namesOf(caches.ingresses.list()));
      const copies = [caches.secrets, caches.configMaps, hostCaches.secrets, hostCaches.configMaps];
      watchNamed(tenant, controller, caches.ingresses, copies);
    },
  });
}

export const ingresses: ToHostKind<Ingress> = {
  type: 'to-host',
  resource: INGRESSES,
  hostCache: { indexes: ROUTE_INDEXES },
  loops: (tenant) => [ingressLoop(tenant)],
  updateVerbs: ['patch'],
  usesCopies: true,
  cleanup: 'delete',
  withdrawal: ({ enqueue }) => [
    {
      name: 'ingresses',
      // The ports behind what is no longer served are closed.
      run: async (scope) => {
        if (await narrowIngresses(scope)) enqueue('default-policies', 'policies');
      },
    },
  ],
};
