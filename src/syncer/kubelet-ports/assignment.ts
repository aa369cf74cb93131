import type { Node } from '../../kube/resources.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { internalIps, type KubeletPortRequest } from '../../protocol/kubelet-ports.js';

type Settings = Pick<TenantSettings, 'gatewayHost' | 'kubeletPorts'>;

/** Both names of the gateway begin with the tenant's ID. A Node that someone else registered has a kubelet of its own. */
function leadsToGateway({ status }: Node, { gatewayHost }: Settings): boolean {
  const prefix = `${gatewayHost.split('.')[0]}.`;
  return !!status?.addresses?.some(({ type, address }) => type === 'InternalDNS' && address.startsWith(prefix));
}

export function portRequest(nodes: readonly Node[], settings: Settings): KubeletPortRequest {
  const served = nodes.filter((node) => leadsToGateway(node, settings));
  const sharing = new Map<string | undefined, number>();
  for (const [address] of served.map(internalIps)) sharing.set(address, (sharing.get(address) ?? 0) + 1);
  sharing.delete(undefined);
  const addresses = [...new Set(served.flatMap(internalIps))].sort().join(',');
  return { kubeletPorts: String(Math.max(1, ...sharing.values())), addresses };
}

/** The Node's status with a port that no older Node has at the same address. If there is none, it is left as it is. */
export function withKubeletPort(node: Node, nodes: () => readonly Node[], settings: Settings): Node['status'] {
  const { kubeletPorts } = settings;
  if (!kubeletPorts || !leadsToGateway(node, settings)) return node.status;
  const [address] = internalIps(node);
  const age = ({ metadata }: Node): string => `${metadata.creationTimestamp} ${metadata.name}`;
  const older = nodes().filter(
    (other) => internalIps(other)[0] === address && age(other) < age(node) && leadsToGateway(other, settings),
  );
  const Port = kubeletPorts.nodePorts[older.length];
  if (!Port) return node.status;
  return {
    ...node.status,
    addresses: node.status?.addresses?.map((one) =>
      one.type === 'InternalDNS' ? { ...one, address: kubeletPorts.host } : one,
    ),
    daemonEndpoints: { kubeletEndpoint: { Port } },
  };
}
