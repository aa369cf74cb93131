import type { Cluster } from '../../api/cluster-api.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import type { NestedRestore } from '../../api/nested-restore.js';
import { keyOf } from '../../kube/objects.js';
import { type Claim, CLAIMS } from '../../kube/resources.js';
import { isToBeReclaimed } from '../../protocol/volumes.js';
import type { Context } from '../context.js';
import { type ClusterKey, clusterKey } from '../control-plane/desired-state.js';
import { findTenant, withTenant } from '../tenant.js';

const LONGEST_LIST = 100;

const isBound = ({ spec }: Claim): boolean => !!spec?.volumeName;

/** The host claims that hold a tenant's volumes. */
export async function workloadClaims({ host }: Context, { namespace, cluster }: ClusterKey): Promise<Claim[]> {
  const selector = { [TENANT_LABEL]: tenantId(namespace, cluster) };
  return (await host.list(CLAIMS, { labelSelector: selector })).filter((one) => isBound(one) && !isToBeReclaimed(one));
}

/** Where a restored tenant and the host disagree about volumes. */
export async function compareVolumes(context: Context, cluster: Cluster): Promise<NestedRestore['status']> {
  const api = await findTenant(context, cluster);
  const inTenant = (await withTenant(context, api, (tenant) => tenant.list(CLAIMS))).filter(isBound);
  const onHost = await workloadClaims(context, clusterKey(cluster));
  const only = (these: readonly Claim[], those: readonly Claim[]): string[] => {
    const volumes = new Set(those.map(({ spec }) => spec?.volumeName));
    return these
      .flatMap(({ metadata, spec }) => (volumes.has(spec?.volumeName) ? [] : keyOf(metadata)))
      .slice(0, LONGEST_LIST);
  };
  return { missingVolumes: only(inTenant, onHost), keptVolumes: only(onHost, inTenant) };
}
