import { isExtendedResource } from '../../../kube/requests.js';
import type { Container, Node, Pod } from '../../../kube/resources.js';
import { containersOf } from './references.js';

// An extended resource that a user patches into a Node's status is only a number, which the tenant counts. The host
// has never heard of it, and would find no node for a pod that asks for it.

/**
 * Those of a pod's extended resources that exist only in the tenant.
 * @param nodes The tenant's Nodes that it may run on.
 * @param promised What the host provides although none of its nodes may have it now, as with GPUs that scale from zero.
 */
export function tenantResourcesOf(
  pod: Pod,
  nodes: () => readonly Node[],
  hostNodes: () => readonly Node[],
  promised: readonly string[] = [],
): string[] {
  const asked = containersOf(pod).flatMap(({ resources }) =>
    Object.keys({ ...resources?.requests, ...resources?.limits }),
  );
  const offer = (name: string, all: readonly Node[]): boolean => all.some(({ status }) => status?.capacity?.[name]);
  return [...new Set(asked)].filter(
    (name) => isExtendedResource(name) && !promised.includes(name) && offer(name, nodes()) && !offer(name, hostNodes()),
  );
}

export function withoutResources(host: Pod, names: readonly string[]): Pod {
  if (names.length === 0 || !host.spec) return host;
  const kept = (amounts: Readonly<Record<string, string>> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(amounts).filter(([name]) => !names.includes(name)));
  const strip = ({ resources, ...container }: Container): Container => ({
    ...container,
    resources: { requests: kept(resources?.requests), limits: kept(resources?.limits) },
  });
  const { containers, initContainers } = host.spec;
  return {
    ...host,
    spec: { ...host.spec, containers: containers.map(strip), initContainers: initContainers?.map(strip) },
  };
}
