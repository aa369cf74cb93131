import { TENANT_LABEL } from '../../../api/labels.js';
import { type Backend, backendsOf, portsIn } from '../../../isolation/backends.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { covers } from '../../../kube/covers.js';
import type { KubeObject } from '../../../kube/objects.js';
import {
  ENDPOINT_SLICES,
  type EndpointSlice,
  INGRESSES,
  NETWORK_POLICIES,
  type NetworkPolicy,
  type Service,
  SERVICES,
} from '../../../kube/resources.js';
import { hostName, originOf } from '../../naming.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import { MEMBER_INDEXES } from '../endpoints/members.js';
import { HTTP_ROUTES } from '../ingress/withdrawal.js';
import * as isolation from './isolation.js';
import { narrowedPolicy } from './narrow.js';
import { narrowOnHost } from './narrow-on-host.js';
import * as nodePorts from './node-ports.js';

async function publishedServices(scope: WithdrawalScope): Promise<isolation.PublishedService[]> {
  const backends: Backend[] = [];
  const note = (route: KubeObject): unknown => backends.push(...backendsOf(route));
  await forEachOnHost(scope, INGRESSES, note);
  // A definition that the host cannot serve must not hold up a withdrawal. The ports behind its routes are closed.
  if (scope.settings.routeKind) await forEachOnHost(scope, HTTP_ROUTES, note).catch(() => undefined);
  const slices: EndpointSlice[] = [];
  await forEachOnHost(scope, ENDPOINT_SLICES, (slice) => originOf(slice).length > 0 && slices.push(slice));
  const slicesOf = (name: string): EndpointSlice[] =>
    slices.filter((one) => MEMBER_INDEXES.service(one).includes(name));
  const published: isolation.PublishedService[] = [];
  await forEachOnHost(scope, SERVICES, (service) =>
    published.push(...isolation.publishedBy([service], portsIn(backends), slicesOf)),
  );
  return published;
}

/** Brings the provider's own policies up to date. Where isolation has been turned off, the sync removes them. */
export async function updateDefaultPolicies(scope: WithdrawalScope): Promise<void> {
  const { host, hostScope, settings } = scope;
  if (!settings.network.isolated) return;
  const live = new Map<string, NetworkPolicy>();
  await forEachOnHost(scope, NETWORK_POLICIES, (one) => originOf(one).length === 0 && live.set(one.metadata.name, one));
  for (const policy of isolation.isolationPolicies(hostScope, settings, await publishedServices(scope))) {
    const held = live.get(policy.metadata.name);
    live.delete(policy.metadata.name);
    if (!covers(held, policy) || !covers(policy.spec, held?.spec)) await host.apply(NETWORK_POLICIES, policy);
  }
  for (const [name, policy] of live)
    if (name.startsWith(isolation.PUBLISHED_PREFIX)) await host.delete(NETWORK_POLICIES, policy, { ifUnchanged: true });
}

const narrowCopy = ({ host, settings }: WithdrawalScope, copy: NetworkPolicy): Promise<void> =>
  narrowOnHost(host, copy, () => narrowedPolicy(copy, settings), isolation.allowRulesAnnotation(settings));

/** Cuts the copies of the tenant's policies down to what is still allowed. */
export async function narrowTenantPolicies(scope: WithdrawalScope): Promise<void> {
  let published: Promise<isolation.PublishedService[]> | undefined;
  await forEachOnHost(scope, NETWORK_POLICIES, async (copy) => {
    const [origin] = originOf(copy);
    if (!origin || nodePorts.isForNodePorts(copy)) return;
    if (copy.metadata.name === hostName(origin)) {
      if (isolation.hasOutdatedAllowRules(copy, scope.settings)) await narrowCopy(scope, copy);
      return;
    }
    // A further copy admits outsiders to one Service, which may have lost its external address or its route.
    const services = await (published ??= publishedServices(scope));
    if (!services.some(({ name }) => hostName(origin, name) === copy.metadata.name))
      await scope.host.delete(NETWORK_POLICIES, copy, { ifUnchanged: true });
  });
}

const NODE_PORTS_MILLISECONDS = 30_000;

/** A node or a host Service can go while no loop runs, and no right changes then. So this repeats while a port is open. */
export async function closeLostNodePorts(scope: WithdrawalScope): Promise<Result | void> {
  const { host, hostScope } = scope;
  const labelSelector = { [TENANT_LABEL]: hostScope.id, ...nodePorts.NODE_PORTS_LABELS };
  // The policies are read first, so that a port which a loop has just opened is not taken for a lost one.
  const policies = await host.list(NETWORK_POLICIES, { namespace: hostScope.namespace, labelSelector });
  if (policies.length === 0) return;
  const services: Service[] = [];
  await forEachOnHost(scope, SERVICES, (one) => nodePorts.nodePortsOf(one).length > 0 && services.push(one));
  const held = nodePorts.heldNodePorts(services, scope.hostNodes());
  for (const policy of policies)
    await nodePorts.narrowNodePorts(host, policy, (rule) => nodePorts.stillHeld(rule, held));
  return retryAfter(NODE_PORTS_MILLISECONDS);
}
