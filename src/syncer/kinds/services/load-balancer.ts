import type { TenantSettings } from '../../../protocol/handover.js';
import * as balancer from '../../../isolation/load-balancer-ports.js';
import type { Node, Service, ServiceSpec } from '../../../kube/resources.js';
import { Refusal } from '../../refusal.js';

export interface PortCheck {
  /** The host must not make a load balancer. */
  readonly isWithheld: boolean;
  readonly annotations: Record<string, string>;
  readonly refusal?: Refusal;
}

export function checkPorts(
  spec: ServiceSpec,
  { allowedLoadBalancerPorts }: Pick<TenantSettings, 'allowedLoadBalancerPorts'>,
  hostNodes: readonly Node[],
  live: Service | undefined,
): PortCheck {
  if (spec.type !== 'LoadBalancer') return { isWithheld: false, annotations: {} };
  const atNodes = balancer.isAtNodes(live, hostNodes);
  const everyPort =
    atNodes || balancer.usesNodePorts(hostNodes, spec.loadBalancerClass ?? live?.spec?.loadBalancerClass);
  const beyond = [...new Set(spec.ports?.map(({ port }) => port))].filter(
    (port) => (everyPort || balancer.isNodesOwnPort(port)) && !balancer.isPortListed(port, allowedLoadBalancerPorts),
  );
  const annotations = { [balancer.PORTS_ANNOTATION]: atNodes ? balancer.ON_NODES : 'judged' };
  if (beyond.length === 0) return { isWithheld: false, annotations };

  // One that was made before ports were bounded keeps those that it has.
  const isEarlier = live?.spec?.type === 'LoadBalancer' && !live.metadata.annotations?.[balancer.PORTS_ANNOTATION];
  const keeps = isEarlier && beyond.every((port) => live.spec?.ports?.some((one) => one.port === port));
  const outcome = keeps ? 'It keeps its load balancer, but a new one would be refused' : 'It gets no load balancer';
  const why = everyPort ? "this host's load balancers use the ports of its nodes" : "it may be a host node's own";
  const message = `${outcome}: port ${beyond.join(', ')} is not in spec.loadBalancerPorts of a NestedAllowance, and ${why}`;
  return { isWithheld: !keeps, annotations: keeps ? {} : annotations, refusal: new Refusal('NotAllowed', message) };
}

export const isPublished = ({ type }: ServiceSpec): boolean => type === 'NodePort' || type === 'LoadBalancer';

/** Only its cluster IP works. A spare reservation holds the node ports that the tenant's Service shows. */
export const unpublished = (spec: ServiceSpec): ServiceSpec =>
  isPublished(spec) ? withoutLoadBalancer({ ...spec, allocateLoadBalancerNodePorts: false }) : spec;

/** As on a cluster with no load balancer controller, its cluster IP and node ports work. */
export function withoutLoadBalancer(spec: ServiceSpec): ServiceSpec {
  const hasNodePorts = spec.allocateLoadBalancerNodePorts !== false;
  return {
    ...spec,
    type: hasNodePorts ? 'NodePort' : 'ClusterIP',
    ports: spec.ports?.map((port) => ({ ...port, nodePort: hasNodePorts ? port.nodePort : undefined })),
    allocateLoadBalancerNodePorts: undefined,
    healthCheckNodePort: undefined,
    loadBalancerClass: undefined,
    loadBalancerIP: undefined,
    loadBalancerSourceRanges: undefined,
  };
}
