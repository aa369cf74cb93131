import { ConditionType, Fault, type NotReady, type Reason } from '../../api/conditions.js';
import type { TenantSettings } from '../../protocol/handover.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import type { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { beyondAllowance, type Grant } from '../rights/grant.js';
import { findHostKinds, servesMetrics } from './host-kinds.js';
import { ensureImports } from './imports.js';
import { ensureQuota } from './quota.js';
import { readLimitReport, readSyncerReport } from './sync-status.js';

const { SettingsAllowed, ImportsReady, CustomResourcesReady, WithinLimits, PodsAllowed, VolumesReady } = ConditionType;

/** All that a tenant may use of the host, as the syncer gets it. */
export type HostAccess = Grant['settings'] &
  Pick<
    TenantSettings,
    | 'policiesIgnored'
    | 'hostRanges'
    | 'hostDnsAddresses'
    | 'routeKind'
    | 'customKinds'
    | 'importedServices'
    | 'importedCopies'
    | 'metrics'
  >;

interface HostAccessScope {
  readonly id: string;
  readonly object: NestedCluster;
  readonly workloadNamespace: string;
  readonly grant: Grant;
  readonly conditions: Conditions;
}

const ifAny = (reason: Reason, problems: readonly string[]): NotReady | undefined =>
  problems.length > 0 ? { reason, message: problems.join('; ') } : undefined;

/** Prepares what the grant gives the tenant, and sets the conditions that say what it does not get. */
export async function ensureHostAccess(
  context: Context,
  { id, object, workloadNamespace, grant, conditions }: HostAccessScope,
  policiesIgnored: boolean,
): Promise<HostAccess> {
  const [imported, kinds, metrics, badQuota] = await Promise.all([
    ensureImports(context, grant.imports, workloadNamespace, id),
    findHostKinds(context, workloadNamespace, grant),
    object.spec?.metrics?.enabled !== false && servesMetrics(context),
    ensureQuota(context, workloadNamespace, grant, object.spec?.quota),
  ]);
  conditions.set(SettingsAllowed, beyondAllowance(object.metadata.namespace ?? '', grant));
  if (badQuota) conditions.set(SettingsAllowed, { reason: Fault.InvalidSetting, message: badQuota });
  conditions.set(ImportsReady, ifAny(Fault.ImportUnavailable, imported.problems));
  conditions.set(CustomResourcesReady, ifAny(Fault.KindUnavailable, kinds.problems));
  conditions.set(WithinLimits, readLimitReport(context, id));
  conditions.set(PodsAllowed, readSyncerReport(context, id, 'pods'));
  conditions.set(VolumesReady, readSyncerReport(context, id, 'claims'));
  return {
    ...grant.settings,
    policiesIgnored,
    ...context.hostRanges.current,
    routeKind: kinds.routeKind,
    customKinds: kinds.customKinds,
    importedServices: imported.services,
    importedCopies: imported.copies,
    metrics,
  };
}
