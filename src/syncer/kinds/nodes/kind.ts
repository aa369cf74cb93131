import { microTimestamp } from '../../../kube/clock.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { covers } from '../../../kube/covers.js';
import { sameJson } from '../../../kube/digest.js';
import { ifFound } from '../../../kube/errors.js';
import { namesOf, type ObjectName } from '../../../kube/objects.js';
import { LEASES, type Node, NODES, type Pod, PODS } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { EVICTIONS, isDaemon } from '../../../kube/workloads.js';
import { isLost, machineHealth, type MachineState } from '../../../protocol/machine-health.js';
import { counterpart } from '../../engine.js';
import { withKubeletPort } from '../../kubelet-ports/assignment.js';
import { isMirrored, originOf, originUid } from '../../naming.js';
import { statusWriter, type WriteStatus } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { MirroredKind } from '../definition.js';
import { ifSet } from '../indexes.js';
import { HOSTNAME_LABEL } from '../pods/node-rules.js';
import { machineNamed, type MachinePlacement } from '../pods/scheduling.js';
import { affectsScheduling, COPIED_STATUS_ANNOTATION, isEdited, isOurNode } from './edits.js';
import { conditionsFor, isStuck, shownState, taintsFor } from './health.js';
import { taintEvictionLoop } from './taint-eviction.js';
import {
  chooseLender,
  copiedStatus,
  firstStatus,
  lenderOf,
  machineStatus,
  mirrorNode,
  mirrorStatus,
} from './translate.js';

async function evictStuckPods(tenant: Tenant, node: Node): Promise<void> {
  const { api, caches, hostCaches, settings } = tenant;
  const hasOtherNode = caches.nodes
    .list()
    .some(
      (one) => machineNamed(settings, one.metadata.name) && isConditionTrue(one, 'Ready') && !one.spec?.unschedulable,
    );
  if (!hasOtherNode) return;
  for (const pod of caches.pods.lookUp('node', node.metadata.name)) {
    const { namespace, name, uid } = pod.metadata;
    const hostPod = counterpart(tenant, hostCaches.pods, pod.metadata);
    if (!hostPod || originUid(hostPod) !== uid || !isStuck(node, pod, hostPod)) continue;
    const message = `Evicted, because Node ${node.metadata.name} has no Ready host node to start it on`;
    await tenant.record(pod, { type: 'Warning', reason: 'NodeNotReady', message });
    const eviction = {
      apiVersion: 'policy/v1',
      metadata: { namespace, name },
      deleteOptions: { preconditions: { uid } },
    };
    await ifFound(api.create(EVICTIONS, eviction, { subresource: 'eviction' }));
  }
}

/** Shows on a Machine's Node what the host has for it, given the state that it was last in. Returns the new one. */
async function syncMachineNode(
  tenant: Tenant,
  writeStatus: WriteStatus<Node>,
  live: Node,
  placement: MachinePlacement,
  lender: Node | undefined,
  before: MachineState | undefined,
): Promise<MachineState> {
  const { api, caches, shared, settings } = tenant;
  const hostNodes = shared.nodes.list();
  const health = machineHealth(placement.nodeSelector, settings.nodeSelector, hostNodes, before ?? shownState(live));
  const conditions = conditionsFor(live, health, tenant.now());
  let node = await writeStatus(live, { ...machineStatus(live, placement, lender, hostNodes, settings), conditions });
  const taints = taintsFor(node, health.state);
  if (!sameJson(taints, node.spec?.taints ?? [])) {
    const patch = { metadata: { resourceVersion: node.metadata.resourceVersion }, spec: { taints } };
    node = caches.nodes.remember(await api.patch(NODES, node.metadata, patch));
  }
  if (isLost(health.state)) await evictStuckPods(tenant, node);
  return health.state;
}

const LEASE_SECONDS = 40;
const HEARTBEAT_MILLISECONDS = 20_000;
// A pod that is being replaced should find its Node, and the DaemonSets on it, still there.
const LINGER_MILLISECONDS = 10_000;

