import { ConditionType, Fault, isFault, type NotReady } from '../../api/conditions.js';
import { SYNCER_NAME } from '../../api/names.js';
import { isAwake } from '../../api/sleep.js';
import { findCondition } from '../../kube/conditions.js';
import { reportName, type ReportTopic } from '../../protocol/handover.js';
import { type Context, handoverName } from '../context.js';
import type { ClusterScope } from './reconciler.js';

/** What the syncer says is wrong with a tenant, if anything. */
export function readSyncerReport(context: Context, id: string, topic: ReportTopic): NotReady | undefined {
  const { reason = '', message = '' } =
    context.caches.reports.get(handoverName(context, reportName(id, topic)))?.data ?? {};
  return isFault(reason) ? { reason, message } : undefined;
}

/** The limit that the syncer says the tenant is past, if any. */
export function readLimitReport(context: Context, id: string): NotReady | undefined {
  const { reason, message = '' } = context.caches.reports.get(handoverName(context, id))?.data ?? {};
  return reason === Fault.SyncStopped || reason === Fault.SyncThrottled ? { reason, message } : undefined;
}

/** Why the syncer is not serving a tenant at all, if it is not. */
export function whyNotSynced({ context, id, object, controlPlane }: ClusterScope): NotReady | undefined {
  const { syncer, settings } = context;
  const wasAlive = findCondition(object, ConditionType.Ready)?.reason !== Fault.SyncerUnavailable;
  if (!(syncer.isAlive ?? wasAlive)) {
    const effect = isAwake(controlPlane)
      ? "new pods wait and the tenant's status is out of date"
      : 'no request or pod can wake the tenant';
    return {
      reason: Fault.SyncerUnavailable,
      message: `No syncer is running, so ${effect}. Check Deployment ${SYNCER_NAME} in namespace ${settings.providerNamespace}`,
    };
  }
  // These reports are about the tenant's API, which the syncer does not read during a sleep.
  if (!isAwake(controlPlane)) return undefined;
  const limit = readLimitReport(context, id);
  return limit?.reason === Fault.SyncStopped ? limit : readSyncerReport(context, id, 'sync');
}
