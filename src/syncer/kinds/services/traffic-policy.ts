import { minorOf } from '../../../api/version.js';
import type { Controller } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import { keyOf, namesOf } from '../../../kube/objects.js';
import type { Node, Pod, Service, ServiceSpec } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { isFinished } from '../../../kube/workloads.js';
import { internalIps } from '../../../protocol/kubelet-ports.js';
import { isMirrored } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { isOurNode } from '../nodes/edits.js';

// The host's proxy takes `Local` to mean the host node. That is a Machine only while all its pods are on its lender.

const FIRST_MINOR_WITH_SAME_NODE = 34;

export const hasLocalPolicy = ({ spec }: Service): boolean =>
  spec?.internalTrafficPolicy === 'Local' || spec?.externalTrafficPolicy === 'Local';

const isMachine = (node: Node): boolean => isOurNode(node) && !isMirrored(node);

/** Whether it runs on another host node than the one whose address its Node has. */
function isOffLender(pod: Pod, node: Node | undefined): boolean {
  const hostIP = pod.status?.hostIP;
  if (!node || !isMachine(node) || !hostIP || isFinished(pod)) return false;
  const addresses = internalIps(node);
  return addresses.length > 0 && !addresses.includes(hostIP);
}

const where = (pod: Pod): string =>
  `Pod ${keyOf(pod.metadata)} runs on the host node at ${pod.status?.hostIP}, apart from its Node ${pod.spec?.nodeName}.`;

const isSelected = ({ metadata, spec }: Service, pod: Pod): boolean =>
  pod.metadata.namespace === metadata.namespace &&
  !!spec?.selector &&
  matches({ matchLabels: spec.selector }, pod.metadata.labels);

/** Each Machine, whether it may have an endpoint of a Service, and its pods that are off its lender. */
function machinesFor({ caches }: Tenant, service: Service): { node: Node; hasEndpoint: boolean; off: Pod[] }[] {
  if (!hasLocalPolicy(service)) return [];
  return caches.nodes
    .list()
    .filter(isMachine)
    .map((node) => {
      const pods = caches.pods.lookUp('node', node.metadata.name);
      const hasEndpoint = !service.spec?.selector || pods.some((pod) => !isFinished(pod) && isSelected(service, pod));
      return { node, hasEndpoint, off: pods.filter((pod) => isOffLender(pod, node)) };
    });
}

/** Those on the Machines that may have an endpoint of a Service. A plain cluster drops the traffic of the others. */
export const podsOffLender = (tenant: Tenant, service: Service): Pod[] =>
  machinesFor(tenant, service).flatMap(({ hasEndpoint, off }) => (hasEndpoint ? off : []));

/** For a pod whose Machine has no endpoint, and which runs on the lender of a Machine that has. */
export function guestNotices(tenant: Tenant, service: Service): string[] {
  const machines = service.spec?.internalTrafficPolicy === 'Local' ? machinesFor(tenant, service) : [];
  const lenders = machines.flatMap(({ node, hasEndpoint }) => (hasEndpoint ? internalIps(node) : []));
  const guest = machines
    .flatMap(({ hasEndpoint, off }) => (hasEndpoint ? [] : off))
    .find(({ status }) => lenders.includes(status?.hostIP ?? ''));
  return guest ? [`${where(guest)} It can reach this Service's endpoints there`] : [];
}

/** What stands in for `Local` on the host, which would drop the traffic between two pods of one Machine. */
export function nearestPolicy(spec: ServiceSpec, hostNodes: readonly Node[]): ServiceSpec {
  if (spec.internalTrafficPolicy !== 'Local') return {};
  const isKnown = hostNodes.every(
    ({ status }) => minorOf(status?.nodeInfo?.kubeletVersion ?? '') >= FIRST_MINOR_WITH_SAME_NODE,
  );
  return { internalTrafficPolicy: 'Cluster', ...(isKnown && { trafficDistribution: 'PreferSameNode' }) };
}

/** Two Machines that have the same lender, if there are such. */
function sharingLender(nodes: readonly Node[]): string[] | undefined {
  const holders = new Map<string, string>();
  for (const node of nodes.filter(isMachine)) {
    const [address] = internalIps(node);
    if (!address) continue;
    const other = holders.get(address);
    if (other) return [other, node.metadata.name].sort();
    holders.set(address, node.metadata.name);
  }
  return undefined;
}

/** How a Service's traffic differs from a plain cluster's, given the pods that are off their lenders. */
export function localPolicyNotices(service: Service, pods: readonly Pod[], nodes: readonly Node[]): string[] {
  const { spec } = service;
  // A load balancer finds the right host nodes by itself.
  const isExternal = spec?.type === 'NodePort' && spec.externalTrafficPolicy === 'Local';
  const sharing = isExternal || spec?.internalTrafficPolicy === 'Local' ? sharingLender(nodes) : undefined;
  const [any] = pods;
  const selected = pods.find((pod) => isSelected(service, pod));
  return [
    ...(sharing
      ? [
          `The Nodes ${sharing.join(' and ')} share a host node, so traffic on each can reach this Service's endpoints on the other`,
        ]
      : []),
    ...(any && spec?.internalTrafficPolicy === 'Local'
      ? [`${where(any)} So that no traffic is dropped, pods can for now reach this Service's endpoints on any Node`]
      : []),
    ...(selected && isExternal
      ? [`${where(selected)} This Service's node ports reach it at that address, and not at its Node's`]
      : []),
  ];
}

/** Reconciles the Services with a `Local` policy when the pods that are off their lenders may have changed. */
export function watchLenders({ caches }: Tenant, controller: Controller): void {
  const enqueue = (isAffected: (service: Service) => boolean): void => {
    for (const name of namesOf(caches.services.lookUp('policy', 'Local').filter(isAffected))) controller.enqueue(name);
  };
  const isOff = (pod: Pod): boolean => isOffLender(pod, caches.nodes.get({ name: pod.spec?.nodeName ?? '' }));
  const placeOf = (pod: Pod | undefined): unknown => pod && [pod.status?.hostIP, pod.metadata.labels, isFinished(pod)];
  caches.pods.onChange((pod, before = pod) => {
    const isKnown = before !== pod && sameJson(placeOf(before), placeOf(caches.pods.get(pod.metadata)));
    if (!isKnown) enqueue((service) => [before, pod].some((one) => isOff(one) || isSelected(service, one)));
  });
  caches.nodes.onChange((node, before) => {
    if (!caches.nodes.get(node.metadata) || !sameJson(before?.status?.addresses, node.status?.addresses))
      enqueue(() => true);
  });
}
