import { type Cluster, serviceDomainOf } from '../../api/cluster-api.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { apiServerUrl, gatewayHost, tenantId } from '../../api/names.js';
import type { NestedCluster, NodeMode } from '../../api/nested-cluster.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { hasStoppedWorkloads, isAwake, reportsUse, sleepsAgain } from '../../api/sleep.js';
import { hasInternet } from '../../isolation/allow-rules.js';
import { defaultDnsImage } from '../control-plane/components/images.js';
import type { HostAccess } from './host-access.js';

export interface TenantFacts {
  readonly cluster: Cluster;
  readonly infrastructure: NestedCluster;
  readonly controlPlane: NestedControlPlane;
  readonly machines: TenantSettings['machines'];
  readonly nodeMode: NodeMode;
  readonly workloadNamespace: string;
  readonly workloadNamespaceUid: string;
  readonly dnsUser?: number;
  readonly hostAccess: HostAccess;
  readonly apiAddress: string;
  readonly providerNamespace: string;
  readonly nodeSearchDomains?: string[];
  readonly providerImage: string | undefined;
}

export function sleepSettings(
  controlPlane: NestedControlPlane,
): Pick<TenantSettings, 'sleepsWhenIdle' | 'asleep' | 'workloadsStoppedAt'> {
  const { spec, status } = controlPlane;
  const stopWorkloads =
    status?.sleep?.state === 'Asleep' && !!spec.sleep?.stopWorkloads && hasStoppedWorkloads(status.sleep);
  return {
    sleepsWhenIdle: reportsUse(spec) || sleepsAgain(status?.sleep) || undefined,
    asleep: isAwake(controlPlane) ? undefined : { stopWorkloads },
    workloadsStoppedAt:
      [status?.workloadsStoppedAt ?? '', status?.sleep?.workloadsStoppedAt ?? ''].sort()[1] || undefined,
  };
}

export function tenantSettings(facts: TenantFacts): TenantSettings {
  const { namespace = '', name } = facts.cluster.metadata;
  const { spec } = facts.infrastructure;
  // A query that nobody answers would end a resolver's search before it has tried a cluster name as it is written.
  const searched = hasInternet(facts.hostAccess) ? facts.nodeSearchDomains : undefined;
  return {
    format: 1,
    cluster: `${namespace}/${name}`,
    server: apiServerUrl(name, namespace),
    apiAddress: facts.apiAddress,
    gatewayHost: gatewayHost(tenantId(namespace, name), facts.providerNamespace),
    workloadNamespace: facts.workloadNamespace,
    dnsDomain: serviceDomainOf(facts.cluster),
    dnsImage: spec?.dns?.image ?? defaultDnsImage(facts.controlPlane.spec),
    nodeSearchDomains: searched?.length ? searched : undefined,
    providerImage: facts.providerImage,
    dnsUser: facts.dnsUser,
    nodeMode: facts.nodeMode,
    nodeSelector: spec?.nodes?.selector,
    machines: facts.machines,
    mirrorClasses: spec?.storage?.mirrorClasses ?? true,
    storageClasses: spec?.storage?.classes,
    workloadNamespaceUid: facts.workloadNamespaceUid,
    lastRestore: facts.controlPlane.status?.lastRestore,
    ...sleepSettings(facts.controlPlane),
    ...facts.hostAccess,
  };
}
