import type { VolumeCopy } from '../../../api/backup-volumes.js';
import {
  COPY_LABEL,
  MANAGED_LABELS,
  ORIGIN_ANNOTATION,
  ORIGIN_UID_ANNOTATION,
  REPLACED_LABEL,
  TENANT_LABEL,
} from '../../../api/labels.js';
import { timestamp } from '../../../kube/clock.js';
import { isDeleting, type KubeObject, parseKey } from '../../../kube/objects.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, type PersistentVolume, PODS } from '../../../kube/resources.js';
import * as protocol from '../../../protocol/volumes.js';
import { NAMESPACE_LABEL } from '../../../syncer/naming.js';
import { patchIfUnchanged } from '../../owned.js';
import { HOST_CLAIM_ANNOTATION, withState } from '../../volumes/record.js';
import { newClaimName } from './fill.js';
import { type Run, runLabels } from './run.js';
import { isEnding, isStopped, stopPod, uses } from './users.js';

// Takes the present volumes from the tenant, and gives it the filled ones. The syncer is not running meanwhile.
// Each step can be run again, and none deletes data: a replaced volume is retained.

export interface SwapOptions {
  /** The tenant keeps its objects, so its claims are the present ones and not the backup's. */
  readonly isForClaims: boolean;
  /** The tenant had pods on this host, and those with no controller should come back. */
  readonly isInPlace: boolean;
}

/** Whether a host claim, or a volume that has none, holds the present data of a volume that is being restored. */
export function isReplacedBy(
  copy: VolumeCopy,
  { metadata }: KubeObject,
  volume: string | undefined,
  isForClaims: boolean,
): boolean {
  if (volume === copy.newVolume) return false;
  const hasSameClaim = !!copy.claimUID && metadata.annotations?.[ORIGIN_UID_ANNOTATION] === copy.claimUID;
  return hasSameClaim || (!isForClaims && volume === copy.volume);
}

/** The syncer can make a claim that names any volume. */
export const isOwnVolume = ({ metadata, spec }: PersistentVolume, claim: Claim, id: string): boolean =>
  metadata.labels?.[TENANT_LABEL] === id || spec?.claimRef?.uid === claim.metadata.uid;

/** With no claim on record, no Cluster gets it back unless it is given. */
async function retain({ context, owner }: Run, volume: PersistentVolume, claim?: Claim): Promise<void> {
  const { metadata, spec } = withState(volume, 'Retained');
  const labels = { ...metadata.labels, [REPLACED_LABEL]: owner.reference.uid };
  const annotations = {
    [HOST_CLAIM_ANNOTATION]: null,
    [ORIGIN_UID_ANNOTATION]: null,
    [ORIGIN_ANNOTATION]: (claim ?? volume).metadata.annotations?.[ORIGIN_ANNOTATION],
    [protocol.ORIGINAL_POLICY_ANNOTATION]: protocol.originalPolicy(volume),
  };
  await patchIfUnchanged(context, context.caches.volumes, volume, { metadata: { labels, annotations }, spec });
}

