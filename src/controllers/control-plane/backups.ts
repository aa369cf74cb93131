import { type Cluster, TOPOLOGY_OWNED_LABEL } from '../../api/cluster-api.js';
import { ConditionType, isFault, type NotReady, Progress } from '../../api/conditions.js';
import { scheduleName } from '../../api/names.js';
import { NESTED_BACKUP_SCHEDULES } from '../../api/nested-backup.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { findCondition } from '../../kube/conditions.js';
import { sameJson } from '../../kube/digest.js';
import { ensureOwned, removeOwned } from '../owned.js';
import type { BaseScope } from './scope.js';

const { BackupsReady, Ready } = ConditionType;
const VARIABLE = 'backups';

const NOT_REQUESTED: NotReady = { reason: Progress.NotRequested, message: 'spec.backups is not set' };
const NOT_FROM_VARIABLE: NotReady = {
  reason: Progress.WaitingForCluster,
  message: `spec.backups is not applied while it differs from the Cluster's variable ${VARIABLE}. With a ClusterClass, set it only through that variable`,
};

/**
 * Anyone who writes a ClusterClass can have Cluster API set `spec.backups` with its rights. Only the Cluster's variable
 * has been checked against the rights of the person who set it, in config/admission/backup-rights.yaml.
 */
function isAuthorized({ metadata, spec }: NestedControlPlane, cluster: Cluster): boolean {
  if (metadata.labels?.[TOPOLOGY_OWNED_LABEL] === undefined) return true;
  return valuesIn(cluster).some((value) => sameJson(value, spec.backups));
}

function valuesIn(cluster: Cluster): unknown[] {
  const { variables = [], controlPlane } = cluster.spec?.topology ?? {};
  const all = [...variables, ...(controlPlane?.variables?.overrides ?? [])];
  return all.filter(({ name }) => name === VARIABLE).map(({ value }) => value);
}

/** Returns why the tenant is not being backed up as `spec.backups` says, if it is not. */
async function keepSchedule({ context, object, cluster, desired }: BaseScope): Promise<NotReady | undefined> {
  const { schedules } = context.caches;
  const { backups } = object.spec;
  const metadata = { namespace: desired.namespace, name: scheduleName(desired.cluster) };
  if (!backups) {
    // A class that has lost its patch must not end the backups in silence.
    if (schedules.get(metadata) && valuesIn(cluster).length > 0) return NOT_FROM_VARIABLE;
    // Its backups have no owner, so they stay.
    await removeOwned(context, desired, NESTED_BACKUP_SCHEDULES, schedules.get(metadata));
    return NOT_REQUESTED;
  }
  if (!isAuthorized(object, cluster)) return NOT_FROM_VARIABLE;
  const spec = { ...backups, clusterName: desired.cluster };
  const ready = findCondition(await ensureOwned(context, desired, schedules, { metadata, spec }), Ready);
  if (ready?.status === 'True') return undefined;
  const { reason = '', message = 'it is starting' } = ready ?? {};
  return {
    reason: isFault(reason) ? reason : Progress.Starting,
    message: `NestedBackupSchedule ${metadata.name}: ${message}`,
  };
}

/** Keeps the NestedBackupSchedule of `spec.backups`. A control plane that has never had the field gets no condition. */
export async function reconcileBackups(scope: BaseScope): Promise<void> {
  const { object, conditions } = scope;
  const why = await conditions.phase(BackupsReady, () => keepSchedule(scope));
  if (object.spec.backups || findCondition(object, BackupsReady)) conditions.set(BackupsReady, why);
}
