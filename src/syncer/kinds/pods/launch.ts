import { findCondition } from '../../../kube/conditions.js';
import { isConflict } from '../../../kube/errors.js';
import { controllerOf, isDeleting, type KubeObject, type Resource } from '../../../kube/objects.js';
import { type Claim, type Node, type Pod, PODS } from '../../../kube/resources.js';
import { withCordonTaint } from '../../../kube/taints.js';
import { isFinished } from '../../../kube/workloads.js';
import { isHeld } from '../../../protocol/volumes.js';
import { DNS_SERVICE } from '../../addons/dns.js';
import { counterpart, createOnHost } from '../../engine.js';
import { isMirrored } from '../../naming.js';
import { Refusal, refuseIfRejected } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import type { Copies } from '../copies/loop.js';
import { memberLabels } from '../endpoints/members.js';
import { ISOLATION_POLICY, policyLabels } from '../network/isolation.js';
import { lacksSelectedLabel, omittedLabels, selectedByPod } from '../network/per-pod-labels.js';
import { editsOf, statusEditsOf } from '../nodes/edits.js';
import { lenderOf } from '../nodes/translate.js';
import { hostClaimOf } from '../storage/host-claim.js';
import { differencesFor } from './differences.js';
import { usesClusterDns } from './dns.js';
import { tenantResourcesOf, withoutResources } from './extended-resources.js';
import { needsHostFeature, refuseIfDropped } from './host-features.js';
import { withSmallWriter } from './hostname.js';
import { lackingNamespaceLabels, namespaceKeysOf, namespaceLabelsOf } from './namespace-labels.js';
import { type EditedNode, HOSTNAME_LABEL } from './node-rules.js';
import { isWaitingForRoom, type Lender } from './placement.js';
import { reservedAgainst } from './preemption.js';
import { claimOf } from './references.js';
import { withheldFrom } from './rights.js';
import { decideScheduling, machineNamed, type SchedulingDecision, type SchedulingTarget } from './scheduling.js';
import { lastStopOf, mayHaveStarted } from './sleep.js';
import { syncedOn } from './synced.js';
import { prepareTokens } from './tokens.js';
import { awaitingTopology } from './topology-labels.js';
import { type DigestInputs, placementDigest, type RunningPodInputs, translatePod } from './translate.js';

// It is posted to a Pod, but is of a kind of its own.
const BINDINGS: Resource<KubeObject & { target: object }> = { apiVersion: 'v1', kind: 'Binding', plural: 'pods' };

export function schedulingOf({ settings, caches }: Tenant, pod: Pod): SchedulingDecision {
  return decideScheduling(pod, settings, (name) => {
    const node = caches.nodes.get({ name });
    return node !== undefined && isMirrored(node);
  });
}

