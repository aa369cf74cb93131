import { ConditionType } from '../../api/conditions.js';
import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { ASLEEP } from '../../api/sleep.js';
import { originalPolicy, recordedPolicy, volumeState } from '../../protocol/volumes.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { ifAllowed } from '../../kube/errors.js';
import { PERSISTENT_VOLUMES, type PersistentVolume } from '../../kube/resources.js';
import { printable } from '../output.js';
import type { TenantName } from '../tenant/find.js';

/** The volumes of a tenant's workloads. Undefined for a user who may not list them. */
export async function findVolumes(client: Client, tenant: TenantName): Promise<PersistentVolume[] | undefined> {
  const ours = { [TENANT_LABEL]: tenantId(tenant.namespace, tenant.name) };
  const volumes = await ifAllowed(client.list(PERSISTENT_VOLUMES, { labelSelector: ours }));
  return volumes?.filter((volume) => volumeState(volume) === 'InUse');
}

function volumeLine({ metadata, spec }: PersistentVolume): string {
  const claim = metadata.annotations?.[ORIGIN_ANNOTATION];
  return printable(`volume ${metadata.name}, ${spec?.capacity?.storage}${claim ? `, of claim ${claim}` : ''}`);
}

/** Whether the policies on the host are those that a deletion goes by. It asks a tenant that is awake for its own. */
export function arePoliciesCurrent(infrastructure: NestedCluster | undefined): boolean {
  const ready = findCondition(infrastructure, ConditionType.Ready);
  return ready?.status === 'True' || ready?.reason === ASLEEP.reason;
}

/** What deleting the Cluster destroys and what it leaves, as lines for its user. */
export function describeLosses(
  spec: Pick<NestedControlPlaneSpec, 'etcd'> | undefined,
  volumes: readonly PersistentVolume[] | undefined,
  isCurrent: boolean,
): string {
  const { type, deletionPolicy } = spec?.etcd?.storage ?? {};
  const retainsAll = deletionPolicy === 'Retain';
  const destroyed = ['its control plane and its pods'];
  const kept: string[] = [];
  if (retainsAll && type !== 'Ephemeral') kept.push("etcd, with all the tenant's objects and their encryption keys");
  else destroyed.push("etcd, with all the tenant's objects");
  for (const volume of volumes ?? []) {
    const policy = isCurrent ? recordedPolicy(volume) : undefined;
    if (retainsAll || policy === 'Retain' || originalPolicy(volume) === 'Retain') kept.push(volumeLine(volume));
    else destroyed.push(`${volumeLine(volume)}${policy ? '' : ', unless it is Retain in the tenant'}`);
  }
  if (!volumes && retainsAll) kept.push('every volume of its workloads');
  if (!volumes && !retainsAll) destroyed.push('every volume of its workloads whose reclaim policy is not Retain');
  kept.push('the files of its backups');
  const list = (lines: readonly string[]): string => lines.map((line) => `  ${line}\n`).join('');
  return `This destroys:\n${list(destroyed)}This keeps:\n${list(kept)}`;
}
