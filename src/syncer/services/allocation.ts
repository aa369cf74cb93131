import type { ServiceSpec } from '../../kube/resources.js';

// The host allocates addresses and node ports. These put one spec's allocations into another.

type Port = NonNullable<ServiceSpec['ports']>[number];

const samePort = (a: Port, b: Port): boolean => a.port === b.port && (a.protocol ?? 'TCP') === (b.protocol ?? 'TCP');

export function withAddresses(spec: ServiceSpec, from: ServiceSpec): ServiceSpec {
  return {
    ...spec,
    clusterIP: from.clusterIP,
    clusterIPs: from.clusterIPs,
    ipFamilies: from.ipFamilies ?? spec.ipFamilies,
  };
}

export function withNodePorts(spec: ServiceSpec, from: ServiceSpec): ServiceSpec {
  const hasNodePorts = spec.type === 'NodePort' || spec.type === 'LoadBalancer';
  const hasHealthPort = spec.type === 'LoadBalancer' && spec.externalTrafficPolicy === 'Local';
  return {
    ...spec,
    ports: spec.ports?.map((port) => ({
      ...port,
      nodePort: hasNodePorts ? from.ports?.find((other) => samePort(port, other))?.nodePort : undefined,
    })),
    healthCheckNodePort: hasHealthPort ? from.healthCheckNodePort : undefined,
  };
}

/** What to ask the host for, best first: the tenant's own numbers, and then what the host has or picks. */
export function candidates(wanted: ServiceSpec, held: ServiceSpec = {}): ServiceSpec[] {
  const hostAddresses = { ...withAddresses(wanted, held), ipFamilies: wanted.ipFamilies };
  const all = [wanted, withNodePorts(wanted, held), hostAddresses, withNodePorts(hostAddresses, held)];
  return [...new Map(all.map((spec) => [JSON.stringify(spec), spec])).values()];
}