function editedNodesOf(tenant: Tenant, pod: Pod): EditedNode[] {
  const { caches, shared } = tenant;
  const reserved = reservedAgainst(tenant, pod).flatMap((name) => caches.nodes.get({ name }) ?? []);
  const nodes = [...new Set([...caches.nodes.lookUp('state', 'edited'), ...reserved])].filter(({ metadata }) =>
    shared.nodes.get(metadata),
  );
  const edited = nodes.map((node): EditedNode => {
    const { name, labels } = node.metadata;
    const hostLabels = shared.nodes.get({ name })?.metadata.labels;
    const label = hostLabels?.[HOSTNAME_LABEL];
    const hostname = label && shared.nodes.lookUp('hostname', label).length === 1 ? label : undefined;
    if (!isMirrored(node) || reserved.includes(node)) return { name, hostname, isTaken: true };
    const own = editsOf(node);
    const taints = withCordonTaint(own.taints, own.unschedulable);
    const resources = Object.keys(statusEditsOf(node).resources);
    const ownKeys = Object.keys(own.labels).filter((key) => hostLabels?.[key] !== labels?.[key]);
    return { name, hostname, labels, ownKeys, taints, resources };
  });
  return edited.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function placementFor(tenant: Tenant, pod: Pod, target: SchedulingTarget): DigestInputs {
  const { settings, caches } = tenant;
  const editedNodes = target.node ? [] : editedNodesOf(tenant, pod);
  return {
    target,
    rights: settings,
    allowedNodes: settings.nodeSelector,
    editedNodes,
    namespaces: () => caches.namespaces.list(),
  };
}

/** The extended resources of a pod that only the tenant's Nodes have. */
export function tenantResources({ caches, shared, settings }: Tenant, pod: Pod, target: SchedulingTarget): string[] {
  const promised = target.on === 'machine' ? machineNamed(settings, target.node)?.hostResources : [];
  // A manager that has not been upgraded yet does not say which are the host's.
  if (!promised) return [];
  const nodes = (): Node[] =>
    target.node
      ? [caches.nodes.get({ name: target.node }) ?? []].flat()
      : caches.nodes.lookUp('state', 'edited').filter(isMirrored);
  return tenantResourcesOf(pod, nodes, () => shared.nodes.list(), promised);
}

function lenderFor({ caches, shared }: Tenant, { node: name = '' }: SchedulingTarget): Lender | undefined {
  const node = caches.nodes.get({ name });
  const host = node && lenderOf(node, shared.nodes.list());
  return (
    host && {
      name: host.metadata.name,
      isShared: caches.nodes.list().some((one) => one !== node && !isMirrored(one) && lenderOf(one, [host])),
    }
  );
}

export function runningInputsOf(tenant: Tenant, pod: Pod): RunningPodInputs {
  const { settings, caches } = tenant;
  const policies = caches.policies.lookUp('namespace', pod.metadata.namespace ?? '');
  return {
    rights: settings,
    policyLabels: { ...policyLabels(pod, policies), ...memberLabels(tenant, pod) },
    omittedLabels: omittedLabels(tenant, pod),
    namespaceLabels: namespaceLabelsOf(tenant, pod),
  };
}

/** A pod whose host pod still lacks a label that this pod's rules test. The host's scheduler would overlook it. */
export function awaitedNeighbour(tenant: Tenant, pod: Pod): Pod | undefined {
  const [selected, keys] = [selectedByPod(pod), namespaceKeysOf(pod)];
  const lacking = [
    ...(selected.length > 0
      ? tenant.caches.pods.list().filter((one) => lacksSelectedLabel(tenant, one, selected))
      : []),
    ...(keys.length > 0 ? lackingNamespaceLabels(tenant, (key) => keys.includes(key)) : []),
  ];
  return lacking.find((one) => !isDeleting(one) && !isFinished(one));
}

export async function bind({ api }: Tenant, { metadata: { namespace, name, uid } }: Pod, node: string): Promise<void> {
  const binding = { metadata: { namespace, name, uid }, target: { kind: 'Node', name: node } };
  await api.create(BINDINGS, binding, { subresource: 'binding' });
}

/** The host's claims by the tenant's names, or the reason to wait for one. */
type HostClaims = { claims: Map<string, Claim>; missing?: string };

function hostClaimsOf(tenant: Tenant, pod: Pod): HostClaims {
  const claims = new Map<string, Claim>();
  for (const volume of pod.spec?.volumes ?? []) {
    const name = claimOf(pod, volume);
    if (!name) continue;
    const claim = tenant.caches.claims.get({ namespace: pod.metadata.namespace, name });
    const host = claim && hostClaimOf(tenant, claim);
    const missing = (why: string): HostClaims => ({ claims, missing: `persistentvolumeclaim "${name}" ${why}` });
    if (!claim) return missing('not found');
    // A pod that a sleep has stopped still protects its claim.
    if (isDeleting(claim) && !mayHaveStarted(pod, lastStopOf(tenant, pod))) return missing('is being deleted');
    if (volume.ephemeral && controllerOf(claim)?.uid !== pod.metadata.uid)
      return missing('was not created for this pod');
    if (!host) return missing('has no volume yet: see its events');
    if (isHeld(host, tenant.now())) return missing('is held for a backup or a restore, which has stopped its pods');
    claims.set(name, host);
  }
  return { claims };
}

/** Its volume is somewhere already, or its class says where it may be. */
function hasTopology({ shared }: Tenant, { spec }: Claim): boolean {
  return !!spec?.volumeName || !!shared.classes.get({ name: spec?.storageClassName ?? '' })?.allowedTopologies?.length;
}

function prefersNodesBy({ spec }: Pod, test: 'matchExpressions' | 'matchFields'): boolean {
  const preferred = spec?.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return preferred.some(({ preference }) => preference[test]);
}

/** A claim can bind after its pod was held to its Machine's placement, and in a zone outside that. */
function isStranded(tenant: Tenant, pod: Pod, host: Pod, target: SchedulingTarget): boolean {
  if (target.on !== 'machine' || findCondition(host, 'PodScheduled')?.reason !== 'Unschedulable') return false;
  const held = target.placement.nodeSelector ?? {};
  const isHeld = Object.keys(held).length > 0 && !prefersNodesBy(host, 'matchExpressions');
  return isHeld && [...hostClaimsOf(tenant, pod).claims.values()].some((claim) => hasTopology(tenant, claim));
}

/** Before 1.5, Karpenter adds no node for a pod that so much as prefers one by name. */
function namesNodeInVain(pod: Pod, host: Pod, target: SchedulingTarget): boolean {
  return target.on === 'machine' && isWaitingForRoom(pod) && prefersNodesBy(host, 'matchFields');
}

/** Whether a host pod that has no node would be placed differently if it were made now. */
export function isMisplaced(tenant: Tenant, pod: Pod, host: Pod): boolean {
  const decision = schedulingOf(tenant, pod);
  if (decision.on === 'hold' || decision.on === 'bind') return true;
  return (
    placementDigest(pod, placementFor(tenant, pod, decision)) !== syncedOn(host)?.placement ||
    isStranded(tenant, pod, host, decision) ||
    namesNodeInVain(pod, host, decision)
  );
}

/** Throws the host's refusal, if it has one, before anything is made for the pod. */
async function dryRun({ hostApi }: Tenant, pod: Pod, hostPod: Pod): Promise<void> {
  const admitted = await refuseIfRejected(hostApi.create(PODS, hostPod, { dryRun: true })).catch((error: unknown) => {
    // The real request finds out who has the name.
    if (!isConflict(error)) throw error;
  });
  if (admitted) refuseIfDropped(pod, admitted);
}

async function createHostPod(tenant: Tenant, hostPod: Pod): Promise<Pod> {
  const smaller = withSmallWriter(hostPod);
  try {
    if (smaller) return await createOnHost(tenant, tenant.hostCaches.pods, smaller);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return createOnHost(tenant, tenant.hostCaches.pods, hostPod);
}

/** Creates the host pod, after its copies and before its tokens. Returns when its tokens are due. */
export async function launch(
  tenant: Tenant,
  copies: Copies,
  pod: Pod,
  target: SchedulingTarget,
): Promise<Date | undefined> {
  const { hostScope, settings, hostCaches } = tenant;
  const { claims, missing } = hostClaimsOf(tenant, pod);
  const dnsServer = counterpart(tenant, hostCaches.services, DNS_SERVICE)?.spec?.clusterIP;
  // Translated before any wait, so that a pod which can never run says so at once.
  const translated = translatePod(pod, {
    ...placementFor(tenant, pod, target),
    ...runningInputsOf(tenant, pod),
    hostScope,
    namespaceUid: settings.workloadNamespaceUid,
    dnsDomain: settings.dnsDomain,
    dnsServer,
    nodeSearchDomains: settings.nodeSearchDomains,
    providerImage: settings.providerImage,
    hostClaim: (name) => claims.get(name)?.metadata.name ?? name,
    hasBoundClaim: [...claims.values()].some((claim) => hasTopology(tenant, claim)),
    lender: () => lenderFor(tenant, target),
  });
  const hostPod = awaitingTopology(pod, withoutResources(translated, tenantResources(tenant, pod, target)));
  if (missing) throw new Refusal('Waiting', missing);
  if (usesClusterDns(pod) && !dnsServer)
    throw new Refusal('Waiting', 'Service kube-system/kube-dns has no address yet. If this continues, see its events');
  const isolation = { namespace: hostScope.namespace, name: ISOLATION_POLICY };
  if (settings.network.isolated && !hostCaches.policies.get(isolation)) {
    const message = `The host does not have the NetworkPolicy ${ISOLATION_POLICY} yet, which isolates this cluster. If this continues, see the events in Namespace default`;
    throw new Refusal('Waiting', message);
  }
  if (pod.status?.reason === 'RefusedByHost' || needsHostFeature(pod)) await dryRun(tenant, pod, hostPod);
  const storeTokens = await prepareTokens(tenant, pod);
  const created = await copies.providedFor(pod, () => createHostPod(tenant, hostPod));
  const due = await storeTokens(created);
  const tolerations = (target.on === 'machine' ? target.placement : pod.spec)?.tolerations ?? [];
  const withheld = withheldFrom(pod, settings, tolerations, () => tenant.shared.nodes.list());
  for (const { reason, message } of [...withheld, ...differencesFor(pod, created, target)]) {
    await tenant.record(pod, { type: 'Normal', reason, message });
  }
  return due;
}
