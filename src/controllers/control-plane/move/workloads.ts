import { Progress } from '../../../api/conditions.js';
import { TENANT_LABEL } from '../../../api/labels.js';
import { tenantId } from '../../../api/names.js';
import { STOPPED_FOR_MOVE } from '../../../api/nested-control-plane.js';
import { isDeleting, keyOf } from '../../../kube/objects.js';
import { labelSelector } from '../../../kube/paths.js';
import { NAMESPACES, type Pod, PODS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { NotReadyError } from '../../conditions.js';
import { handoverName } from '../../context.js';
import type { BaseScope } from '../scope.js';

// A pod gets the time that it asks for to shut down cleanly, but cannot hold up the move for good.
const LONGEST_GRACE_SECONDS = 300;

/** A finalizer may keep the object of a pod that runs nowhere. */
const isStopped = (pod: Pod): boolean => isFinished(pod) || (isDeleting(pod) && !pod.spec?.nodeName);

/** With 0 the host would drop the object without waiting for its containers. */
const graceOf = ({ spec }: Pod): number =>
  Math.max(1, Math.min(spec?.terminationGracePeriodSeconds ?? 30, LONGEST_GRACE_SECONDS));

/** Stops the tenant's pods on this host, so that none runs beside its replacement. Throws until all have stopped. */
export async function stopWorkloadsForMove({ context, desired, object: { status } }: BaseScope): Promise<void> {
  const { host, caches } = context;
  const id = tenantId(desired.namespace, desired.cluster);
  // The status first has to say that they were stopped, or some would not return if the move is cancelled.
  const isRecorded = status?.stoppedFor === STOPPED_FOR_MOVE && !!status.workloadsStoppedAt;
  if (!isRecorded || caches.handovers.get(handoverName(context, id))?.data?.['client.key'])
    throw new NotReadyError(
      Progress.StoppedForMove,
      'Waiting for the NestedCluster to take the tenant from the syncer',
    );
  const ours = labelSelector({ [TENANT_LABEL]: id });
  const running: Pod[] = [];
  for (const { metadata } of await host.list(NAMESPACES, { labelSelector: ours })) {
    const pods = await host.list(PODS, { namespace: metadata.name, labelSelector: ours });
    running.push(...pods.filter((pod) => !isStopped(pod)));
  }
  for (const pod of running) {
    if ((pod.metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY) > graceOf(pod))
      await host.delete(PODS, pod, { gracePeriodSeconds: graceOf(pod) });
  }
  const [first] = running;
  if (!first) return;
  const message = `Waiting for the tenant's pods to stop on this host: ${running.length} left, such as Pod ${keyOf(first.metadata)}`;
  throw new NotReadyError(Progress.StoppedForMove, message);
}
