import type { Controller } from '../../../kube/controller.js';
import { keyOf, namesOf, type ObjectName } from '../../../kube/objects.js';
import { NETWORK_POLICIES, type NetworkPolicy, type Service } from '../../../kube/resources.js';
import { applyOnHost, reconcilerOf } from '../../engine.js';
import { NAMESPACE_LABEL, originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { ToHostKind } from '../definition.js';
import { MEMBER_INDEXES } from '../endpoints/members.js';
import { byNamespace, byOrigin } from '../indexes.js';
import { ROUTE_INDEXES, routeCaches, routedPorts } from '../ingress/routed.js';
import { hasPolicyType, isolationPolicies, nodePortPolicies, publishedBy, type PublishedService } from './isolation.js';
import { openNodePorts, watchNodePorts } from './open-node-ports.js';
import { selectedByPolicy } from './per-pod-labels.js';
import { translatePolicy } from './translate.js';
import { closeLostNodePorts, narrowTenantPolicies, updateDefaultPolicies } from './withdrawal.js';

const ISOLATION = { name: 'isolation' };

/** Makes a set of the host's policies be these and no others. */
async function replaceAll(
  tenant: Tenant,
  live: readonly NetworkPolicy[],
  desired: readonly NetworkPolicy[],
): Promise<void> {
  const names = desired.map(({ metadata }) => metadata.name);
  for (const policy of desired) await applyOnHost(tenant, tenant.hostCaches.policies, policy);
  for (const policy of live)
    if (!names.includes(policy.metadata.name)) await tenant.hostApi.delete(NETWORK_POLICIES, policy);
}

const published = (tenant: Tenant, services: readonly Service[]): PublishedService[] =>
  publishedBy(services, routedPorts(tenant), (name) => tenant.hostCaches.slices.lookUp('service', name));

/** Watches all that decides which ports of a host Service are published. */
function watchPublished(tenant: Tenant, controller: Controller, affected: (service: Service) => ObjectName[]): void {
  const { hostScope, hostCaches } = tenant;
  const named = (names: readonly string[]): ObjectName[] =>
    names.flatMap((name) => hostCaches.services.get({ namespace: hostScope.namespace, name }) ?? []).flatMap(affected);
  controller
    .watch(hostCaches.services, (service) => (published(tenant, [service]).length > 0 ? affected(service) : []))
    .watch(hostCaches.slices, (slice) => named(MEMBER_INDEXES.service(slice)));
  for (const cache of routeCaches(tenant)) controller.watch(cache, (route) => named(ROUTE_INDEXES.backend(route)));
}

function isolationLoop(tenant: Tenant): Loop {
  const { hostScope, hostCaches } = tenant;
  async function reconcile(): Promise<void> {
    const live = hostCaches.policies.list().filter((policy) => originOf(policy).length === 0);
    const desired = isolationPolicies(hostScope, tenant.settings, published(tenant, hostCaches.services.list()));
    await replaceAll(tenant, live, [...desired, ...nodePortPolicies(hostScope, openNodePorts(tenant))]);
  }
  return {
    // The released value of the metrics' label `controller`.
    name: 'fence',
    workers: 1,
    reconcile,
    onSettings: () => [ISOLATION],
    watch: (controller) => {
      watchNodePorts(tenant, controller, () => [ISOLATION]);
      watchPublished(tenant, controller, () => [ISOLATION]);
      controller.watch(hostCaches.policies, (policy) => (originOf(policy).length === 0 ? [ISOLATION] : []));
    },
  };
}

function policyLoop(tenant: Tenant): Loop {
  const { hostScope, caches, hostCaches } = tenant;
  const copiesOf = (name: ObjectName): NetworkPolicy[] => hostCaches.policies.lookUp('origin', keyOf(name));
  const namespaceOf = ({ metadata, spec }: Service): string =>
    spec?.selector?.[NAMESPACE_LABEL] ?? metadata.labels?.[NAMESPACE_LABEL] ?? '';
  const policiesOver = (service: Service): ObjectName[] =>
    namesOf(caches.policies.lookUp('namespace', namespaceOf(service)));

  async function write(policy: NetworkPolicy): Promise<void> {
    const { settings } = tenant;
    const services = hostCaches.services.list().filter((service) => namespaceOf(service) === policy.metadata.namespace);
    const nodePorts = hasPolicyType(policy, 'Egress') ? openNodePorts(tenant) : [];
    const inputs = {
      hostScope,
      settings,
      namespaces: caches.namespaces.list(),
      published: published(tenant, services),
      nodePorts,
    };
    const put = (one: NetworkPolicy): Promise<void> =>
      replaceAll(tenant, copiesOf(one.metadata), translatePolicy(one, inputs));
    try {
      await put(policy);
    } catch (error) {
      // One that cannot be translated still isolates its pods, and allows nothing.
      const { podSelector, policyTypes } = policy.spec ?? {};
      if (error instanceof Refusal && error.reason === 'NotSupported')
        await put({ ...policy, spec: { podSelector, policyTypes } });
      throw error;
    }
    if (settings.policiesIgnored)
      throw new Refusal('NotSupported', 'The policy may have no effect: the host does not enforce all NetworkPolicies');
  }

  const all = (): ObjectName[] => namesOf(caches.policies.list());
  return {
    name: 'networkpolicies',
    reconcile: reconcilerOf<NetworkPolicy>({
      inTenant: (name) => caches.policies.get(name),
      onHost: (name) => copiesOf(name)[0],
      tenantOnly: write,
      both: write,
      hostOnly: (host) => replaceAll(tenant, originOf(host).flatMap(copiesOf), []),
    }),
    onSettings: all,
    watch: (controller) => {
      watchNodePorts(tenant, controller, () =>
        namesOf(caches.policies.list().filter((policy) => hasPolicyType(policy, 'Egress'))),
      );
      watchPublished(tenant, controller, policiesOver);
      controller.watch(caches.policies).watch(hostCaches.policies, originOf).watchGroups(caches.namespaces, all);
    },
  };
}

export const policies: ToHostKind<NetworkPolicy> = {
  type: 'to-host',
  resource: NETWORK_POLICIES,
  tenantCache: { indexes: { namespace: byNamespace, selects: selectedByPolicy } },
  hostCache: { indexes: { origin: byOrigin } },
  loops: (tenant) => [isolationLoop(tenant), policyLoop(tenant)],
  updateVerbs: ['patch'],
  cleanup: 'delete',
  withdrawal: () => [
    { name: 'default-policies', run: updateDefaultPolicies },
    { name: 'policies', run: narrowTenantPolicies },
    { name: 'node-ports', run: closeLostNodePorts },
  ],
};
