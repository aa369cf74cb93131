import { randomUUID } from 'node:crypto';
import type { VolumeCopy } from '../../../api/backup-volumes.js';
import type { Cluster } from '../../../api/cluster-api.js';
import { Progress } from '../../../api/conditions.js';
import { DOMAIN, ORIGIN_UID_ANNOTATION } from '../../../api/labels.js';
import type { Change } from '../../../etcd/client.js';
import { keyOf } from '../../../kube/objects.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, type PersistentVolume } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { clusterKey } from '../../control-plane/desired-state.js';
import { changeOf, withEtcd } from '../../control-plane/etcd/access.js';
import { findTenant, withTenant } from '../../tenant.js';
import { workloadClaims } from '../volumes.js';

// A tenant's PersistentVolume has the name of the host's, so a new volume changes that and its claim's spec.volumeName.
// No API server allows this, so it is done in etcd, where the tenant cannot refuse it either.

export interface Rebinding {
  readonly from: string | undefined;
  readonly to: string;
  readonly claim?: Claim;
}

/** It also finds the claims of a backup of objects that is older than a restore of their volumes. */
export function rebindings(
  inTenant: readonly Claim[],
  onHost: readonly Claim[],
  restored: readonly VolumeCopy[],
): Rebinding[] {
  const byUid = new Map(
    onHost.map(({ metadata, spec }) => [metadata.annotations?.[ORIGIN_UID_ANNOTATION], spec?.volumeName]),
  );
  const ofClaims = inTenant.flatMap((claim): Rebinding[] => {
    const [from, to] = [claim.spec?.volumeName, byUid.get(claim.metadata.uid)];
    const isRestored = restored.some(({ newVolume }) => newVolume === to);
    return to && to !== from && (isRestored || claim.status?.phase === 'Bound' || claim.status?.phase === 'Lost')
      ? [{ from, to, claim }]
      : [];
  });
  const isUnclaimed = ({ volume, newVolume }: VolumeCopy): boolean =>
    onHost.some(({ spec }) => spec?.volumeName === newVolume) &&
    !onHost.some(({ spec }) => spec?.volumeName === volume) &&
    !ofClaims.some(({ from, to }) => from === volume || to === newVolume);
  return [...ofClaims, ...restored.filter(isUnclaimed).map(({ volume: from, newVolume: to = '' }) => ({ from, to }))];
}

/** All that the tenant had set on the old one stays. */
export function renamedVolume(
  old: PersistentVolume,
  { metadata: { name }, spec: onHost }: PersistentVolume,
): PersistentVolume {
  const csi = { driver: onHost?.csi?.driver ?? DOMAIN, volumeHandle: name, fsType: onHost?.csi?.fsType };
  return {
    ...old,
    metadata: { ...old.metadata, name, uid: randomUUID(), resourceVersion: undefined },
    spec: { ...old.spec, capacity: onHost?.capacity, nodeAffinity: onHost?.nodeAffinity, csi },
  };
}

async function changesFor(
  { host }: Context,
  { from, to, claim }: Rebinding,
  shown: readonly PersistentVolume[],
): Promise<Change[]> {
  const [old, present] = [from, to].map((name) => shown.find(({ metadata }) => metadata.name === name));
  const onHost = old && !present ? await host.get(PERSISTENT_VOLUMES, { name: to }) : undefined;
  const renamed = old && onHost && renamedVolume(old, onHost);
  return [
    ...(old ? [changeOf('PersistentVolume', old)] : []),
    ...(renamed ? [changeOf('PersistentVolume', renamed, renamed)] : []),
    ...(claim
      ? [changeOf('PersistentVolumeClaim', claim, { ...claim, spec: { ...claim.spec, volumeName: to } } as Claim)]
      : []),
  ];
}

/** Makes the tenant's claims name the volumes that their host claims have. */
export async function bindClaims(context: Context, cluster: Cluster, restored: readonly VolumeCopy[]): Promise<void> {
  const onHost = await workloadClaims(context, clusterKey(cluster));
  if (onHost.length === 0) return;
  const [claims, shown] = await withTenant(context, await findTenant(context, cluster), (tenant) =>
    Promise.all([tenant.list(CLAIMS), tenant.list(PERSISTENT_VOLUMES)]),
  );
  for (const rebinding of rebindings(claims, onHost, restored)) {
    const changes = await changesFor(context, rebinding, shown);
    if (changes.length === 0 || (await withEtcd(context, clusterKey(cluster), (etcd) => etcd.transact(changes))))
      continue;
    const subject = rebinding.claim ? `Claim ${keyOf(rebinding.claim.metadata)}` : `Volume ${rebinding.from}`;
    throw new NotReadyError(Progress.Restoring, `${subject} changed while it was being bound`);
  }
}
