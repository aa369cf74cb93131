import type { TenantSettings } from '../../../protocol/handover.js';
import { APPLIED_ANNOTATION, MACHINE_LABEL, MIRRORED_LABEL } from '../../../api/labels.js';
import { GATEWAY_PORT } from '../../../api/names.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { digest } from '../../../kube/digest.js';
import type { Node } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import type { MachinePlacement } from '../pods/scheduling.js';

type NodeStatus = NonNullable<Node['status']>;
type Addresses = NonNullable<NodeStatus['addresses']>;

/** The API server dials a Node's InternalDNS name and kubelet port for logs and exec, and so reaches the gateway. */
function throughGateway(addresses: Addresses, { gatewayHost }: TenantSettings): NodeStatus {
  return {
    addresses: [
      ...addresses.filter(({ type }) => type !== 'InternalDNS'),
      { type: 'InternalDNS', address: gatewayHost },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port: GATEWAY_PORT } },
  };
}

/** @param leaving It is only there for the pods that it still has. */
export function mirrorNode({ metadata, spec }: Node, leaving: boolean): Node {
  const { [MACHINE_LABEL]: _never, ...labels } = metadata.labels ?? {};
  const mirror = {
    metadata: { name: metadata.name, labels: { ...labels, [MIRRORED_LABEL]: 'true' } },
    spec: {
      providerID: spec?.providerID,
      podCIDR: spec?.podCIDR,
      podCIDRs: spec?.podCIDRs,
      taints: spec?.taints,
      // Left out when false, so that a cordon in the tenant stays the tenant's.
      unschedulable: spec?.unschedulable || leaving || undefined,
    },
  };
  return { ...mirror, metadata: { ...mirror.metadata, annotations: { [APPLIED_ANNOTATION]: digest(mirror) } } };
}

export function mirrorStatus({ status = {} }: Node, settings: TenantSettings): NodeStatus {
  const { capacity, allocatable, conditions, nodeInfo, addresses = [] } = status;
  return { capacity, allocatable, conditions, nodeInfo, ...throughGateway(addresses, settings) };
}

/** A Machine borrows the addresses of a host node in its placement, so that node ports answer at them. */
export function machineStatus(
  node: Node,
  placement: MachinePlacement,
  hostNodes: readonly Node[],
  settings: TenantSettings,
): NodeStatus {
  const ips = (of: Node): Addresses => (of.status?.addresses ?? []).filter(({ type }) => type === 'InternalIP');
  const allowed = hostNodes.filter(
    (host) => isConditionTrue(host, 'Ready') && matches(settings.nodeSelector, host.metadata.labels),
  );
  const placed = allowed.filter(({ metadata }) => matches({ matchLabels: placement.nodeSelector }, metadata.labels));
  const choices = (placed.length > 0 ? placed : allowed).sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  const lender =
    choices.find((host) => ips(host).some(({ address }) => address === ips(node)[0]?.address)) ??
    choices[Number.parseInt(digest(node.metadata.name, 6), 16) % choices.length];
  const addresses = [...ips(lender ?? node), { type: 'Hostname', address: node.metadata.name }];
  return { ...node.status, ...throughGateway(addresses, settings) };
}
