import { canonicalJson } from '../kube/digest.js';
import { parseKey } from '../kube/objects.js';
import { excepting, splitAround, summarize } from '../kube/range-sets.js';
import { type IpBlock, canonicalRange, commonBlock, isInAny, parseRange } from '../kube/ranges.js';
import type { LabelSelector, PolicyPeer, PolicyPort } from '../kube/resources.js';
import { allOf } from '../kube/selectors.js';
import type { ImportedService, TenantSettings } from '../protocol/handover.js';
import { APP_LABEL, COMPONENT_LABEL, type Component, componentLabels, DOMAIN, TENANT_LABEL } from '../api/labels.js';
import { API_PORT, SYNCER_NAME } from '../api/names.js';

// The allow rules of a tenant's network isolation. The manager isolates its control plane, and the syncer its workloads.

/** Traffic with one peer that the host allows. */
export interface AllowRule {
  readonly peer: PolicyPeer;
  /** Default: all. */
  readonly ports?: PolicyPort[];
  /** The Service addresses by which the tenant knows this peer. */
  readonly addresses?: readonly string[];
}

export type IsolationSettings = Pick<
  TenantSettings,
  'cluster' | 'workloadNamespace' | 'network' | 'hostRanges' | 'hostDnsAddresses'
>;

export const hasInternet = ({ network }: Pick<TenantSettings, 'network'>): boolean => network.allowInternet !== false;

const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
/** Link-local addresses, and the others at which clouds hand out a node's credentials. */
const NODE_SERVICES = [
  ...LINK_LOCAL,
  'fd00:ec2::/32',
  'fd20:ce::/32',
  '168.63.129.16/32',
  '100.100.100.200/32',
  '192.0.0.0/24',
];
const PRIVATE = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
];
const UNIQUE_LOCAL = 'fc00::/7';
const PUBLIC = ['0.0.0.0/0', '2000::/3', '64:ff9b::/96'];
export const EVERY_ADDRESS = ['0.0.0.0/0', '::/0'];

// Of each IP family. Every tenant's policies list them all.
const MOST_HOST_RANGES = 256;

/** Those of the host's own addresses and ranges that would otherwise count as the internet. */
export function hostRangesToDeny(ranges: readonly string[]): string[] {
  return summarize(ranges, MOST_HOST_RANGES, { within: PUBLIC, outside: [...PRIVATE, ...NODE_SERVICES] });
}

/** A wide range does not take in the addresses that hand out a node's credentials. */
export function isRangeAllowed(range: string, allowed: readonly string[]): boolean {
  const isNodeService = (one: string): boolean => isInAny(one, NODE_SERVICES);
  return isInAny(range, isNodeService(range) ? allowed.filter(isNodeService) : allowed);
}

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
const named = (namespace: string): LabelSelector => ({ matchLabels: { [NAMESPACE_NAME_LABEL]: namespace } });
const without = (key: string): LabelSelector => ({ matchExpressions: [{ key, operator: 'DoesNotExist' }] });

export const tcp = (port: number): PolicyPort[] => [{ protocol: 'TCP', port }];
export const dnsPorts = (port: number): PolicyPort[] => [{ protocol: 'UDP', port }, ...tcp(port)];

/** Pods that no tenant controls. A tenant controls where its API server connects, through its webhooks. */
export const HOST_PODS: PolicyPeer = {
  // On Cilium, a selector that only excludes also matches whatever is not a pod.
  namespaceSelector: allOf(without(TENANT_LABEL), {
    matchExpressions: [{ key: NAMESPACE_NAME_LABEL, operator: 'Exists' }],
  }),
  podSelector: without(COMPONENT_LABEL),
};
const ALL_PODS: PolicyPeer = { namespaceSelector: {} };

/** On a tenant's pod: whether one of the tenant's own policies selects it in that direction. */
export const policyLabel = (direction: 'Ingress' | 'Egress', isSelected: boolean): Record<string, string> => ({
  [`${DOMAIN}/${direction.toLowerCase()}`]: isSelected ? 'by-policy' : 'default',
});

export function podsIn(namespace: string, matchLabels?: Record<string, string>): PolicyPeer {
  return { namespaceSelector: named(namespace), podSelector: { matchLabels } };
}

export function componentPeer({ cluster }: IsolationSettings, component: Component): PolicyPeer {
  const { namespace = '', name } = parseKey(cluster);
  return podsIn(namespace, componentLabels(name, component));
}