/** Returns whether anything was left to do. */
async function takeAway(run: Run, filled: readonly VolumeCopy[], { isForClaims }: SwapOptions): Promise<boolean> {
  const { context, owner, namespace, id } = run;
  const { host, caches } = context;
  const isReplaced = (object: KubeObject, volume?: string): boolean =>
    filled.some((copy) => isReplacedBy(copy, object, volume, isForClaims));
  const replacedLabels = { [REPLACED_LABEL]: owner.reference.uid };
  // Without its label first, or the manager would protect the volume again and bring the claim back.
  for (const claim of run.claims.filter(
    (one) => !protocol.isToBeReclaimed(one) && isReplaced(one, one.spec?.volumeName),
  ))
    await patchIfUnchanged(context, caches.workloadClaims, claim, {
      metadata: { labels: { ...replacedLabels, [TENANT_LABEL]: null } },
    });

  const claims = await host.list(CLAIMS, { namespace, labelSelector: replacedLabels });
  const unclaimed = (await host.list(PERSISTENT_VOLUMES, { labelSelector: { [TENANT_LABEL]: id } })).filter(
    (one) =>
      protocol.volumeState(one) !== 'Reclaimed' &&
      one.metadata.annotations?.[HOST_CLAIM_ANNOTATION] &&
      isReplaced(one, one.metadata.name),
  );
  for (const volume of unclaimed) await retain(run, volume);
  for (const claim of claims) {
    const name = claim.spec?.volumeName;
    const volume = name ? await host.get(PERSISTENT_VOLUMES, { name }) : undefined;
    if (volume && isOwnVolume(volume, claim, id) && volume.metadata.labels?.[REPLACED_LABEL] !== owner.reference.uid)
      await retain(run, volume, claim);
    if (!isDeleting(claim)) await host.delete(CLAIMS, claim, { ifUnchanged: true });
  }
  const hasActed = unclaimed.length > 0 || claims.some((one) => !isDeleting(one));
  if (claims.length === 0) return hasActed;
  // Those that have finished keep a claim from being deleted too, and so does a backup's Job.
  const users = await host.collect(PODS, (pod) => (claims.some((one) => uses(pod, one)) ? pod : undefined), {
    namespace,
  });
  for (const pod of users) await stopPod(context, pod);
  return hasActed || users.some((pod) => !isStopped(pod) && isEnding(pod, context.now()));
}

/** What makes a filled claim the tenant's. */
export function arrivalOf(copy: VolumeCopy, claim: Claim, id: string, stoppedAt: string | undefined): object {
  const hasClaim = !!copy.claimUID && !copy.released;
  const { storageClassName } = copy;
  const labels = {
    ...Object.fromEntries([...Object.keys(MANAGED_LABELS), COPY_LABEL].map((key) => [key, null])),
    [TENANT_LABEL]: id,
    [NAMESPACE_LABEL]: parseKey(copy.claim).namespace,
  };
  const annotations = {
    [ORIGIN_ANNOTATION]: copy.claim,
    [ORIGIN_UID_ANNOTATION]: copy.claimUID,
    [protocol.RECLAIM_POLICY_ANNOTATION]: copy.reclaimPolicy,
    [protocol.RELEASED_ANNOTATION]: hasClaim ? undefined : 'true',
    [protocol.GIVEN_ANNOTATION]: copy.claimUID ? undefined : 'true',
    [protocol.TENANT_CLASS_ANNOTATION]:
      storageClassName === claim.spec?.storageClassName ? undefined : storageClassName,
    [protocol.PODS_STOPPED_ANNOTATION]: stoppedAt,
  };
  return { metadata: { labels, annotations } };
}

/** The filled volumes whose new claims somebody has deleted. */
export async function vanished(run: Run, filled: readonly VolumeCopy[]): Promise<VolumeCopy[]> {
  const waiting = await run.context.host.list(CLAIMS, {
    namespace: run.namespace,
    labelSelector: runLabels(run.owner),
  });
  const claims = [...waiting, ...run.claims].filter((one) => !isDeleting(one));
  return filled.filter(({ newVolume }) => !claims.some(({ spec }) => spec?.volumeName === newVolume));
}

/** Returns the names of the replaced volumes, or undefined while their pods are stopping. */
export async function swapVolumes(
  run: Run,
  filled: readonly VolumeCopy[],
  options: SwapOptions,
): Promise<string[] | undefined> {
  const { context, owner, namespace, id } = run;
  const { host } = context;
  const stoppedAt = options.isInPlace ? timestamp(context.now()) : undefined;
  if (await takeAway(run, filled, options)) return undefined;
  const waiting = await host.list(CLAIMS, { namespace, labelSelector: runLabels(owner) });
  for (const copy of filled) {
    const claim = waiting.find(({ metadata }) => metadata.name === newClaimName(run, copy));
    if (claim) await host.patch(CLAIMS, claim.metadata, arrivalOf(copy, claim, id, stoppedAt));
  }
  const replaced = await host.list(PERSISTENT_VOLUMES, { labelSelector: { [REPLACED_LABEL]: owner.reference.uid } });
  return replaced.map(({ metadata }) => metadata.name);
}
