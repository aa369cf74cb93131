import { DOMAIN, TENANT_LABEL } from '../../../api/labels.js';
import { hashedName } from '../../../api/names.js';
import * as allow from '../../../isolation/allow-rules.js';
import { isRouted, type RoutedPorts } from '../../../isolation/backends.js';
import { digest } from '../../../kube/digest.js';
import type { EndpointSlice, LabelSelector, NetworkPolicy, Pod, PolicyPort, Service } from '../../../kube/resources.js';
import { allOf, matches } from '../../../kube/selectors.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { undrainedSelector } from '../../../protocol/web-activator.js';
import type { HostScope } from '../../naming.js';
import { memberLabel } from '../endpoints/members.js';
import { isReservation } from '../services/reservation.js';
import { hasSelector } from '../services/translate.js';
import { egressTo, NODE_PORTS_LABELS, type NodePorts } from './node-ports.js';
import { distinct } from './overlap.js';

/** While the host has this one, a tenant's pod has no traffic but what the others allow. */
export const ISOLATION_POLICY = 'capn-fence';

export const PUBLISHED_PREFIX = 'capn-published-';

const ALLOW_RULES_ANNOTATION = `${DOMAIN}/fence`;

/** Records on a policy which allow rules it was narrowed to. */
export const allowRulesAnnotation = (settings: TenantSettings): Record<string, string> => ({
  [ALLOW_RULES_ANNOTATION]: digest([allow.workloadIngress(settings), allow.workloadEgress(settings)]),
});

export function hasOutdatedAllowRules({ metadata }: NetworkPolicy, settings: TenantSettings): boolean {
  const recorded = metadata.annotations?.[ALLOW_RULES_ANNOTATION];
  return recorded !== undefined && recorded !== allowRulesAnnotation(settings)[ALLOW_RULES_ANNOTATION];
}

/** The pods and ports behind a node port, a load balancer, an Ingress or a route. */
export interface PublishedService {
  readonly name: string;
  readonly pods: LabelSelector;
  readonly ports: PolicyPort[];
}

/**
 * That traffic arrives from any address, a node's tunnel included, so its source cannot be used to filter it. Cilium's
 * ingress has neither a pod nor an address that a policy could name.
 */
export function publishedBy(
  hostServices: readonly Service[],
  routed: RoutedPorts,
  slicesOf: (service: string) => readonly EndpointSlice[],
): PublishedService[] {
  return hostServices.flatMap((service) => {
    const { metadata, spec: { type, externalIPs, ports = [] } = {} } = service;
    const isPublic = type === 'NodePort' || type === 'LoadBalancer' || !!externalIPs?.length;
    const named = routed(metadata.name);
    const open = ports.filter((port) => isPublic || isRouted(port, named));
    if (open.length === 0 || isReservation(service)) return [];
    if (hasSelector(service)) {
      const targets = open.map(({ protocol, port, targetPort }) => ({ protocol, port: targetPort ?? port }));
      return { name: metadata.name, pods: { matchLabels: undrainedSelector(service) }, ports: targets };
    }
    const targets = slicesOf(metadata.name)
      .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name))
      .flatMap((slice) => slice.ports ?? [])
      .filter(({ name = '', port }) => port && open.some((one) => (one.name ?? '') === name))
      .map(({ protocol, port }) => ({ protocol, port }));
    return targets.length > 0
      ? { name: metadata.name, pods: { matchLabels: memberLabel(metadata.name) }, ports: distinct(targets) }
      : [];
  });
}

/** The host's policies for a tenant that has written none. */
export function isolationPolicies(
  { id, namespace }: HostScope,
  settings: TenantSettings,
  published: readonly PublishedService[],
): NetworkPolicy[] {
  if (!settings.network.isolated) return [];
  const labels = { [TENANT_LABEL]: id };
  const policy = (
    name: string,
    pods: readonly LabelSelector[],
    spec: Omit<NonNullable<NetworkPolicy['spec']>, 'podSelector'>,
  ): NetworkPolicy => ({
    metadata: { namespace, name, labels },
    spec: { podSelector: allOf({ matchLabels: labels }, ...pods), ...spec },
  });
  // The isolation policy comes last, so that a pod which is running never has it without the rest.
  return [
    policy('capn-default-ingress', [withoutPolicy('Ingress')], {
      policyTypes: ['Ingress'],
      ingress: allow.ingressRules(allow.workloadIngress(settings)),
    }),
    policy('capn-default-egress', [withoutPolicy('Egress')], {
      policyTypes: ['Egress'],
      egress: allow.egressRules(allow.workloadEgress(settings)),
    }),
    ...published.map(({ name, pods, ports }) =>
      policy(hashedName(PUBLISHED_PREFIX + name, [':published', name]), [withoutPolicy('Ingress'), pods], {
        policyTypes: ['Ingress'],
        ingress: [{ ports }],
      }),
    ),
    // No tenant could write a rule for its API server's address, so its webhooks are always reached.
    policy(ISOLATION_POLICY, [], {
      policyTypes: ['Ingress', 'Egress'],
      ingress: [{ from: [allow.componentPeer(settings, 'apiserver')] }],
    }),
  ];
}

/** Lets the pods that no egress policy selects dial the tenant's node ports. */
export function nodePortPolicies({ id, namespace }: HostScope, open: readonly NodePorts[]): NetworkPolicy[] {
  const labels = { [TENANT_LABEL]: id };
  const egress = egressTo(open);
  const policy = {
    metadata: { namespace, name: 'capn-node-ports', labels: { ...labels, ...NODE_PORTS_LABELS } },
    spec: { podSelector: allOf({ matchLabels: labels }, withoutPolicy('Egress')), policyTypes: ['Egress'], egress },
  };
  return egress.length > 0 ? [policy] : [];
}

// Policies only add, so what we allow by default must leave out each pod that a tenant's own policy selects.
// No selector can say that, so the pod carries it in a label for each direction.

export type Direction = 'Ingress' | 'Egress';

export const hasPolicyType = ({ spec }: NetworkPolicy, direction: Direction): boolean =>
  spec?.policyTypes?.includes(direction) ?? false;

/** @param policies Those of the pod's namespace. */
export function policyLabels({ metadata }: Pod, policies: readonly NetworkPolicy[]): Record<string, string> {
  const selecting = policies.filter(({ spec }) => matches(spec?.podSelector, metadata.labels));
  const labelFor = (direction: Direction): Record<string, string> =>
    allow.policyLabel(
      direction,
      selecting.some((one) => hasPolicyType(one, direction)),
    );
  return { ...labelFor('Ingress'), ...labelFor('Egress') };
}

const withoutPolicy = (direction: Direction): LabelSelector => ({
  matchLabels: allow.policyLabel(direction, false),
});
