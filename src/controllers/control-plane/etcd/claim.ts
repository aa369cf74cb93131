import { Fault, Progress } from '../../../api/conditions.js';
import { ADOPTED_ANNOTATION, componentLabels, DATA_OF_ANNOTATION, DOMAIN } from '../../../api/labels.js';
import { etcdClaimName } from '../../../api/names.js';
import { DEFAULT_ETCD_SIZE, MOST_ETCD_MEMBERS } from '../../../api/nested-control-plane.js';
import { isDeleting, newestFirst } from '../../../kube/objects.js';
import { claimBytes } from '../../../kube/quantity.js';
import { type Claim, CLAIMS, type PersistentVolume } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { lookUp, nameTaken } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import { NEVER_BOUND_CLASS } from '../components/etcd.js';
import { refuseEmptyStart } from './given-volumes.js';
import { claimSpecFor, dataOf, keptVolumes } from './kept-volumes.js';

export const RECOVERY_ADVICE =
  'Restore a backup, or put a restored claim of that name in its place and set spec.etcd.storage.adoptExistingClaim';

const CLASS_SEEN_ANNOTATION = `${DOMAIN}/class-seen`;
const LATE_MILLISECONDS = 5000;

export const isPlaceholder = (claim: Claim): boolean => claim.spec?.storageClassName === NEVER_BOUND_CLASS;

export const holdsData = (claim: Claim | undefined): boolean =>
  !!claim && !isDeleting(claim) && !isPlaceholder(claim) && claim.status?.phase !== 'Lost';

export const isOurs = ({ reference }: DesiredState, claim: Claim): boolean =>
  claim.metadata.annotations?.[DATA_OF_ANNOTATION] === reference.uid;

export function refuseForeign(desired: DesiredState, claim: Claim): void {
  if (!isOurs(desired, claim) && !isPlaceholder(claim)) throw nameTaken(claim);
}

/** The members' claims, by ordinal. */
export function cachedClaims({ caches }: Context, { namespace, cluster }: DesiredState): (Claim | undefined)[] {
  return Array.from({ length: MOST_ETCD_MEMBERS }, (_, ordinal) =>
    caches.claims.get({ namespace, name: etcdClaimName(cluster, ordinal) }),
  );
}

export const claimOrdinals = (context: Context, desired: DesiredState): number[] =>
  cachedClaims(context, desired).flatMap((claim, ordinal) => (claim ? ordinal : []));

export function findClaim(context: Context, desired: DesiredState, ordinal: number): Promise<Claim | undefined> {
  return lookUp(context, context.caches.claims, desired.namespace, etcdClaimName(desired.cluster, ordinal));
}

export async function createClaim(context: Context, desired: DesiredState, ordinal: number): Promise<Claim> {
  return context.caches.claims.remember(await context.host.create(CLAIMS, buildClaim(desired, ordinal)));
}

/** It has no owner reference: only our finalizer may delete a tenant's data, never the garbage collector. */
function buildClaim({ cluster, namespace, reference, spec }: DesiredState, ordinal: number): Claim {
  const { className, size = DEFAULT_ETCD_SIZE } = spec.etcd?.storage ?? {};
  return {
    metadata: {
      namespace,
      name: etcdClaimName(cluster, ordinal),
      labels: componentLabels(cluster, 'etcd'),
      annotations: { [DATA_OF_ANNOTATION]: reference.uid },
    },
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: className,
      resources: { requests: { storage: String(size) } },
    },
  };
}

/** Makes a deleted claim again, for the volume that it had. */
async function takeVolumeBack(
  { caches, host }: Context,
  wanted: Claim,
  volume: PersistentVolume,
  placeholder: Claim | undefined,
): Promise<Claim> {
  if (placeholder) {
    // No pod has used it. Waiting for its finalizer would give the StatefulSet time to make the next one.
    const metadata = { resourceVersion: placeholder.metadata.resourceVersion, finalizers: null };
    await host.patch(CLAIMS, placeholder.metadata, { metadata });
    await host.delete(CLAIMS, placeholder);
  }
  return caches.claims.remember(await host.create(CLAIMS, { ...wanted, spec: claimSpecFor(volume) }));
}

function awaitedDefault({ now }: Context, wanted: Claim, { metadata, spec }: Claim): boolean {
  const isLate = now().getTime() - Date.parse(metadata.creationTimestamp ?? '') > LATE_MILLISECONDS;
  const hasDefault = !wanted.spec?.storageClassName && !!spec?.storageClassName;
  return isLate && hasDefault && !spec?.volumeName && !metadata.annotations?.[CLASS_SEEN_ANNOTATION];
}

