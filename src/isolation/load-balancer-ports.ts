import { DOMAIN } from '../api/labels.js';
import type { Node, Service } from '../kube/resources.js';

// Some hosts have no load balancers, and open each port of a LoadBalancer Service on every node instead.

/** SSH, BGP, etcd, overlay networks, the API server, the kubelet and its neighbours, and the node port range. */
const NODE_PORTS = '22 179 2379-2382 4240 4789 6081 6443-6444 8472 9345 10248-10259 30000-32767 51820-51821'.split(' ');

/** A pattern is a port, a range such as `8000-8099`, or `*`. */
export function isPortListed(port: number, patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) => {
    const [first, last = first] = pattern.split('-');
    return pattern === '*' || (Number(first) <= port && port <= Number(last));
  });
}

/** No host says how its load balancers work, so these ports need an allowance on all of them. */
export const isNodesOwnPort = (port: number): boolean => isPortListed(port, NODE_PORTS);

const runsServiceLb = ({ metadata, spec, status }: Node): boolean =>
  !!spec?.providerID?.startsWith('k3s:') ||
  /[+-]k3s/.test(status?.nodeInfo?.kubeletVersion ?? '') ||
  Object.keys(metadata.labels ?? {}).some((key) => key.startsWith('svccontroller.'));

/** Whether every port of a load balancer is known to become a port of the host's nodes. k3s serves no named class. */
export function usesNodePorts(hostNodes: readonly Node[], loadBalancerClass?: string): boolean {
  return loadBalancerClass ? loadBalancerClass === 'io.cilium/node' : hostNodes.some(runsServiceLb);
}

/**
 * On a host Service whose ports have been checked. It is `on-nodes` once its load balancer has been seen at a node's
 * address, which its status no longer shows after it is withheld.
 */
export const PORTS_ANNOTATION = `${DOMAIN}/load-balancer-ports`;
export const ON_NODES = 'on-nodes';

export function isAtNodes(live: Service | undefined, hostNodes: readonly Node[]): boolean {
  const addresses = (live?.status?.loadBalancer?.ingress ?? []).flatMap(({ ip }) => ip ?? []);
  return (
    live?.metadata.annotations?.[PORTS_ANNOTATION] === ON_NODES ||
    hostNodes.some(({ status }) => status?.addresses?.some(({ address }) => addresses.includes(address)))
  );
}
