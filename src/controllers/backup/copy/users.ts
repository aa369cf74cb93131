import { ORIGIN_ANNOTATION } from '../../../api/labels.js';
import { timestamp } from '../../../kube/clock.js';
import { ifFound } from '../../../kube/errors.js';
import { isDeleting } from '../../../kube/objects.js';
import { type Claim, CLAIMS, type Pod, PODS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { HELD_UNTIL_ANNOTATION, isToBeReclaimed, PODS_STOPPED_ANNOTATION } from '../../../protocol/volumes.js';
import type { Context } from '../../context.js';
import type { Run } from './run.js';

// The pods that use a tenant's claims, and how to stop them.

// A pod gets the time that it asks for to shut down cleanly, but cannot hold up a move or a restore for good.
const LONGEST_GRACE_SECONDS = 300;

export const claimOf = ({ claims }: Run, volume: string): Claim | undefined =>
  claims.find((one) => one.spec?.volumeName === volume && !isDeleting(one) && !isToBeReclaimed(one));

export const uses = ({ spec }: Pod, { metadata }: Claim): boolean =>
  !!spec?.volumes?.some((one) => one.persistentVolumeClaim?.claimName === metadata.name);

/** A finalizer may keep the object of a pod that runs nowhere. */
export const isStopped = (pod: Pod): boolean => isFinished(pod) || (isDeleting(pod) && !pod.spec?.nodeName);

// Past its grace period by this much, a pod is on a node that is lost, or is kept by a finalizer.
const ENDING_MILLISECONDS = 30_000;

/** Whether a restore still has to wait for the pod. One that never ends has only the replaced volume. */
export const isEnding = ({ metadata: { deletionTimestamp } }: Pod, now: Date): boolean =>
  !deletionTimestamp || now.getTime() - Date.parse(deletionTimestamp) < ENDING_MILLISECONDS;

export async function usersOf(run: Run, claim: Claim): Promise<Pod[]> {
  return (await run.tenantPods()).filter((pod) => uses(pod, claim) && !isStopped(pod));
}

/** A pod that runs to completion is never started twice, so a backup leaves it alone. */
export const canRestart = ({ spec }: Pod): boolean => (spec?.restartPolicy ?? 'Always') === 'Always';

export const tenantName = ({ metadata }: Pod): string => metadata.annotations?.[ORIGIN_ANNOTATION] ?? metadata.name;

export async function stopPod({ host }: Context, pod: Pod): Promise<void> {
  // With 0 the host would drop the object without waiting for its containers.
  const seconds = Math.max(1, Math.min(pod.spec?.terminationGracePeriodSeconds ?? 30, LONGEST_GRACE_SECONDS));
  if ((pod.metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY) > seconds)
    await host.delete(PODS, pod, { gracePeriodSeconds: seconds });
}

/** Stops pods of a claim, and has the syncer start none with it before the given time. */
export async function holdClaim(context: Context, claim: Claim, until: string, pods: readonly Pod[]): Promise<void> {
  const running = pods.filter((pod) => !isDeleting(pod));
  const annotations = {
    [HELD_UNTIL_ANNOTATION]: until,
    ...(running.length > 0 && { [PODS_STOPPED_ANNOTATION]: timestamp(context.now()) }),
  };
  if (running.length > 0 || claim.metadata.annotations?.[HELD_UNTIL_ANNOTATION] !== until)
    await context.host.patch(CLAIMS, claim.metadata, { metadata: { annotations } });
  for (const pod of running) await stopPod(context, pod);
}

/** Lets the pods of these volumes start again. */
export async function releaseVolumes({ host, caches }: Context, volumes: readonly string[]): Promise<void> {
  for (const { metadata } of volumes.flatMap((name) => caches.workloadClaims.lookUp('volume', name)))
    await ifFound(host.patch(CLAIMS, metadata, { metadata: { annotations: { [HELD_UNTIL_ANNOTATION]: null } } }));
}
