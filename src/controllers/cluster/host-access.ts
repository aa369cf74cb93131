import { ConditionType, Fault, type NotReady, type Reason } from '../../api/conditions.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { beyondAllowance, type Grant } from '../rights/grant.js';
import { findHostKinds, servesMetrics } from './host-kinds.js';
import { ensureImports } from './imports.js';
import { ensureQuota } from './quota.js';
import type { ClusterScope } from './reconciler.js';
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

const ifAny = (reason: Reason, problems: readonly string[]): NotReady | undefined =>
  problems.length > 0 ? { reason, message: problems.join('; ') } : undefined;

/** Prepares what the grant gives the tenant, and sets the conditions that say what it does not get. */
export async function ensureHostAccess(scope: ClusterScope, policiesIgnored: boolean): Promise<HostAccess> {
  const { context, id, object, workloadNamespace, grant, conditions } = scope;
  const [imported, kinds, metrics, badQuota] = await Promise.all([
    ensureImports(scope),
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
