import { DOMAIN } from '../../../api/labels.js';
import type { Client } from '../../../kube/client.js';
import { canonicalJson, sameJson } from '../../../kube/digest.js';
import { addressesIn } from '../../../kube/range-sets.js';
import { addressFamily, canonicalRange, type IpBlock } from '../../../kube/ranges.js';
import type { NetworkPolicy, Node, PolicyPeer, PolicyPort, Service } from '../../../kube/resources.js';
import { slotsOf } from '../services/allocation.js';
import { isReservation } from '../services/reservation.js';
import { narrowOnHost } from './narrow-on-host.js';
import { commonPorts } from './overlap.js';

// A pod's own node judges a packet for another node's port before that node has turned it into one for a pod.
// So a tenant's pods need a rule for the nodes' addresses, with the node ports that the tenant holds and no others.

/** On a policy that has only such rules. */
export const NODE_PORTS_LABELS = { [`${DOMAIN}/opens`]: 'node-ports' };

export const isForNodePorts = ({ metadata }: NetworkPolicy): boolean =>
  Object.entries(NODE_PORTS_LABELS).every(([key, value]) => metadata.labels?.[key] === value);

/** The node ports of one IP family, and the addresses at which they answer, each as a range of one. */
export interface NodePorts {
  readonly addresses: readonly string[];
  readonly ports: readonly PolicyPort[];
}

export interface EgressRule {
  readonly to: PolicyPeer[];
  readonly ports: PolicyPort[];
}

export const nodePortsOf = ({ spec }: Pick<Service, 'spec'>): PolicyPort[] =>
  slotsOf(spec).flatMap(({ protocol = 'TCP', nodePort }) => (nodePort ? { protocol, port: nodePort } : []));

function addressesOf(nodes: readonly Node[], family: number): string[] {
  const addresses = nodes
    .flatMap(({ status }) => status?.addresses ?? [])
    .filter(({ type, address }) => type.endsWith('IP') && addressFamily(address) === family);
  return [...new Set(addresses.flatMap(({ address }) => canonicalRange(address) ?? []))].sort();
}

/** In a family that a Service lacks, nothing redirects its port, which would lead to the node itself. */
export function heldNodePorts(hostServices: readonly Service[], hostNodes: readonly Node[]): NodePorts[] {
  return [4, 6].flatMap((family) => {
    const ports = hostServices
      .filter((service) => !isReservation(service) && service.spec?.ipFamilies?.includes(`IPv${family}`))
      .flatMap(nodePortsOf)
      .sort((a, b) => canonicalJson(a).localeCompare(canonicalJson(b)));
    return ports.length > 0 ? { addresses: addressesOf(hostNodes, family), ports } : [];
  });
}

/** A rule with no peer or no port would allow them all. */
export const egressTo = (open: readonly NodePorts[]): EgressRule[] =>
  open
    .filter(({ addresses, ports }) => addresses.length > 0 && ports.length > 0)
    .map(({ addresses, ports }) => ({ to: addresses.map((cidr) => ({ ipBlock: { cidr } })), ports: [...ports] }));

/** Those that a tenant's own egress rules allow. */
export function allowedNodePorts(
  open: readonly NodePorts[],
  rules: readonly { readonly blocks: readonly IpBlock[]; readonly ports?: readonly PolicyPort[] }[],
): NodePorts[] {
  return open.flatMap(({ addresses, ports }) => {
    // Ports that the same rules allow share one list of addresses.
    const alike = new Map<string, { addresses: string[]; ports: PolicyPort[] }>();
    for (const port of ports) {
      const allows = rules.map((rule) => !!commonPorts([port], rule.ports, 'neither')?.length);
      const blocks = rules.flatMap((rule, index) => (allows[index] ? rule.blocks : []));
      const group = alike.get(allows.join()) ?? { addresses: addressesIn(blocks, addresses), ports: [] };
      group.ports.push(port);
      alike.set(allows.join(), group);
    }
    return [...alike.values()];
  });
}

const openedBy = ({ spec }: NetworkPolicy): NodePorts[] =>
  (spec?.egress ?? []).map(({ to = [], ports = [] }) => ({
    addresses: to.flatMap(({ ipBlock }) => ipBlock?.cidr ?? []),
    ports,
  }));

/** What is left of one rule once the host has only these. */
export function stillHeld({ addresses, ports }: NodePorts, held: readonly NodePorts[]): NodePorts[] {
  return held.map((now) => {
    const current = new Set(now.addresses);
    return {
      addresses: addresses.filter((address) => current.has(address)),
      ports: ports.filter((port) => now.ports.some((one) => sameJson(one, port))),
    };
  });
}

/** Cuts down each rule of a policy for node ports. */
export async function narrowNodePorts(
  host: Client,
  policy: NetworkPolicy,
  narrow: (rule: NodePorts) => NodePorts[],
): Promise<void> {
  const egress = egressTo(openedBy(policy).flatMap(narrow));
  if (sameJson(egress, policy.spec?.egress)) return;
  await narrowOnHost(host, policy, () => (egress.length > 0 ? { ...policy.spec, egress } : undefined));
}
