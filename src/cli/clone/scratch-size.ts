import { TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { DEFAULT_ETCD_QUOTA, type NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { isAwake } from '../../api/sleep.js';
import { ifAllowed, messageOf } from '../../kube/errors.js';
import { claimBytes, parseQuantity } from '../../kube/quantity.js';
import { CLAIMS, PERSISTENT_VOLUMES } from '../../kube/resources.js';
import type { Host } from '../host/host.js';
import { openForwarded, readLogin } from '../tenant/access.js';
import type { Source } from './source.js';

const GIBIBYTE = 2 ** 30;
// For the repository's index, and the file system's own use.
const HEADROOM = 1.2;

/** Enough for a full etcd and full volumes that do not compress. */
export function scratchSize({ etcd }: Pick<NestedControlPlaneSpec, 'etcd'>, volumeBytes: readonly number[]): string {
  const bytes = volumeBytes.reduce((sum, one) => sum + one, parseQuantity(etcd?.quota ?? DEFAULT_ETCD_QUOTA));
  return `${Math.ceil((bytes * HEADROOM) / GIBIBYTE)}Gi`;
}

async function sizesInTenant(host: Host, { cluster, controlPlane }: Source): Promise<number[]> {
  if (!isAwake(controlPlane)) throw new Error('asking the tenant would wake it');
  const name = { namespace: host.namespace, name: cluster.metadata.name };
  const login = await readLogin(host, name, 'kubeconfig');
  if (!login) throw new Error('the tenant has no kubeconfig');
  const { client, close } = await openForwarded(host, name, login);
  return client.collect(PERSISTENT_VOLUMES, ({ spec }) => parseQuantity(spec?.capacity?.storage ?? 0)).finally(close);
}

/** The sizes of the source's volumes. A Cluster's owner need not see into its workload namespace, but may ask the tenant. */
export async function volumeSizes(host: Host, source: Source): Promise<number[]> {
  const namespace = source.infrastructure.status?.workloadNamespace;
  if (!namespace) return [];
  const labelSelector = { [TENANT_LABEL]: tenantId(host.namespace, source.cluster.metadata.name) };
  const claims = await ifAllowed(host.client.list(CLAIMS, { namespace, labelSelector }));
  if (claims) return claims.map((one) => Math.max(claimBytes(one), parseQuantity(one.status?.capacity?.storage ?? 0)));
  return sizesInTenant(host, source).catch((error: unknown) => {
    throw new Error(
      `cannot tell how large the volumes are: you may not list the claims in namespace ${namespace}, and ${messageOf(error)}. Pass --scratch-size`,
    );
  });
}
