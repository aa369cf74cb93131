import { TENANT_LABEL } from '../../../api/labels.js';
import type { AllowRule } from '../../../isolation/allow-rules.js';
import * as allow from '../../../isolation/allow-rules.js';
import type { KubeObject } from '../../../kube/objects.js';
import { commonBlock, type IpBlock, isInBlock } from '../../../kube/ranges.js';
import type { LabelSelector, NetworkPolicy, PolicyPeer, PolicyPort } from '../../../kube/resources.js';
import { allOf, matches, requirementsOf } from '../../../kube/selectors.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { hostMetadata, hostName, type HostScope, hostSelector, mergeMetadata } from '../../naming.js';
import { allowOnly, unsupported } from '../../refusal.js';
import { allowRulesAnnotation, hasPolicyType, type PublishedService } from './isolation.js';
import { allowedNodePorts, egressTo, NODE_PORTS_LABELS, type NodePorts } from './node-ports.js';
import { allowedBy, canMatch, commonPorts, type PermittedRule, withoutRepeats } from './overlap.js';

// A tenant's rule reaches the host only as its overlap with the allow rules of its isolation, so it can never open more.

export interface PolicyInputs {
  readonly hostScope: HostScope;
  readonly settings: TenantSettings;
  readonly namespaces: readonly KubeObject[];
  readonly published: readonly PublishedService[];
  readonly nodePorts?: readonly NodePorts[];
}

interface Rule {
  /** None is anyone. */
  readonly peers: readonly PolicyPeer[];
  readonly ports?: PolicyPort[];
}

const MOST_PAIRS = 2000;
const MOST_NAMESPACE_TESTS = 200_000;

const isEverywhere = ({ ipBlock }: PolicyPeer): boolean =>
  !!ipBlock && !ipBlock.except?.length && allow.EVERY_ADDRESS.includes(ipBlock.cidr);

function withPorts(allowRules: readonly AllowRule[], asked: PolicyPort[] | undefined): AllowRule[] {
  return allowRules.flatMap(({ peer, ports: allowed }) => {
    const ports = commonPorts(allowed, asked, 'neither');
    // An empty list would mean every port.
    return ports?.length === 0 ? [] : { peer, ports };
  });
}

function inBlock(block: IpBlock, permitted: readonly PermittedRule[]): AllowRule[] {
  return permitted.flatMap((allowRule) => {
    if (allowRule.addresses?.some((address) => isInBlock(address, block))) return allowRule;
    const ipBlock = allowRule.overlap(block);
    return ipBlock ? { ...allowRule, peer: { ipBlock } } : [];
  });
}

/** A namespace that is named, and that the tenant lacks, is taken to be the host's: an ingress controller's, say. */
function inHostNamespaces(
  { namespaceSelector, podSelector }: PolicyPeer,
  permitted: readonly AllowRule[],
  { namespaces, hostScope }: PolicyInputs,
): AllowRule[] {
  const values = requirementsOf(namespaceSelector)
    .flatMap(({ key, operator, values: names = [] }) =>
      key === allow.NAMESPACE_NAME_LABEL && operator === 'In' ? names : [],
    )
    .filter((name) => name !== hostScope.namespace && !namespaces.some(({ metadata }) => metadata.name === name));
  if (values.length === 0) return [];
  const named = { matchExpressions: [{ key: allow.NAMESPACE_NAME_LABEL, operator: 'In', values }] };
  return permitted.flatMap(({ peer, ports }) => {
    if (peer.ipBlock) return [];
    const inNamed = allOf(peer.namespaceSelector, named);
    return { ports, peer: { namespaceSelector: inNamed, podSelector: allOf(peer.podSelector, podSelector) } };
  });
}

function ownPods(
  { namespaceSelector, podSelector }: PolicyPeer,
  own: string,
  { namespaces }: PolicyInputs,
): AllowRule[] {
  const selected = namespaceSelector
    ? namespaces
        .filter(({ metadata }) => matches(namespaceSelector, metadata.labels))
        .map(({ metadata }) => metadata.name)
        .sort()
    : [own];
  const isAll = !!namespaceSelector && requirementsOf(namespaceSelector).length === 0;
  // With no namespace selector, the host looks in the workload namespace alone.
  return isAll || selected.length > 0
    ? [{ peer: { podSelector: hostSelector(podSelector, isAll ? 'all' : selected) } }]
    : [];
}

function narrowed(
  { peers, ports }: Rule,
  permitted: readonly PermittedRule[],
  own: string,
  inputs: PolicyInputs,
): AllowRule[] {
  const forPeer = (peer: PolicyPeer): AllowRule[] =>
    peer.ipBlock
      ? inBlock(peer.ipBlock, permitted)
      : [...ownPods(peer, own, inputs), ...inHostNamespaces(peer, permitted, inputs)];
  return withPorts(peers.length === 0 || peers.some(isEverywhere) ? permitted : peers.flatMap(forPeer), ports);
}

/** What the rules admit from outside the host, on the ports of one published Service. */
function admitted(
  rules: readonly Rule[],
  { ports: open }: PublishedService,
): NonNullable<NonNullable<NetworkPolicy['spec']>['ingress']> {
  return rules.flatMap(({ peers, ports: asked }) => {
    const ports = commonPorts(open, asked, 'asked');
    if (ports?.length === 0) return [];
    if (peers.length === 0 || peers.some(isEverywhere)) return { ports };
    const from = peers.flatMap(({ ipBlock: block }) => {
      const ipBlock = block && commonBlock(block, block);
      return ipBlock ? { ipBlock } : [];
    });
    return from.length > 0 ? { from, ports } : [];
  });
}

