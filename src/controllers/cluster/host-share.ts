import { ConditionType, Fault, type Obstacle, type Reason } from '../../api/conditions.js';
import type { TenantSettings } from '../../api/handover.js';
import { tenantId } from '../../api/names.js';
import { type NestedCluster } from '../../api/nested-cluster.js';
import { type Finding } from '../../kube/conditions.js';
import { type ObjectName } from '../../kube/objects.js';
import type { Context } from '../context.js';
import { finding } from '../obstacle.js';
import type { Grant } from './grant.js';
import { limitReport } from './handover.js';
import { findHostKinds, servesMetrics } from './host-kinds.js';
import { ensureImports } from './imports.js';
import { ensureQuota } from './quota.js';

const { SettingsAllowed, ImportsReady, CustomResourcesReady, WithinLimits } = ConditionType;

/** All that a tenant has of the host, as the syncer is told it and as its conditions show it. */
export interface HostShare {
  readonly settings: Grant['settings'] &
    Pick<
      TenantSettings,
      'policiesIgnored' | 'routeKind' | 'customKinds' | 'importedServices' | 'importedCopies' | 'metrics'
    >;
  readonly findings: readonly Finding[];
}

interface ShareInputs {
  readonly object: NestedCluster;
  readonly cluster: ObjectName;
  readonly workloadNamespace: string;
  readonly grant: Grant;
  readonly policiesIgnored: boolean;
}

const obstacleFrom = (reason: Reason, problems: readonly string[], lead = ''): Obstacle | undefined =>
  problems.length > 0 ? { reason, message: lead + problems.join('; ') } : undefined;

export async function ensureHostShare(context: Context, inputs: ShareInputs): Promise<HostShare> {
  const { object, cluster, workloadNamespace, grant } = inputs;
  const { namespace = '', name } = cluster;
  const id = tenantId(namespace, name);
  const [imported, kinds, metrics, badQuota] = await Promise.all([
    ensureImports(context, grant.imports, workloadNamespace, id),
    findHostKinds(context, workloadNamespace, grant),
    object.spec?.metrics?.enabled !== false && servesMetrics(context),
    ensureQuota(context, workloadNamespace, grant, object.spec?.quota),
  ]);
  const { routeKind, customKinds } = kinds;
  const lead = `Left out until a NestedAllowance for namespace ${namespace} allows it: `;
  return {
    settings: {
      ...grant.settings,
      policiesIgnored: inputs.policiesIgnored,
      routeKind,
      customKinds,
      importedServices: imported.services,
      importedCopies: imported.copies,
      metrics,
    },
    findings: [
      finding(
        SettingsAllowed,
        obstacleFrom(Fault.BeyondAllowance, grant.refused, lead) ??
          obstacleFrom(Fault.InvalidSetting, badQuota ? [badQuota] : []),
      ),
      finding(ImportsReady, obstacleFrom(Fault.ImportUnavailable, imported.problems)),
      finding(CustomResourcesReady, obstacleFrom(Fault.KindUnavailable, kinds.problems)),
      finding(WithinLimits, limitReport(context, id)),
    ],
  };
}
