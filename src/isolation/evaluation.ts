import { isInBlock } from '../kube/ranges.js';
import type { Namespace, NetworkPolicy, Pod, PolicyPeer, PolicyPort } from '../kube/resources.js';
import { matches } from '../kube/selectors.js';

// What Kubernetes' NetworkPolicies mean, for a connection that the provider makes on someone else's behalf.

/** One end of a connection. */
export interface Party {
  readonly address: string;
  /** Undefined unless the address is that of a pod with a network of its own. */
  readonly workload?: {
    readonly pod: Pod;
    readonly namespace: Namespace;
    /** All of that namespace's. */
    readonly policies: readonly NetworkPolicy[];
  };
}

/** The number of a pod's TCP port, which may be given by its name. */
export function portNumber(pod: Pod | undefined, port: number | string): number | undefined {
  if (typeof port === 'number') return port;
  const sidecars = pod?.spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...(pod?.spec?.containers ?? []), ...sidecars]
    .flatMap(({ ports = [] }) => ports)
    .find(({ name, protocol = 'TCP' }) => name === port && protocol === 'TCP')?.containerPort;
}

function isPeer({ ipBlock, namespaceSelector, podSelector }: PolicyPeer, own: string, other: Party): boolean {
  if (ipBlock) return isInBlock(other.address, ipBlock);
  if (!other.workload) return false;
  const { name, labels } = other.workload.namespace.metadata;
  const isInNamespace = namespaceSelector ? matches(namespaceSelector, labels) : name === own;
  return isInNamespace && matches(podSelector, other.workload.pod.metadata.labels);
}

function permits(
  { workload }: Party,
  direction: 'Ingress' | 'Egress',
  other: Party,
  isPort: (port: PolicyPort) => boolean,
): boolean {
  if (!workload) return true;
  const selecting = workload.policies.filter(
    ({ spec }) => spec?.policyTypes?.includes(direction) && matches(spec.podSelector, workload.pod.metadata.labels),
  );
  const rules = selecting.flatMap(({ spec }): { from?: PolicyPeer[]; to?: PolicyPeer[]; ports?: PolicyPort[] }[] =>
    direction === 'Ingress' ? (spec?.ingress ?? []) : (spec?.egress ?? []),
  );
  const isOther = (peer: PolicyPeer): boolean => isPeer(peer, workload.namespace.metadata.name, other);
  return (
    selecting.length === 0 ||
    rules.some(({ from, to, ports }) => {
      const peers = from ?? to;
      return (!peers?.length || peers.some(isOther)) && (!ports?.length || ports.some(isPort));
    })
  );
}

/** Whether the policies at both ends allow a TCP connection. */
export function mayConnect(client: Party, server: Party, port: number): boolean {
  const isPort = ({ protocol = 'TCP', port: first, endPort }: PolicyPort): boolean => {
    const number = first === undefined ? port : portNumber(server.workload?.pod, first);
    return protocol === 'TCP' && number !== undefined && number <= port && port <= (endPort ?? number);
  };
  return permits(client, 'Egress', server, isPort) && permits(server, 'Ingress', client, isPort);
}