/** The policy that opens those of the tenant's node ports which its egress rules allow, if they allow any. */
function forNodePorts(
  { metadata }: NetworkPolicy,
  podSelector: LabelSelector,
  rules: readonly Rule[],
  { hostScope, nodePorts = [] }: PolicyInputs,
): NetworkPolicy[] {
  const blocksOf = ({ peers }: Rule): IpBlock[] =>
    peers.length === 0 ? allow.EVERY_ADDRESS.map((cidr) => ({ cidr })) : peers.flatMap(({ ipBlock }) => ipBlock ?? []);
  const asked = rules.map((rule) => ({ blocks: blocksOf(rule), ports: rule.ports }));
  const egress = egressTo(allowedNodePorts(nodePorts, asked));
  const named = hostMetadata(hostScope, metadata, hostName(metadata, ':node-ports'));
  const spec = { podSelector, policyTypes: ['Egress'], egress };
  return egress.length > 0 ? [{ metadata: mergeMetadata(named, { labels: NODE_PORTS_LABELS }), spec }] : [];
}

function rulesOf<Side extends 'from' | 'to'>(
  path: string,
  side: Side,
  rules: readonly ({ ports?: PolicyPort[] } & { [Key in Side]?: PolicyPeer[] })[] = [],
): Rule[] {
  return rules.map((rule) => {
    allowOnly(path, rule, [], [side, 'ports']);
    const peers: PolicyPeer[] = rule[side] ?? [];
    return {
      peers: peers.map((peer) => allowOnly(`${path}.${side}`, peer, ['ipBlock', 'namespaceSelector', 'podSelector'])),
      ports: rule.ports?.map((port) => allowOnly(`${path}.ports`, port, ['protocol', 'port', 'endPort'])),
    };
  });
}

/** A rule grows on its way to the host, and all tenants wait while it does. */
function refuseOversized(rules: readonly Rule[], namespaces: number): void {
  const pairs = rules.reduce((sum, { peers, ports }) => sum + (peers.length || 1) * (ports?.length || 1), 0);
  if (pairs > MOST_PAIRS)
    throw unsupported('The policy', `it has over ${MOST_PAIRS} pairs of a peer and a port. Split it`);
  const selectors = rules.flatMap(({ peers }) => peers.filter(({ namespaceSelector }) => namespaceSelector)).length;
  if (selectors * namespaces > MOST_NAMESPACE_TESTS)
    throw unsupported('The policy', `it has too many namespace selectors for ${namespaces} namespaces. Split it`);
}

/** The host's policy for a tenant's, one for each published Service that it lets outsiders reach, and one for node ports. */
export function translatePolicy(policy: NetworkPolicy, inputs: PolicyInputs): NetworkPolicy[] {
  const { hostScope, settings } = inputs;
  const { metadata, spec } = policy;
  const own = metadata.namespace ?? '';
  allowOnly('spec', spec ?? {}, [], ['podSelector', 'policyTypes', 'ingress', 'egress']);
  const ingress = hasPolicyType(policy, 'Ingress') ? rulesOf('spec.ingress', 'from', spec?.ingress) : [];
  const egress = hasPolicyType(policy, 'Egress') ? rulesOf('spec.egress', 'to', spec?.egress) : [];
  refuseOversized([...ingress, ...egress], inputs.namespaces.length);
  const pods: LabelSelector = allOf(
    { matchLabels: { [TENANT_LABEL]: hostScope.id } },
    hostSelector(spec?.podSelector, [own]),
  );
  // Without isolation, nothing else would let the API server in.
  const apiServer =
    settings.network.isolated || !hasPolicyType(policy, 'Ingress')
      ? []
      : [{ peer: allow.componentPeer(settings, 'apiserver') }];
  const within = (rules: readonly Rule[], allowRules: readonly AllowRule[]): AllowRule[] => {
    const permitted = allowedBy(allowRules);
    return withoutRepeats(rules.flatMap((rule) => narrowed(rule, permitted, own, inputs)));
  };
  const main = {
    podSelector: pods,
    policyTypes: spec?.policyTypes,
    ingress: allow.ingressRules([...apiServer, ...within(ingress, allow.workloadIngress(settings))]),
    egress: allow.egressRules(within(egress, allow.workloadEgress(settings))),
  };
  const forServices = inputs.published.flatMap((service): NetworkPolicy[] => {
    const rules = admitted(ingress, service);
    const more = { podSelector: allOf(pods, service.pods), policyTypes: ['Ingress'], ingress: rules };
    return rules.length > 0 && canMatch(requirementsOf(more.podSelector))
      ? [{ metadata: hostMetadata(hostScope, metadata, hostName(metadata, service.name)), spec: more }]
      : [];
  });
  const annotated = mergeMetadata(hostMetadata(hostScope, metadata), { annotations: allowRulesAnnotation(settings) });
  return [{ metadata: annotated, spec: main }, ...forServices, ...forNodePorts(policy, pods, egress, inputs)];
}
