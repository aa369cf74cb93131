import { ConditionType } from '../../api/conditions.js';
import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { ASLEEP } from '../../api/sleep.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { ifAllowed } from '../../kube/errors.js';
import { PERSISTENT_VOLUMES, type PersistentVolume } from '../../kube/resources.js';
import { servesSnapshots, SNAPSHOT_CONTENTS } from '../../kube/snapshots.js';
import { asVolume, originalPolicy, recordedPolicy, volumeState } from '../../protocol/volumes.js';
import { printable } from '../output.js';
import type { TenantName } from '../tenant/find.js';

async function snapshotContents(client: Client, labelSelector: Record<string, string>): Promise<PersistentVolume[]> {
  // Asked first, because a user who may not list a kind is told so even if the host lacks it.
  if (!(await servesSnapshots(client))) return [];
  const contents = await client.list(SNAPSHOT_CONTENTS, { labelSelector });
  return contents.map((content) => asVolume({ ...content, kind: SNAPSHOT_CONTENTS.kind }));
}

/** What a tenant's workloads have stored. Each is undefined for a user who may not list that kind. */
export interface Stored {
  readonly volumes?: readonly PersistentVolume[];
  readonly snapshots?: readonly PersistentVolume[];
}

export async function findStored(client: Client, tenant: TenantName): Promise<Stored> {
  const labelSelector = { [TENANT_LABEL]: tenantId(tenant.namespace, tenant.name) };
  const inUse = async (listing: Promise<PersistentVolume[]>): Promise<PersistentVolume[] | undefined> =>
    (await ifAllowed(listing))?.filter((volume) => volumeState(volume) === 'InUse');
  return {
    volumes: await inUse(client.list(PERSISTENT_VOLUMES, { labelSelector })),
    snapshots: await inUse(snapshotContents(client, labelSelector)),
  };
}

function volumeLine({ kind, metadata, spec }: PersistentVolume): string {
  const origin = metadata.annotations?.[ORIGIN_ANNOTATION];
  if (kind === SNAPSHOT_CONTENTS.kind) return printable(`volume snapshot ${origin ?? metadata.name}`);
  return printable(`volume ${metadata.name}, ${spec?.capacity?.storage}${origin ? `, of claim ${origin}` : ''}`);
}

/** Whether the policies on the host are those that a deletion goes by. It asks a tenant that is awake for its own. */
export function arePoliciesCurrent(infrastructure: NestedCluster | undefined): boolean {
  const ready = findCondition(infrastructure, ConditionType.Ready);
  return ready?.status === 'True' || ready?.reason === ASLEEP.reason;
}

/** What deleting the Cluster destroys and what it leaves, as lines for its user. */
export function describeLosses(
  spec: Pick<NestedControlPlaneSpec, 'etcd'> | undefined,
  { volumes, snapshots }: Stored,
  isCurrent: boolean,
): string {
  const { type, deletionPolicy } = spec?.etcd?.storage ?? {};
  const retainsAll = deletionPolicy === 'Retain';
  const destroyed = ['its control plane and its pods'];
  const kept: string[] = [];
  if (retainsAll && type !== 'Ephemeral') kept.push("etcd, with all the tenant's objects and their encryption keys");
  else destroyed.push("etcd, with all the tenant's objects");
  for (const volume of [...(volumes ?? []), ...(snapshots ?? [])]) {
    const policy = isCurrent ? recordedPolicy(volume) : undefined;
    if (retainsAll || policy === 'Retain' || originalPolicy(volume) === 'Retain') kept.push(volumeLine(volume));
    else destroyed.push(`${volumeLine(volume)}${policy ? '' : ', unless it is Retain in the tenant'}`);
  }
  if (!volumes && retainsAll) kept.push('every volume of its workloads');
  if (!volumes && !retainsAll) destroyed.push('every volume of its workloads whose reclaim policy is not Retain');
  if (!snapshots && retainsAll) kept.push('its volume snapshots');
  if (!snapshots && !retainsAll) destroyed.push('its volume snapshots whose deletion policy is not Retain');
  kept.push('the files of its backups');
  const list = (lines: readonly string[]): string => lines.map((line) => `  ${line}\n`).join('');
  return `This destroys:\n${list(destroyed)}This keeps:\n${list(kept)}`;
}
