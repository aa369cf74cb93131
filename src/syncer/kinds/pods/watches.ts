import type { Controller } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import { keyOf, namesOf, type ObjectName } from '../../../kube/objects.js';
import type { Node } from '../../../kube/resources.js';
import { DNS_SERVICE } from '../../addons/dns.js';
import { hostName, originOf } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { membersOf } from '../endpoints/members.js';
import { ISOLATION_POLICY } from '../network/isolation.js';
import { watchSelectors } from '../network/per-pod-labels.js';
import { watchNamespaceLabels } from './namespace-labels.js';
import { nominationOf } from './preemption.js';
import { holdsTokens } from './volumes.js';

/** What of a Node decides which pods may go there. */
const scheduledBy = ({ metadata, spec, status }: Node): unknown => [metadata.labels, spec, status?.allocatable];

/** Reconciles a pod whenever something that it depends on changes. */
export function watchForPods(tenant: Tenant, controller: Controller): void {
  const { caches, hostCaches } = tenant;
  const resizingOn = (node = ''): ObjectName[] => namesOf(caches.pods.lookUp('resizing', node));
  const pending = (): ObjectName[] => namesOf(caches.pods.lookUp('state', 'pending'));
  caches.nodes.onChange((node, before) => {
    if (!before || !sameJson(scheduledBy(before), scheduledBy(node)) || !caches.nodes.get(node.metadata)) {
      for (const name of pending()) controller.enqueue(name);
    }
  });
  watchNamespaceLabels(tenant, controller);
  // Other pods keep off a Node while room is made there for one.
  caches.pods.onChange((pod, before) => {
    if (nominationOf(before) === nominationOf(caches.pods.get(pod.metadata))) return;
    for (const name of pending()) controller.enqueue(name);
  });
  const users = (claims: readonly ObjectName[]): ObjectName[] =>
    claims.flatMap((claim) => namesOf(caches.pods.lookUp('claims', keyOf(claim))));
  watchSelectors(tenant, controller);
  controller
    .watch(caches.pods, ({ metadata, spec }) => [metadata, ...resizingOn(spec?.nodeName)])
    .watch(caches.nodes, ({ metadata }) => resizingOn(metadata.name))
    .watch(hostCaches.pods, originOf)
    .watch(hostCaches.secrets, (secret) => (holdsTokens(secret) ? originOf(secret) : []))
    .watchGroups(
      caches.policies,
      (namespace) => namesOf(caches.pods.lookUp('namespace', namespace)),
      ({ metadata }) => metadata.namespace ?? '',
    )
    .watch(hostCaches.policies, ({ metadata }) => (metadata.name === ISOLATION_POLICY ? pending() : []))
    .watch(hostCaches.slices, (slice) => membersOf(tenant, slice))
    .watch(hostCaches.claims, (claim) => users(originOf(claim)))
    .watch(hostCaches.services, ({ metadata }) => (metadata.name === hostName(DNS_SERVICE) ? pending() : []));
}
