import type { ServiceSpec } from '../../../kube/resources.js';

// The host allocates addresses and node ports. These put one spec's allocations into another.

type Port = NonNullable<ServiceSpec['ports']>[number];

const idOf = ({ protocol = 'TCP', port }: Port): string => `${protocol.toLowerCase()}-${port}`;
const hasNodePorts = ({ type }: ServiceSpec): boolean => type === 'NodePort' || type === 'LoadBalancer';
const hasHealthPort = ({ type, externalTrafficPolicy }: ServiceSpec): boolean =>
  type === 'LoadBalancer' && externalTrafficPolicy === 'Local';

export function withAddresses(spec: ServiceSpec, from: ServiceSpec): ServiceSpec {
  return {
    ...spec,
    clusterIP: from.clusterIP,
    clusterIPs: from.clusterIPs,
    ipFamilies: from.ipFamilies ?? spec.ipFamilies,
  };
}

export function withNodePorts(spec: ServiceSpec, from: ServiceSpec): ServiceSpec {
  return {
    ...spec,
    ports: spec.ports?.map((port) => ({
      ...port,
      nodePort: hasNodePorts(spec) ? from.ports?.find((other) => idOf(other) === idOf(port))?.nodePort : undefined,
    })),
    healthCheckNodePort: hasHealthPort(spec) ? from.healthCheckNodePort : undefined,
  };
}

/** A place in a spec that has a node port, or is to get one. */
export interface NodePortSlot {
  /** A protocol and a port, such as `tcp-80`, or `health-check`. It is a valid name for a port. */
  readonly id: string;
  readonly port?: number;
  readonly protocol?: string;
  readonly nodePort?: number;
}

export const HEALTH_CHECK = 'health-check';

export function slotsOf(spec: ServiceSpec = {}): NodePortSlot[] {
  if (!hasNodePorts(spec)) return [];
  const allocates = spec.type === 'NodePort' || spec.allocateLoadBalancerNodePorts !== false;
  const slots: NodePortSlot[] = (spec.ports ?? [])
    .filter(({ nodePort }) => allocates || nodePort)
    .map((one) => ({ id: idOf(one), port: one.port, protocol: one.protocol, nodePort: one.nodePort || undefined }));
  return hasHealthPort(spec)
    ? [...slots, { id: HEALTH_CHECK, nodePort: spec.healthCheckNodePort || undefined }]
    : slots;
}

export function withSlots(spec: ServiceSpec, slots: readonly NodePortSlot[]): ServiceSpec {
  const numberOf = (id: string): number | undefined => slots.find((slot) => slot.id === id)?.nodePort;
  return {
    ...spec,
    ports: spec.ports?.map((port) => ({ ...port, nodePort: numberOf(idOf(port)) ?? port.nodePort })),
    healthCheckNodePort: numberOf(HEALTH_CHECK) ?? spec.healthCheckNodePort,
  };
}

/** Gives each slot with no number the one that is held for it, unless another slot asks for that. */
export function filledFrom(slots: readonly NodePortSlot[], held: readonly NodePortSlot[]): NodePortSlot[] {
  const free = held.filter(({ nodePort }) => !slots.some((slot) => slot.nodePort === nodePort));
  return slots.map((slot) => ({ ...slot, nodePort: slot.nodePort ?? free.find(({ id }) => id === slot.id)?.nodePort }));
}

export const notHeld = (slots: readonly NodePortSlot[], held: readonly NodePortSlot[]): NodePortSlot[] =>
  slots.filter(({ nodePort }) => !nodePort || !held.some((one) => one.nodePort === nodePort));

/** An update that is silent about a node port keeps the one of the port of that name, as in the API server. */
export function keptSlots(spec: ServiceSpec, old: ServiceSpec): NodePortSlot[] {
  const renumbered = old.ports?.flatMap((was) => {
    const now = spec.ports?.find(({ name }) => (name ?? '') === (was.name ?? ''));
    return now ? { ...now, nodePort: was.nodePort } : [];
  });
  return filledFrom(slotsOf(spec), slotsOf({ ...old, ports: renumbered }));
}

/** What to ask the host for, best first: the tenant's own numbers, and then what the host has or picks. */
export function candidates(desired: ServiceSpec, held: ServiceSpec = {}): ServiceSpec[] {
  const hostAddresses = { ...withAddresses(desired, held), ipFamilies: desired.ipFamilies };
  const all = [desired, withNodePorts(desired, held), hostAddresses, withNodePorts(hostAddresses, held)];
  return [...new Map(all.map((spec) => [JSON.stringify(spec), spec])).values()];
}