export function toRanges(ranges: readonly string[], except: (cidr: string) => string[] = () => []): AllowRule[] {
  const blocks = ranges.flatMap((cidr): IpBlock | [] => commonBlock({ cidr }, { cidr, except: except(cidr) }) ?? []);
  return blocks.map((ipBlock) => ({ peer: { ipBlock } }));
}

/** Behind NAT64, an IPv4 address can also be reached as an IPv6 one. */
function withNat64(range: string): string[] {
  const [address, bits = 0] = parseRange(range) ?? [];
  return address?.kind() === 'ipv4' ? [range, `64:ff9b::${address.toString()}/${96 + bits}`] : [range];
}

const ANY_ADDRESS = toRanges(EVERY_ADDRESS);
const NOT_INTERNET = new Set(
  [...PRIVATE, ...NODE_SERVICES].flatMap(withNat64).flatMap((range) => canonicalRange(range) ?? []),
);
const INTERNET = toRanges(PUBLIC, () => [...NOT_INTERNET]);

// On EKS an exception denies, whatever a rule for a wider range allows. So the policies have as few as they can.

/** The block as a policy writes it. Only the host's own addresses stay exceptions, since each would take dozens of ranges. */
export const plainBlocks = (block: IpBlock): IpBlock[] => splitAround(block, NOT_INTERNET);

const unlessAllowed = (ranges: readonly string[], { allowedEgressRanges }: IsolationSettings['network']): string[] =>
  ranges.filter((range) => !isRangeAllowed(range, allowedEgressRanges));

function internet(denied: readonly string[]): AllowRule[] {
  return INTERNET.flatMap(({ peer: { ipBlock } }) =>
    ipBlock ? { peer: { ipBlock: excepting(ipBlock, denied) } } : [],
  );
}

const anyone = (): AllowRule[] => [{ peer: ALL_PODS }, ...ANY_ADDRESS];

/** The host's cluster DNS, by the label that its Service and pods have in kube-system. */
export const HOST_DNS = { key: 'k8s-app', value: 'kube-dns' };

/** The host's cluster DNS, or a node's cache of it, can be anywhere: in a pod, on a private address or on a link-local one. */
export function controlPlaneResolvers(settings: IsolationSettings): AllowRule[] {
  const notPublic = [...PRIVATE, UNIQUE_LOCAL, ...LINK_LOCAL, ...(settings.hostDnsAddresses ?? [])];
  return [{ peer: HOST_PODS }, ...(hasInternet(settings) ? ANY_ADDRESS : toRanges(notPublic))];
}

/** The host's cluster DNS would name the Services of the host and of every other tenant. */
function resolversButHostDns(addresses: readonly string[]): AllowRule[] {
  const notDns = { key: HOST_DNS.key, operator: 'NotIn', values: [HOST_DNS.value] };
  return [
    { peer: { ...HOST_PODS, podSelector: allOf(without(COMPONENT_LABEL), { matchExpressions: [notDns] }) } },
    ...EVERY_ADDRESS.map((cidr) => ({ peer: { ipBlock: excepting({ cidr }, addresses) } })),
  ];
}

/**
 * Where a node is a Docker container, as with kind, a query to its resolver is sent on to a random port of this address,
 * and is judged after that. No pod can send to the address itself, and it knows none of the host's Services.
 */
const DOCKER_RESOLVER: AllowRule = {
  peer: { ipBlock: { cidr: '127.0.0.11/32' } },
  ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 32768, endPort: 65535 })),
};

/** What both a tenant's pods and its API server may connect to. */
export function sharedEgress(settings: IsolationSettings, resolvers: readonly AllowRule[]): AllowRule[] {
  const { workloadNamespace, network, hostRanges = [] } = settings;
  if (!network.isolated) return anyone();
  const hostNamespace = (name: string): AllowRule => ({
    peer: { ...HOST_PODS, namespaceSelector: { ...HOST_PODS.namespaceSelector, ...named(name) } },
  });
  return [
    { peer: podsIn(workloadNamespace) },
    ...resolvers.map(({ peer }) => ({ peer, ports: dnsPorts(53) })),
    ...(hasInternet(settings) ? internet(unlessAllowed(hostRanges.flatMap(withNat64), network)) : []),
    ...toRanges(network.allowedEgressRanges, (range) => (isInAny(range, NODE_SERVICES) ? [] : NODE_SERVICES)),
    ...network.allowedEgressNamespaces.map(hostNamespace),
  ];
}

