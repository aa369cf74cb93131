import { ConditionType, Fault, type NotReady, type Reason } from '../../api/conditions.js';
import { CUSTOM_RIGHTS_LABEL, TENANT_LABEL } from '../../api/labels.js';
import { HTTP_ROUTES_DEFINITION, METRICS_GROUP } from '../../api/names.js';
import { hasCode, ifFound, messageOf } from '../../kube/errors.js';
import { CUSTOM_DEFINITIONS } from '../../kube/resources.js';
import { servesSnapshots, SNAPSHOTS, SNAPSHOTS_DEFINITION } from '../../kube/snapshots.js';
import type { CustomKind, TenantSettings } from '../../protocol/handover.js';
import type { Context } from '../context.js';
import { beyondAllowance, type Grant } from '../rights/grant.js';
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
    | 'nodeAddresses'
    | 'routeKind'
    | 'customKinds'
    | 'importedServices'
    | 'importedCopies'
    | 'metrics'
    | 'snapshots'
  >;

const ifAny = (reason: Reason, problems: readonly string[]): NotReady | undefined =>
  problems.length > 0 ? { reason, message: problems.join('; ') } : undefined;

/** Prepares what the grant gives the tenant, and sets the conditions that say what it does not get. */
export async function ensureHostAccess(scope: ClusterScope, policiesIgnored: boolean): Promise<HostAccess> {
  const { context, id, object, workloadNamespace, grant, conditions } = scope;
  const [imported, kinds, metrics, snapshots, badQuota] = await Promise.all([
    ensureImports(scope),
    findHostKinds(context, workloadNamespace, grant),
    object.spec?.metrics?.enabled !== false && servesMetrics(context),
    offersSnapshots(scope),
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
    ...context.hostRanges.forTenant(grant.settings),
    routeKind: kinds.routeKind,
    customKinds: kinds.customKinds,
    importedServices: imported.services,
    importedCopies: imported.copies,
    metrics,
    snapshots: snapshots || undefined,
  };
}

// Which of the APIs that a tenant wants to use the host really serves.

interface HostKinds {
  readonly routeKind: CustomKind | undefined;
  readonly customKinds: CustomKind[];
  readonly problems: readonly string[];
}

/** The kind, or why it cannot be synced. */
export async function findKind({ host }: Context, definition: string): Promise<CustomKind | string> {
  const { spec } = (await host.get(CUSTOM_DEFINITIONS, { name: definition })) ?? {};
  const served = spec?.versions.filter((version) => version.served) ?? [];
  const version = served.find(({ storage }) => storage) ?? served[0];
  if (!spec || !version) return `The host does not serve ${definition}: install its CRD there`;
  if (spec.scope !== 'Namespaced') return `${definition} is cluster-wide, and only namespaced kinds can be synced`;
  const { kind, plural } = spec.names;
  const hasStatusPath = !!version.subresources?.status;
  return { definition, apiVersion: `${spec.group}/${version.name}`, kind, plural, hasStatusPath, references: [] };
}

/** The manager and the syncer get their rights to such a kind from one role, so the manager's read tests both. */
async function usableKind(
  context: Context,
  namespace: string,
  { name, references }: Grant['customResources'][number],
): Promise<CustomKind | string> {
  if (name === HTTP_ROUTES_DEFINITION)
    return `${name} are synced by spec.ingress.allowedGateways: remove them from spec.customResources`;
  const kind = await findKind(context, name);
  if (typeof kind === 'string') return kind;
  try {
    await context.host.pages(kind, { namespace, pageSize: 1 }).next();
    return { ...kind, references };
  } catch (error) {
    // The syncer could not list it either, and would sync nothing else while it tried.
    if (!hasCode(error, 403)) return `The host does not serve ${name} now: ${messageOf(error)}`;
    return `The provider has no rights to ${name}: give them in a ClusterRole labelled ${CUSTOM_RIGHTS_LABEL}=true`;
  }
}

async function findHostKinds(context: Context, namespace: string, grant: Grant): Promise<HostKinds> {
  const route =
    grant.settings.ingress.allowedGateways.length > 0 ? await findKind(context, HTTP_ROUTES_DEFINITION) : undefined;
  const custom = await Promise.all(grant.customResources.map((one) => usableKind(context, namespace, one)));
  return {
    routeKind: typeof route === 'string' ? undefined : route,
    customKinds: custom.filter((one) => typeof one !== 'string'),
    problems: [route, ...custom].filter((one) => typeof one === 'string'),
  };
}

async function offersSnapshots({ context: { host }, id, workloadNamespace, grant }: ClusterScope): Promise<boolean> {
  // As a custom resource they are passed on as they are, and two loops must not share a kind.
  if (grant.customResources.some(({ name }) => name === SNAPSHOTS_DEFINITION)) return false;
  if (!(await servesSnapshots(host))) return false;
  if (grant.settings.allowedSnapshotClasses?.length !== 0) return true;
  // It can still restore and delete those that it has.
  return (
    (await host.list(SNAPSHOTS, { namespace: workloadNamespace, labelSelector: { [TENANT_LABEL]: id } })).length > 0
  );
}

/** The host's API server answers this itself, so a metrics server that is only down still counts. */
async function servesMetrics({ host }: Context): Promise<boolean> {
  return (await ifFound(host.text(`/apis/${METRICS_GROUP}`))) !== undefined;
}