function nodeLoop(tenant: Tenant): Loop {
  const { api, caches, hostCaches, shared } = tenant;
  const write = statusWriter(api, caches.nodes);
  const withPort = (node: Node): Node['status'] => withKubeletPort(node, () => caches.nodes.list(), tenant.settings);
  const writeStatus: WriteStatus<Node> = (node, status) => write(node, withPort({ ...node, status }));
  const renewed = new Map<string, number>();
  const emptySince = new Map<string, number>();
  const machineStates = new Map<string, MachineState>();
  /** By Machine, as chosen: Machines that come together choose before the cache shows each other's choice. */
  const lenders = new Map<string, string | undefined>();

  function lenderFor(node: Node, placement: MachinePlacement): Node | undefined {
    const hostNodes = shared.nodes.list();
    let taken: (string | undefined)[] | undefined;
    const lenderName = (name: string): string | undefined => {
      const other = name === node.metadata.name ? undefined : caches.nodes.get({ name });
      return other && (lenders.get(name) ?? lenderOf(other, hostNodes)?.metadata.name);
    };
    const borrowers = (hostNode: string): number =>
      (taken ??= Object.keys(tenant.settings.machines).map(lenderName)).filter((name) => name === hostNode).length;
    const lender = chooseLender(node, placement, hostNodes, tenant.settings, borrowers);
    lenders.set(node.metadata.name, lender?.metadata.name);
    return lender;
  }

  async function heartbeat({ metadata: { name, uid = '' } }: Node): Promise<Result> {
    const now = tenant.now();
    const wait = (renewed.get(name) ?? 0) + HEARTBEAT_MILLISECONDS - now.getTime();
    if (wait > 0) return retryAfter(wait);
    await api.apply(LEASES, {
      metadata: {
        namespace: 'kube-node-lease',
        name,
        ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid }],
      },
      spec: { holderIdentity: name, leaseDurationSeconds: LEASE_SECONDS, renewTime: microTimestamp(now) },
    });
    renewed.set(name, now.getTime());
    return retryAfter(HEARTBEAT_MILLISECONDS);
  }

  /** DaemonSet pods do not count, or no Node would ever leave. A host pod counts before its tenant pod is bound. */
  function isInUse(name: string, mayStart: boolean): boolean {
    const counts = (pod: Pod | undefined): boolean => pod !== undefined && !isDaemon(pod);
    const onHost = hostCaches.pods.lookUp('node', name).flatMap(originOf);
    if (onHost.map((origin) => caches.pods.get(origin)).some((pod) => counts(pod) && !pod?.spec?.nodeName)) return true;
    // A pod that names a host node brings it in only if the tenant may use it.
    return (mayStart || caches.nodes.get({ name }) !== undefined) && caches.pods.lookUp('node', name).some(counts);
  }

  async function remove(node: Node): Promise<void> {
    // Someone may be cordoning it at this moment.
    await api.delete(NODES, node, { ifUnchanged: true });
    for (const pod of caches.pods.lookUp('node', node.metadata.name)) if (isDaemon(pod)) await api.delete(PODS, pod);
  }

  async function writeMirrorStatus(node: Node, host: Node): Promise<Node> {
    const [status, copied] = [mirrorStatus(host, tenant.settings, node), copiedStatus(host)];
    if (node.metadata.annotations?.[COPIED_STATUS_ANNOTATION] === copied) return writeStatus(node, status);
    const metadata = {
      ...node.metadata,
      annotations: { ...node.metadata.annotations, [COPIED_STATUS_ANNOTATION]: copied },
    };
    const written = { ...node, metadata, status: withPort({ ...node, status }) };
    return caches.nodes.remember(await api.replace(NODES, written, { subresource: 'status' }));
  }

  async function mirror(name: string, live: Node | undefined): Promise<Result | void> {
    const { nodeMode, nodeSelector } = tenant.settings;
    const host = shared.nodes.get({ name });
    if (!host) return live && remove(live);
    const offered = nodeMode !== 'Machines' && matches(nodeSelector, host.metadata.labels);
    const isNeeded = (offered && (nodeMode === 'All' || (!!live && isEdited(live)))) || isInUse(name, offered);
    if (!isNeeded && !live) return;
    if (isNeeded) emptySince.delete(name);
    else if (!emptySince.has(name)) emptySince.set(name, tenant.now().getTime());
    const linger = (emptySince.get(name) ?? Number.POSITIVE_INFINITY) + LINGER_MILLISECONDS - tenant.now().getTime();

    const desired = mirrorNode(host, !offered, live);
    // These cannot be edited, and differ when the host has replaced a node under the same name.
    const isAnother = (['providerID', 'podCIDRs'] as const).some(
      (field) => live?.spec?.[field] && !sameJson(live.spec[field], desired.spec?.[field]),
    );
    if (live && (linger <= 0 || isAnother)) return remove(live);

    const isCurrent = live && covers(live, desired) && sameJson(live.spec?.taints ?? [], desired.spec?.taints);
    // The version guards the tenant's taints. A new Node comes with its status, so that it is never seen without one.
    const written = live
      ? { ...desired, metadata: { ...desired.metadata, resourceVersion: live.metadata.resourceVersion } }
      : { ...desired, status: firstStatus(host, tenant.settings) };
    const node = isCurrent ? live : caches.nodes.remember(await api.apply(NODES, written));
    const next = await heartbeat(await writeMirrorStatus(node, host));
    return isNeeded ? next : retryAfter(linger);
  }

  async function reconcile({ name }: ObjectName): Promise<Result | void> {
    const live = caches.nodes.get({ name });
    if (!live) for (const known of [renewed, emptySince, machineStates, lenders]) known.delete(name);
    const placement = machineNamed(tenant.settings, name);
    if (placement && live && !isMirrored(live) && isOurNode(live)) {
      const lender = lenderFor(live, placement);
      machineStates.set(
        name,
        await syncMachineNode(tenant, writeStatus, live, placement, lender, machineStates.get(name)),
      );
      return heartbeat(live);
    }
    // A Node that someone else made in the tenant is theirs.
    if (live ? isMirrored(live) : !placement) return mirror(name, live);
  }

  const nodeOf = ({ spec }: Pod): ObjectName[] => (spec?.nodeName ? [{ name: spec.nodeName }] : []);
  const machines = (): ObjectName[] => Object.keys(tenant.settings.machines).map((name) => ({ name }));
  return {
    name: 'nodes',
    subject: (name) => caches.nodes.get(name),
    reconcile,
    onSettings: () => namesOf([...caches.nodes.list(), ...shared.nodes.list()]),
    watch: (controller) =>
      controller
        .watch(caches.nodes)
        .watch(shared.nodes)
        .watchGroups(shared.nodes, machines)
        .watch(caches.pods, nodeOf)
        .watch(hostCaches.pods, nodeOf),
  };
}

/** `edited`: the host's scheduler needs to be told about it. */
function stateOf(node: Node): string[] {
  return (isMirrored(node) ? affectsScheduling(node) : !isOurNode(node)) ? ['edited'] : [];
}

export const nodes: MirroredKind<Node> = {
  type: 'mirrored',
  resource: NODES,
  tenantCache: { indexes: { state: stateOf } },
  hostCache: {
    indexes: { hostname: ({ metadata }) => ifSet(metadata.labels?.[HOSTNAME_LABEL]) },
    // These fields reveal other tenants, and are most of a Node's size.
    trim: (node) => ({
      ...node,
      status: { ...node.status, images: undefined, volumesAttached: undefined, volumesInUse: undefined },
    }),
  },
  loops: (tenant) => [nodeLoop(tenant), taintEvictionLoop(tenant)],
};
