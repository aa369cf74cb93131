import type { TenantSettings } from '../api/handover.js';
import type { Client } from '../kube/client.js';
import { covers } from '../kube/covers.js';
import { ifFound } from '../kube/errors.js';
import { type KubeObject, type Resource } from '../kube/objects.js';
import { isFinished } from '../kube/pods.js';
import * as core from '../kube/resources.js';
import { mayLeadTo } from './endpoints/translate.js';
import type { Route } from './ingress/route.js';
import { type Home, listedIn, originOf } from './naming.js';
import { fencePolicies, isFromEarlierFence } from './network/fence.js';
import { isIngressRevoked, isRouteRevoked, narrowedService } from './revoked.js';

// The loops narrow a host object when a right is taken back, but only while they can read the tenant, and only if the
// host accepts what the tenant has written. A tenant can see to it that neither holds. This needs nothing of it.

const HTTP_ROUTES = core.resource<Route>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');

/** Takes off the host whatever the tenant has there beyond its present settings. */
export async function withdrawRevoked(host: Client, home: Home, settings: TenantSettings): Promise<void> {
  const each = async <T extends KubeObject>(kind: Resource<T>, visit: (object: T) => unknown): Promise<void> => {
    for await (const { items } of host.pages(kind, listedIn(home))) for (const object of items) await visit(object);
  };
  const remove = <T extends KubeObject>(
    kind: Resource<T>,
    isRevoked: (object: T) => boolean | Promise<boolean>,
  ): Promise<void> =>
    each(kind, async (object) => (await isRevoked(object)) && host.delete(kind, object, { ifUnchanged: true }));

  for (const policy of fencePolicies(home, settings, [])) {
    const live = await host.get(core.NETWORK_POLICIES, policy.metadata);
    if (!covers(live, policy) || !covers(policy.spec, live?.spec)) await host.apply(core.NETWORK_POLICIES, policy);
  }
  await remove(core.NETWORK_POLICIES, (policy) => originOf(policy).length > 0 && isFromEarlierFence(policy, settings));
  await remove(core.INGRESSES, (ingress) => isIngressRevoked(ingress, settings));
  await ifFound(remove(HTTP_ROUTES, (route) => isRouteRevoked(route, settings)));
  await each(core.SERVICES, (service) => {
    const narrowed = narrowedService(service, settings);
    return narrowed && host.replace(core.SERVICES, narrowed);
  });

  let own: Set<string> | undefined;
  const isOwn = async (address: string): Promise<boolean> => {
    if (!own) {
      const found = (own = new Set<string>());
      await each(core.PODS, (pod) => isFinished(pod) || pod.status?.podIPs?.forEach(({ ip }) => found.add(ip)));
    }
    return own.has(address);
  };
  await remove(core.ENDPOINT_SLICES, async (slice) => {
    // The host's own slices carry their Service's labels.
    const addresses =
      originOf(slice).length > 0 ? (slice.endpoints ?? []).flatMap((endpoint) => endpoint.addresses) : [];
    for (const address of addresses)
      if (!mayLeadTo(address, settings.allowedEndpointRanges) && !(await isOwn(address))) return true;
    return false;
  });
}
