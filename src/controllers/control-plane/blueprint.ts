import type { Cluster } from '../../api/cluster-api.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import {
  NESTED_CONTROL_PLANES,
  type NestedControlPlane,
  type NestedControlPlaneSpec,
} from '../../api/nested-control-plane.js';
import { normalizeVersion } from '../../api/version.js';
import { controllerReference } from '../../kube/objects.js';
import type { Owner } from '../owned.js';

/** All that the parts of a control plane are built from. */
export interface Blueprint extends Owner {
  readonly spec: NestedControlPlaneSpec;
  /** Whether the tenant has ever answered, and so has data and credentials to lose. */
  readonly initialized: boolean;
  readonly hostDomain: string;
  readonly tenantDomain: string;
  /** The endpoints set on the NestedCluster and on the Cluster, in that order. */
  readonly endpoints: readonly { readonly host: string; readonly port?: number }[];
}

export function blueprintOf(
  controlPlane: NestedControlPlane,
  cluster: Cluster,
  infrastructure: NestedCluster | undefined,
  hostDomain: string,
): Blueprint {
  const endpoints = [infrastructure?.spec?.controlPlaneEndpoint, cluster.spec?.controlPlaneEndpoint];
  return {
    namespace: controlPlane.metadata.namespace ?? '',
    cluster: cluster.metadata.name,
    reference: controllerReference(NESTED_CONTROL_PLANES, controlPlane),
    spec: { ...controlPlane.spec, version: normalizeVersion(controlPlane.spec.version) },
    initialized: controlPlane.status?.initialization?.controlPlaneInitialized ?? false,
    hostDomain,
    tenantDomain: cluster.spec?.clusterNetwork?.serviceDomain ?? 'cluster.local',
    endpoints: endpoints.flatMap((endpoint) => (endpoint?.host ? { host: endpoint.host, port: endpoint.port } : [])),
  };
}
