import type { Exposure } from '../../../api/exposure.js';
import { apiServerName, loadBalancerName } from '../../../api/names.js';
import { isAtNodes, usesNodePorts } from '../../../isolation/load-balancer-ports.js';
import { digest } from '../../../kube/digest.js';
import { keyOf, type ObjectName } from '../../../kube/objects.js';
import type { Node, Service } from '../../../kube/resources.js';
import type { Caches } from '../../caches.js';

// The API server's Service needs the ports 6443 and 443. Where a load balancer's ports are opened on every node, those
// belong to the host's own API and ingress, and to one tenant at most. There, the load balancer is a second Service.

/** Above the node ports, and above the ports that Linux gives to outgoing connections. */
export const PICKED_PORTS = { first: 62000, count: 1000 } as const;

export const isPickedPort = (port: number): boolean =>
  port >= PICKED_PORTS.first && port < PICKED_PORTS.first + PICKED_PORTS.count;

/** What the host shows of one API server's load balancer. */
export interface BalancerState {
  readonly hostNodes: readonly Node[];
  /** It has been seen at a node's address. */
  readonly isAtNodes: boolean;
  /** The API server's own Service is the load balancer, with both of its ports. */
  readonly hasBothPorts: boolean;
}

export function cachedBalancer({ services }: Caches, { namespace, name }: ObjectName): Service | undefined {
  return services.get({ namespace, name: loadBalancerName(name) });
}

export function balancerState(caches: Caches, cluster: ObjectName): BalancerState {
  const hostNodes = caches.nodes.list();
  const service = caches.services.get({ namespace: cluster.namespace, name: apiServerName(cluster.name) });
  return {
    hostNodes,
    isAtNodes: [service, cachedBalancer(caches, cluster)].some((one) => isAtNodes(one, hostNodes)),
    hasBothPorts: service?.spec?.type === 'LoadBalancer',
  };
}

/** One that has both ports keeps them for as long as it is allowed to, since kubeconfigs name one of them. */
export function needsSecondService({ type, service }: Exposure = {}, state: BalancerState): boolean {
  const opensNodePorts = state.isAtNodes || usesNodePorts(state.hostNodes, service?.loadBalancerClass);
  return type === 'LoadBalancer' && (service?.port !== undefined || (opensNodePorts && !state.hasBothPorts));
}

const age = ({ metadata }: Service): string => `${metadata.creationTimestamp} ${keyOf(metadata)}`;

/**
 * The port that it has, or else a free one. Of two that picked the same port at once, the younger moves.
 * @param services Those of every control plane.
 */
export function pickPort(name: ObjectName, services: readonly Service[]): number {
  const own = services.find(({ metadata }) => keyOf(metadata) === keyOf(name));
  const others = services.filter((one) => one !== own && one.spec?.type === 'LoadBalancer');
  const holders = (port: number): Service[] =>
    others.filter(({ spec }) => spec?.ports?.some((one) => one.port === port));
  const present = own?.spec?.ports?.[0]?.port ?? 0;
  if (own && isPickedPort(present) && holders(present).every((other) => age(own) < age(other))) return present;
  const start = Number.parseInt(digest(keyOf(name), 8), 16);
  for (let step = 0; step < PICKED_PORTS.count; step++) {
    const port = PICKED_PORTS.first + ((start + step) % PICKED_PORTS.count);
    if (holders(port).length === 0) return port;
  }
  throw new Error(`All ${PICKED_PORTS.count} ports for load balancers are in use: set spec.exposure.service.port`);
}
