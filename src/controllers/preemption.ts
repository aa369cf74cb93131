import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import { isPastGrace } from '../protocol/run-once.js';
import { findCondition } from '../kube/conditions.js';
import { type Controller, DONE, type Result, retryAfter } from '../kube/controller.js';
import { isDeleting, type ObjectName } from '../kube/objects.js';
import { type Pod, PODS } from '../kube/resources.js';
import type { Context } from './context.js';

// A pod keeps its resources until its grace period ends, and a tenant can make that a day. So priority alone is not enough.

const GRACE_SECONDS = 30;
const RECHECK_MILLISECONDS = 10_000;

const nominatedNodeOf = ({ spec, status }: Pod): string | undefined =>
  spec?.nodeName ? undefined : status?.nominatedNodeName;

/** Of the tenants' pods on a node, those that keep a pod of this priority waiting for too long. */
export function slowVictims(pods: readonly Pod[], priority: number): Pod[] {
  const terminating = pods.filter(
    (pod) => isDeleting(pod) && !!pod.metadata.annotations?.[ORIGIN_ANNOTATION] && (pod.spec?.priority ?? 0) < priority,
  );
  const preempted = terminating.filter(
    (pod) => findCondition(pod, 'DisruptionTarget')?.reason === 'PreemptionByScheduler' && !isPastGrace(pod),
  );
  // The scheduler does not mark a victim that was terminating already.
  return (preempted.length > 0 ? preempted : terminating).filter(
    ({ metadata }) => (metadata.deletionGracePeriodSeconds ?? 0) > GRACE_SECONDS,
  );
}

/** Shortens the grace period of the tenants' pods that a pod of a control plane or of the syncer is waiting for. */
export async function reconcilePreemptor({ host, caches }: Context, name: ObjectName): Promise<Result> {
  const pod = caches.pods.get(name) ?? caches.gateways.get(name);
  const node = pod && nominatedNodeOf(pod);
  if (!node) return DONE;
  const pods = await host.list(PODS, { labelSelector: TENANT_LABEL, fieldSelector: `spec.nodeName=${node}` });
  for (const victim of slowVictims(pods, pod.spec?.priority ?? 0))
    await host.delete(PODS, victim, { gracePeriodSeconds: GRACE_SECONDS });
  return retryAfter(RECHECK_MILLISECONDS);
}

export function watchForPreemptors({ caches }: Context, controller: Controller): void {
  const ifNominated = (pod: Pod): ObjectName[] => (nominatedNodeOf(pod) ? [pod.metadata] : []);
  controller.watch(caches.pods, ifNominated).watch(caches.gateways, ifNominated);
}
