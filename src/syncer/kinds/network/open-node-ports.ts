import type { Controller } from '../../../kube/controller.js';
import { digest } from '../../../kube/digest.js';
import type { KubeObject, ObjectName } from '../../../kube/objects.js';
import type { Node, Service } from '../../../kube/resources.js';
import { originOf } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { heldNodePorts, isForNodePorts, narrowNodePorts, type NodePorts, nodePortsOf } from './node-ports.js';

// Each policy lists every address, so on a larger host it lists only those of the nodes that the tenant knows of.
const MOST_NODES = 256;

function knownNodes({ caches, hostCaches, shared }: Tenant): Node[] {
  const nodes = shared.nodes.list();
  if (nodes.length <= MOST_NODES) return nodes;
  const shown = new Set(
    caches.nodes.list().flatMap(({ status }) => status?.addresses?.map((one) => one.address) ?? []),
  );
  return nodes.filter(
    ({ metadata, status }) =>
      hostCaches.pods.has('node', metadata.name) || status?.addresses?.some(({ address }) => shown.has(address)),
  );
}

/** The node ports that a Service of the tenant shows, and that the host holds for it. */
export function openNodePorts(tenant: Tenant): NodePorts[] {
  const { caches, hostCaches, settings } = tenant;
  const services = hostCaches.services.list().filter((service) => nodePortsOf(service).length > 0);
  if (!settings.network.isolated || services.length === 0) return [];
  const own = services.flatMap(originOf).flatMap((origin) => caches.services.get(origin) ?? []);
  const shown = new Set(own.flatMap(nodePortsOf).map(({ port }) => port));
  return heldNodePorts(services, knownNodes(tenant)).map(({ addresses, ports }) => ({
    addresses,
    ports: ports.filter(({ port }) => shown.has(port)),
  }));
}

/** Nodes and pods change all the time, so this enqueues only when `openNodePorts` has changed. */
export function watchNodePorts(tenant: Tenant, controller: Controller, affected: () => readonly ObjectName[]): void {
  const { caches, hostCaches, shared } = tenant;
  let last = digest(openNodePorts(tenant));
  const ifChanged = (): readonly ObjectName[] => {
    const before = last;
    last = digest(openNodePorts(tenant));
    return last === before ? [] : affected();
  };
  for (const cache of [caches.services, hostCaches.services, caches.nodes, shared.nodes, hostCaches.pods])
    controller.watchGroups<KubeObject>(cache, ifChanged);
}

/** Call it before a host Service gives up node ports, because another tenant may get them at once. */
export async function closeNodePorts({ hostApi, hostCaches }: Tenant, host: Service, next?: Service): Promise<void> {
  const numbers = (service: Service): unknown[] => nodePortsOf(service).map(({ port }) => port);
  const kept = next ? numbers(next) : [];
  const givenUp = numbers(host).filter((port) => !kept.includes(port));
  if (givenUp.length === 0) return;
  for (const policy of hostCaches.policies.list().filter(isForNodePorts))
    await narrowNodePorts(hostApi, policy, ({ addresses, ports }) => [
      { addresses, ports: ports.filter(({ port }) => !givenUp.includes(port)) },
    ]);
}
