import { API_PORT, apiServerName, serviceNameForms } from '../../../api/names.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import type { Node, Service } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function balancerHosts(service: Service | undefined): string[] {
  if (service?.spec?.type !== 'LoadBalancer') return [];
  const points = service.status?.loadBalancer?.ingress ?? [];
  return points.flatMap(({ hostname, ip }) => [hostname, ip]).filter((host) => host !== undefined);
}

/** Every address that leads to the API server and is not a name of its Service. */
export function knownHosts({ endpoints }: DesiredState, service: Service | undefined): string[] {
  return [...(service?.spec?.clusterIPs ?? []), ...balancerHosts(service), ...endpoints.map(({ host }) => host)];
}

/** The outside host that the user named, with its port if they named that too. */
export function statedAddress(desired: DesiredState): { host: string; port?: number } | undefined {
  const { cluster, namespace, hostDomain, spec, endpoints } = desired;
  const inside = serviceNameForms(apiServerName(cluster), namespace, hostDomain);
  if (spec.exposure?.host) return { host: spec.exposure.host };
  return endpoints.find(({ host }) => !inside.includes(host.toLowerCase().replace(/\.$/, '')));
}

/**
 * Undefined when the tenant is not exposed, or its address has not come yet.
 * @param service The one that is exposed.
 */
export function externalAddress(
  desired: DesiredState,
  service: Service | undefined,
  nodeHost?: string,
): Address | undefined {
  const { exposure } = desired.spec;
  const stated = statedAddress(desired);
  const host = stated?.host ?? (exposure?.type === 'NodePort' ? nodeHost : balancerHosts(service)[0]);
  const nodePort = service?.spec?.ports?.find(({ port }) => port === API_PORT)?.nodePort;
  const balanced = service?.spec?.ports?.find(({ name }) => name === 'api')?.port ?? API_PORT;
  const usual = { ClusterIP: API_PORT, LoadBalancer: balanced, NodePort: nodePort, Ingress: 443, TLSRoute: 443 };
  const port = exposure?.port ?? stated?.port ?? usual[exposure?.type ?? 'ClusterIP'];
  return host && port ? { host, port } : undefined;
}

/** A host node's address for a node port: the one in use for as long as its node exists, so kubeconfigs keep working. */
export function pickNodeHost(nodes: readonly Node[], inUse: string | undefined): string | undefined {
  const isReady = (node: Node): boolean => isConditionTrue(node, 'Ready');
  const hosts = (among: readonly Node[]): string[] =>
    ['ExternalIP', 'InternalIP'].flatMap((wanted) =>
      among
        .flatMap((node) => node.status?.addresses ?? [])
        .flatMap(({ type, address }) => (type === wanted ? address : [])),
    );
  return inUse && hosts(nodes).includes(inUse)
    ? inUse
    : hosts(nodes.filter(isReady).sort((a, b) => a.metadata.name.localeCompare(b.metadata.name)))[0];
}
