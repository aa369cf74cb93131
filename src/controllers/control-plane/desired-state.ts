import { type Cluster, serviceDomainOf } from '../../api/cluster-api.js';
import { gatewayHost, tenantId } from '../../api/names.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import {
  NESTED_CONTROL_PLANES,
  type NestedControlPlane,
  type NestedControlPlaneSpec,
} from '../../api/nested-control-plane.js';
import { isAwake } from '../../api/sleep.js';
import { normalizeVersion } from '../../api/version.js';
import { type Owner, ownerFor } from '../owned.js';
import type { Settings } from '../settings.js';

/** Enough to find the parts of a control plane. */
export type ClusterKey = Pick<Owner, 'namespace' | 'cluster'>;

export function clusterKey({ metadata }: Cluster): ClusterKey {
  return { namespace: metadata.namespace ?? '', cluster: metadata.name };
}

/** All that the parts of a control plane are built from. */
export interface DesiredState extends Owner {
  readonly spec: NestedControlPlaneSpec;
  /** Whether the tenant has ever answered, and so has data and credentials to lose. */
  readonly initialized: boolean;
  /** No API server is in use yet: it is new, or is waking. */
  readonly isStarting: boolean;
  readonly hostDomain: string;
  readonly tenantDomain: string;
  readonly gatewayHost: string;
  /** Undefined until the NestedCluster has picked one, and during a pause. */
  readonly nodeMode: NonNullable<NestedCluster['status']>['nodeMode'];
  /** The endpoints set on the NestedCluster and on the Cluster, in that order. */
  readonly endpoints: readonly { readonly host: string; readonly port?: number }[];
}

export const isStarting = (controlPlane: NestedControlPlane): boolean =>
  !controlPlane.status?.initialization?.controlPlaneInitialized || !isAwake(controlPlane);

export function desiredStateOf(
  controlPlane: NestedControlPlane,
  cluster: Cluster,
  infrastructure: NestedCluster | undefined,
  { hostDnsDomain, providerNamespace }: Pick<Settings, 'hostDnsDomain' | 'providerNamespace'>,
): DesiredState {
  const endpoints = [infrastructure?.spec?.controlPlaneEndpoint, cluster.spec?.controlPlaneEndpoint];
  return {
    ...ownerFor(NESTED_CONTROL_PLANES, controlPlane, cluster.metadata.name),
    spec: { ...controlPlane.spec, version: normalizeVersion(controlPlane.spec.version) },
    initialized: controlPlane.status?.initialization?.controlPlaneInitialized ?? false,
    isStarting: isStarting(controlPlane),
    hostDomain: hostDnsDomain,
    gatewayHost: gatewayHost(tenantId(cluster.metadata.namespace ?? '', cluster.metadata.name), providerNamespace),
    nodeMode: infrastructure?.status?.nodeMode,
    tenantDomain: serviceDomainOf(cluster),
    endpoints: endpoints.flatMap((endpoint) => (endpoint?.host ? { host: endpoint.host, port: endpoint.port } : [])),
  };
}
