import { DOMAIN } from '../../../api/labels.js';
import type { PersistentVolume } from '../../../kube/resources.js';
import type { Context } from '../../context.js';
import type { DesiredState } from '../desired-state.js';
import { cachedClaims, holdsData, isOurs } from './claim.js';
import { dataOf, keptVolumes, releaseVolume, patchVolume } from './kept-volumes.js';

/** The same on the volumes of members that have been seen in one etcd, and so have held the same data. */
export const REPLICA_GROUP_ANNOTATION = `${DOMAIN}/replica-group`;

const groupOf = ({ metadata }: PersistentVolume): string | undefined =>
  metadata.annotations?.[REPLICA_GROUP_ANNOTATION];

/**
 * A former member's volume is redundant only if a volume that replicated it is still in use. Any other may hold the last
 * copy of some writes, as when a deleted claim was replaced from a backup.
 */
export function planVolumes(
  used: readonly PersistentVolume[],
  former: readonly PersistentVolume[],
): { group: string | undefined; joining: PersistentVolume[]; redundant: PersistentVolume[] } {
  const group = used.map(groupOf).find(Boolean) ?? (used.length > 1 ? used[0]?.metadata.name : undefined);
  return {
    group,
    joining: used.filter((volume) => groupOf(volume) !== group),
    redundant: former.filter((volume) => group && groupOf(volume) === group && volume.status?.phase === 'Released'),
  };
}

/** Call it only when etcd has just been seen whole. */
export async function releaseFormerVolumes(context: Context, desired: DesiredState): Promise<void> {
  const claims = cachedClaims(context, desired);
  const members = claims.slice(0, desired.spec.etcd?.members ?? 1);
  if (!members.every((claim) => claim?.status?.phase === 'Bound' && holdsData(claim) && isOurs(desired, claim))) return;
  const volumes = keptVolumes(context, desired).filter((volume) => dataOf(volume) === desired.reference.uid);
  const { group, joining, redundant } = planVolumes(
    volumes.filter(({ metadata }) => members.some((claim) => claim?.spec?.volumeName === metadata.name)),
    volumes.filter(({ metadata }) => !claims.some((claim) => claim?.spec?.volumeName === metadata.name)),
  );
  for (const volume of joining)
    await patchVolume(context, volume, { metadata: { annotations: { [REPLICA_GROUP_ANNOTATION]: group } } });
  for (const volume of redundant) await releaseVolume(context, volume);
}