/** EKS judges a packet while it still has a Service's address, and by itself opens only one port for each target. */
export const toService = (addresses: readonly string[], ports: PolicyPort[]): AllowRule[] =>
  ports.length > 0 ? toRanges(addresses).map(({ peer }) => ({ peer, ports })) : [];

function toImport({ hostNamespace, selector, ports, addresses }: ImportedService): AllowRule[] {
  if (!selector) return [];
  const targets = ports.map(({ protocol, port, targetPort }) => ({ protocol, port: targetPort ?? port }));
  const served = ports.map(({ protocol, port }) => ({ protocol, port }));
  return [{ peer: podsIn(hostNamespace, selector), ports: targets, addresses }, ...toService(addresses, served)];
}

/** A host judges a connection to a node port either before its address is translated, or after. */
function toKubeletPorts({ kubeletPorts }: TenantSettings): AllowRule[] {
  // A rule with no ports would allow them all.
  if (!kubeletPorts?.nodePorts.length) return [];
  const { addresses, nodePorts, gatewayNamespace, gatewayPort } = kubeletPorts;
  const hostNodes = toRanges(addresses.map((address) => `${address}/${address.includes(':') ? 128 : 32}`));
  return [
    ...hostNodes.map(({ peer }) => ({ peer, ports: nodePorts.flatMap(tcp) })),
    { peer: podsIn(gatewayNamespace, { [APP_LABEL]: SYNCER_NAME }), ports: tcp(gatewayPort), addresses },
  ];
}

/** A pod on its node's network has the node's address, and so has a kubelet that calls a hook at another `host`. */
const hostNetworkPods = ({ pods, nodeAddresses = [] }: TenantSettings): AllowRule[] =>
  toRanges(pods.allowPrivileged ? nodeAddresses : []);

export function workloadEgress(settings: TenantSettings): AllowRule[] {
  const { apiAddress, network, hostDnsAddresses = [] } = settings;
  const resolvers = resolversButHostDns(unlessAllowed(hostDnsAddresses, network));
  return [
    // Any resolver but the tenant's own would carry a query to the internet.
    ...(hasInternet(settings) ? [...sharedEgress(settings, resolvers), DOCKER_RESOLVER] : sharedEgress(settings, [])),
    { peer: componentPeer(settings, 'apiserver'), ports: tcp(API_PORT), addresses: [apiAddress] },
    ...toService([apiAddress], [443, API_PORT].flatMap(tcp)),
    ...hostNetworkPods(settings),
    ...settings.importedServices.flatMap(toImport),
    ...toKubeletPorts(settings),
  ];
}

export function workloadIngress(settings: TenantSettings): AllowRule[] {
  const { workloadNamespace, network } = settings;
  if (!network.isolated) return anyone();
  return [
    { peer: podsIn(workloadNamespace) },
    { peer: HOST_PODS },
    ...hostNetworkPods(settings),
    ...toRanges(network.allowedIngressRanges),
  ];
}

/** Plain ranges with the same ports share a rule. kube-router would apply one block's exceptions to the whole rule. */
export function egressRules(rules: readonly AllowRule[]): { to: PolicyPeer[]; ports?: PolicyPort[] }[] {
  const written = new Map<unknown, { to: Map<unknown, PolicyPeer>; ports?: PolicyPort[] }>();
  for (const { peer, ports } of rules) {
    const samePorts = canonicalJson(ports ?? []);
    for (const part of peer.ipBlock ? plainBlocks(peer.ipBlock).map((ipBlock) => ({ ipBlock })) : [peer]) {
      const key = part.ipBlock && !part.ipBlock.except?.length ? samePorts : written.size;
      const rule = written.get(key) ?? { to: new Map(), ports };
      rule.to.set(part.ipBlock?.cidr, part);
      written.set(key, rule);
    }
  }
  return [...written.values()].map(({ to, ports }) => ({ to: [...to.values()], ports }));
}

export const ingressRules = (rules: readonly AllowRule[]): { from: PolicyPeer[]; ports?: PolicyPort[] }[] =>
  rules.map(({ peer, ports }) => ({ from: [peer], ports }));
