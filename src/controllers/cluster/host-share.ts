import { ConditionType, Fault, type Obstacle, Progress, type Reason } from '../../api/conditions.js';
import type { TenantSettings } from '../../api/handover.js';
import { tenantId } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../../api/nested-cluster.js';
import { type Finding, findCondition } from '../../kube/conditions.js';
import { controllerReference, keyOf, type ObjectName } from '../../kube/objects.js';
import type { Context } from '../context.js';
import { finding } from '../obstacle.js';
import { ensureFence } from './fence.js';
import type { Grant } from './grant.js';
import { limitReport } from './handover.js';
import { findHostKinds, servesMetrics } from './host-kinds.js';
import { ensureImports } from './imports.js';
import { ensureQuota } from './quota.js';

const { SettingsAllowed, NetworkIsolated, ImportsReady, CustomResourcesReady, WithinLimits } = ConditionType;

/** All that a tenant has of the host, as the syncer is told it and as its conditions show it. */
export interface HostShare {
  readonly settings: Grant['settings'] &
    Pick<
      TenantSettings,
      'policiesIgnored' | 'routeKind' | 'customKinds' | 'importedServices' | 'importedCopies' | 'metrics'
    >;
  readonly findings: readonly Finding[];
}

export interface ShareInputs {
  readonly object: NestedCluster;
  readonly cluster: ObjectName;
  readonly workloadNamespace: string;
  readonly grant: Grant;
  readonly isEnforced: (cluster: ObjectName) => Promise<boolean | undefined>;
}

const obstacleFrom = (reason: Reason, problems: readonly string[], lead = ''): Obstacle | undefined =>
  problems.length > 0 ? { reason, message: lead + problems.join('; ') } : undefined;

/** Nothing while it is not known, so that the last answer stands. */
async function isolationFindings({ cluster, grant, isEnforced }: ShareInputs): Promise<Finding[]> {
  if (!grant.settings.network.isolated) {
    return [finding(NetworkIsolated, { reason: Progress.NotRequested, message: 'spec.network.isolated is false' })];
  }
  const enforced = await isEnforced(cluster);
  const message =
    "A connection that a NetworkPolicy forbids went through. The host's network plugin does not enforce them, or another policy in this namespace allows all";
  return enforced === undefined
    ? []
    : [finding(NetworkIsolated, enforced ? undefined : { reason: Fault.NotEnforced, message })];
}

export async function ensureHostShare(context: Context, inputs: ShareInputs): Promise<HostShare> {
  const { object, cluster, workloadNamespace, grant } = inputs;
  const { namespace = '', name } = cluster;
  const id = tenantId(namespace, name);
  const owner = { namespace, cluster: name, reference: controllerReference(NESTED_CLUSTERS, object) };
  const [imported, kinds, metrics, isolation] = await Promise.all([
    ensureImports(context, grant.imports, workloadNamespace, id),
    findHostKinds(context, workloadNamespace, grant),
    object.spec?.metrics?.enabled !== false && servesMetrics(context),
    isolationFindings(inputs),
    ensureQuota(context, workloadNamespace, grant.quota, object.spec?.quota),
    ensureFence(context, owner, { cluster: keyOf(cluster), workloadNamespace, network: grant.settings.network }),
  ]);
  const policiesIgnored = (isolation[0] ?? findCondition(object, NetworkIsolated))?.reason === Fault.NotEnforced;
  const { routeKind, customKinds } = kinds;
  const lead = `Left out until a NestedAllowance for namespace ${namespace} allows it: `;
  return {
    settings: {
      ...grant.settings,
      policiesIgnored,
      routeKind,
      customKinds,
      importedServices: imported.services,
      importedCopies: imported.copies,
      metrics,
    },
    findings: [
      finding(SettingsAllowed, obstacleFrom(Fault.BeyondAllowance, grant.refused, lead)),
      finding(ImportsReady, obstacleFrom(Fault.ImportUnavailable, imported.problems)),
      finding(CustomResourcesReady, obstacleFrom(Fault.KindUnavailable, kinds.problems)),
      finding(WithinLimits, limitReport(context, id)),
      ...isolation,
    ],
  };
}
