import type { TenantSettings } from '../../../protocol/handover.js';
import { MACHINE_LABEL, MIRRORED_LABEL } from '../../../api/labels.js';
import { GATEWAY_PORT } from '../../../api/names.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { canonicalJson, digest } from '../../../kube/digest.js';
import { isExtendedResource } from '../../../kube/requests.js';
import type { Node } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { taintId, withCordonTaint } from '../../../kube/taints.js';
import { hostNodesFor } from '../../../protocol/machine-health.js';
import type { MachinePlacement } from '../pods/scheduling.js';
import { type Copied, COPIED_ANNOTATION, type CopiedStatus, editsOf, statusEditsOf } from './edits.js';

type NodeStatus = NonNullable<Node['status']> & { declaredFeatures?: string[] };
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

// Those that a pod has when its host node has them. Others, such as WebSockets to the kubelet, would be up to us.
const PASSED_FEATURES = [
  'GuaranteedQoSPodCPUResize',
  'InPlacePodLevelResourcesVerticalScaling',
  'InPlacePodVerticalScalingInitContainers',
  'RestartAllContainersOnContainerExits',
  'UserNamespacesHostNetworkSupport',
];

/** What any of the host nodes can do. The host's scheduler then finds the one that a pod needs. */
function featuresOf(hostNodes: readonly Node[]): NodeStatus {
  const statuses = hostNodes.map(({ status = {} }): NodeStatus => status);
  const declared = PASSED_FEATURES.filter((name) => statuses.some((one) => one.declaredFeatures?.includes(name)));
  return {
    declaredFeatures: declared.length > 0 ? declared : undefined,
    features: statuses.some((one) => one.features?.supplementalGroupsPolicy)
      ? { supplementalGroupsPolicy: true }
      : undefined,
  };
}

/**
 * What we apply. It leaves out the labels and the cordon that were set in the tenant, which then stay the tenant's.
 * Taints can only be written all together.
 * @param leaving It is only there for the pods that it still has.
 */
export function mirrorNode({ metadata, spec }: Node, leaving: boolean, live?: Node): Node {
  const own = live?.metadata.annotations?.[COPIED_ANNOTATION] ? editsOf(live) : undefined;
  const isCopied = ([key]: [string, string]): boolean =>
    key !== MACHINE_LABEL && !Object.hasOwn(own?.labels ?? {}, key);
  const labels = {
    ...Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(isCopied)),
    [MIRRORED_LABEL]: 'true',
  };
  const taints = (spec?.taints ?? []).filter((taint) => !own?.taints.map(taintId).includes(taintId(taint)));
  const isCordoned = !!spec?.unschedulable || leaving;
  const unschedulable = (isCordoned && !own?.unschedulable) || undefined;
  const copied: Copied = { labels, taints: taints.map(taintId), unschedulable };
  return {
    metadata: { name: metadata.name, labels, annotations: { [COPIED_ANNOTATION]: canonicalJson(copied) } },
    spec: {
      providerID: spec?.providerID,
      podCIDR: spec?.podCIDR,
      podCIDRs: spec?.podCIDRs,
      taints: withCordonTaint([...taints, ...(own?.taints ?? [])], isCordoned || !!own?.unschedulable),
      unschedulable,
    },
  };
}

export function mirrorStatus(host: Node, settings: TenantSettings, live?: Node): NodeStatus {
  const { capacity, allocatable, conditions = [], nodeInfo, addresses = [] } = host.status ?? {};
  const own = live && statusEditsOf(live);
  const added = own?.conditions.filter(({ type }) => !conditions.some((one) => one.type === type)) ?? [];
  return {
    capacity: capacity && { ...own?.resources, ...capacity },
    allocatable: allocatable && { ...own?.resources, ...allocatable },
    conditions: conditions.length + added.length > 0 ? [...conditions, ...added] : undefined,
    nodeInfo,
    ...featuresOf([host]),
    ...throughGateway(addresses, settings),
  };
}

/**
 * What a new mirror is applied with, until its first status write. That write drops the fields which a tenant is too
 * old for, but an apply would fail on them. So this has only fields that every version knows.
 */
export function firstStatus(host: Node, settings: TenantSettings): NodeStatus {
  const { capacity, allocatable, addresses, daemonEndpoints, conditions } = mirrorStatus(host, settings);
  const known = conditions?.map(({ type, status, reason, message }) => ({ type, status, reason, message }));
  return { capacity, allocatable, addresses, daemonEndpoints, conditions: known };
}

/** The record of what `mirrorStatus` takes from the host. */
export function copiedStatus({ status }: Node): string {
  const copied: CopiedStatus = {
    resources: Object.keys(status?.capacity ?? {}).filter(isExtendedResource),
    conditions: status?.conditions?.map(({ type }) => type) ?? [],
  };
  return canonicalJson(copied);
}

const internalIps = (node: Node): Addresses =>
  (node.status?.addresses ?? []).filter(({ type }) => type === 'InternalIP');

/** The host node whose address a Machine's Node has. */
export function lenderOf(node: Node, hostNodes: readonly Node[]): Node | undefined {
  const held = internalIps(node)[0]?.address;
  return hostNodes.find((host) => internalIps(host).some(({ address }) => address === held));
}

/**
 * A Machine borrows the addresses of a host node in its placement, so that node ports answer at them.
 * @param borrowers How many other Machines of the tenant have a host node's address. Their host ports would clash.
 */
export function chooseLender(
  node: Node,
  placement: MachinePlacement,
  hostNodes: readonly Node[],
  settings: TenantSettings,
  borrowers: (hostNode: string) => number,
): Node | undefined {
  const allowed = hostNodes.filter(
    (host) => isConditionTrue(host, 'Ready') && matches(settings.nodeSelector, host.metadata.labels),
  );
  const placed = allowed.filter(({ metadata }) => matches({ matchLabels: placement.nodeSelector }, metadata.labels));
  const possible = placed.length > 0 ? placed : allowed;
  const held = lenderOf(node, possible);
  if (held) return held;
  const usable = hostNodesFor(placement, undefined, possible);
  const choices = (usable.length > 0 ? usable : possible).sort((a, b) =>
    a.metadata.name.localeCompare(b.metadata.name),
  );
  const fewest = Math.min(...choices.map(({ metadata }) => borrowers(metadata.name)));
  const freest = choices.filter(({ metadata }) => borrowers(metadata.name) === fewest);
  return freest[Number.parseInt(digest(node.metadata.name, 6), 16) % freest.length];
}

/** As a kubelet does, since the documented way to add an extended resource sets only the capacity. */
function allocatableOf({ capacity = {}, allocatable = {} }: NodeStatus): NodeStatus['allocatable'] {
  return Object.fromEntries([
    ...Object.entries(allocatable).filter(([name]) => !isExtendedResource(name)),
    ...Object.entries(capacity).filter(([name]) => isExtendedResource(name)),
  ]);
}

export function machineStatus(
  node: Node,
  placement: MachinePlacement,
  lender: Node | undefined,
  hostNodes: readonly Node[],
  settings: TenantSettings,
): NodeStatus {
  const addresses = [...internalIps(lender ?? node), { type: 'Hostname', address: node.metadata.name }];
  const usable = hostNodesFor(placement, settings.nodeSelector, hostNodes);
  return {
    ...node.status,
    allocatable: allocatableOf(node.status ?? {}),
    // A pool that has scaled to zero will come back much like the other nodes.
    ...featuresOf(usable.length > 0 ? usable : hostNodes),
    ...throughGateway(addresses, settings),
  };
}