/**
 * When the host gives a waiting claim its new default class, its scheduler may retry too soon to see that, and
 * then leaves the pod for five minutes. Any change to the claim makes it retry once more.
 */
async function wakeScheduler({ caches, host }: Context, { metadata, spec }: Claim): Promise<Claim> {
  const annotations = { [CLASS_SEEN_ANNOTATION]: spec?.storageClassName };
  return caches.claims.remember(await host.patch(CLAIMS, metadata, { metadata: { annotations } }));
}

/** For a member that no other can bring up to date: the first, or one of a cluster without a quorum. */
export async function ensureClaim(context: Context, desired: DesiredState, ordinal: number): Promise<Claim> {
  const { claims } = context.caches;
  const wanted = buildClaim(desired, ordinal);
  const { name, labels, annotations } = wanted.metadata;
  const live = await findClaim(context, desired, ordinal);
  const adopts = desired.spec.etcd?.storage?.adoptExistingClaim;

  if (desired.initialized && !holdsData(live)) {
    const kept = newestFirst(keptVolumes(context, desired).filter(({ spec }) => spec?.claimRef?.name === name));
    const own = kept.find((volume) => dataOf(volume) === desired.reference.uid);
    if (own && adopts && (!live || isPlaceholder(live))) return takeVolumeBack(context, wanted, own, live);
    const advice = own
      ? `PersistentVolume ${own.metadata.name} is kept: set spec.etcd.storage.adoptExistingClaim to take it back, or restore a backup`
      : RECOVERY_ADVICE;
    const state =
      live && isDeleting(live) && !isPlaceholder(live)
        ? 'is being deleted, and will be gone when the etcd pod stops'
        : 'is gone';
    throw new NotReadyError(
      Fault.ClaimMissing,
      `PersistentVolumeClaim ${name} ${state}. etcd will not start empty. ${advice}`,
    );
  }
  if (!live) refuseEmptyStart(context, desired);
  if (!live) return createClaim(context, desired, ordinal);
  if (isDeleting(live))
    throw new NotReadyError(Progress.WaitingForDeletion, `PersistentVolumeClaim ${name} is being replaced`);

  const ours = isOurs(desired, live);
  const wantedClass = wanted.spec?.storageClassName ?? live.spec?.storageClassName;
  const otherClass = wantedClass !== live.spec?.storageClassName;
  const isOutdated =
    ours && !adopts && !live.spec?.volumeName && (otherClass || claimBytes(wanted) !== claimBytes(live));
  if (isPlaceholder(live) || isOutdated) {
    // It has never had a volume, so nothing is lost.
    await context.host.delete(CLAIMS, live, { ifUnchanged: true });
    throw new NotReadyError(Progress.WaitingForDeletion, `PersistentVolumeClaim ${name} is being replaced`);
  }
  if (ours && otherClass && !adopts && !desired.initialized) {
    const message = `PersistentVolumeClaim ${name} already has a volume of class ${live.spec?.storageClassName}: set spec.etcd.storage.className back, or delete the claim and the etcd pod`;
    throw new NotReadyError(Fault.InvalidSetting, message);
  }
  if (ours) return awaitedDefault(context, wanted, live) ? wakeScheduler(context, live) : live;
  if (!adopts) {
    const message = `PersistentVolumeClaim ${name} was not made for this Cluster: delete it for a new tenant, or set spec.etcd.storage.adoptExistingClaim to start from its data`;
    throw new NotReadyError(Fault.ClaimFromEarlierCluster, message);
  }
  const metadata = { labels, annotations: { ...annotations, [ADOPTED_ANNOTATION]: 'true' } };
  return claims.remember(await context.host.patch(CLAIMS, live.metadata, { metadata }));
}

export async function growClaims(context: Context, desired: DesiredState): Promise<void> {
  const wanted = buildClaim(desired, 0);
  for (const live of cachedClaims(context, desired)) {
    if (live?.status?.phase !== 'Bound' || !isOurs(desired, live) || claimBytes(wanted) <= claimBytes(live)) continue;
    const patch = { spec: { resources: wanted.spec?.resources } };
    context.caches.claims.remember(await context.host.patch(CLAIMS, live.metadata, patch));
  }
}
