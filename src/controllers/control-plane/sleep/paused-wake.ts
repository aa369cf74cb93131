import { ConditionType, type NotReady, Progress } from '../../../api/conditions.js';
import { apiServerName, tenantId } from '../../../api/names.js';
import { isAwake, type SleepStatus } from '../../../api/sleep.js';
import { findCondition } from '../../../kube/conditions.js';
import { retryAfter } from '../../../kube/controller.js';
import { isDeleting } from '../../../kube/objects.js';
import { amendHandover } from '../../cluster/handover.js';
import { sleepSettings } from '../../cluster/tenant-settings.js';
import { FAULT_RETRY_MILLISECONDS, RESYNC_MILLISECONDS } from '../../lifecycle.js';
import { recordOwnerEvent } from '../../owned.js';
import { findAuthority } from '../../tenant.js';
import { API_SERVER } from '../components/api-server.js';
import { type ComponentDefinition, workloadName } from '../components/definition.js';
import { ETCD } from '../components/etcd.js';
import { clearStaleLease } from '../components/stale-lease.js';
import { API_CLIENTS } from '../components/table.js';
import { cachedWorkload, observe, scaleWorkload } from '../components/workloads.js';
import { claimOrdinals } from '../etcd/claim.js';
import { probeApi } from '../health/probe.js';
import type { BaseScope, ControlPlaneOutcome } from '../scope.js';
import { ensureActivator, routeToActivator } from './activator.js';
import { readActivity } from './activity.js';
import { inputsOf, planSleep } from './plan.js';
import { advanceWake } from './waking.js';

const { Asleep, Available } = ConditionType;

/** Nothing that we watch changes when a tenant's pod becomes ready. */
const HOLDING_POLL_MILLISECONDS = 1000;

/**
 * A pause stops changes, and not the tenant. So one that sleeps still wakes, and nothing of its spec is applied.
 * Undefined if it is neither asleep nor waking.
 */
export async function wakeWhilePaused(scope: BaseScope): Promise<ControlPlaneOutcome | undefined> {
  const { context, desired, object, cluster } = scope;
  const current = object.status?.sleep;
  const service = context.caches.services.get({ namespace: desired.namespace, name: apiServerName(desired.cluster) });
  if (!current || !service || object.status?.stoppedFor || isDeleting(cluster)) return undefined;
  if (isAwake(object)) {
    const isStarting = !!current.heldUntil || findCondition(object, Available)?.reason === Progress.Waking;
    return isStarting ? wake(scope, current) : undefined;
  }

  const activator = await ensureActivator(scope, service, await findAuthority(context, cluster, 'proxy'));
  await routeToActivator(scope, service, activator);
  const unchanged = { ...object, status: { sleep: { ...current, inputs: inputsOf(object) } } };
  const { status, cause, dueAt } = planSleep(unchanged, readActivity(scope));
  if (status?.state === 'Asleep') {
    const waits = dueAt.map((time) => time - context.now().getTime()).filter((wait) => wait > 0);
    return { result: retryAfter(Math.min(RESYNC_MILLISECONDS.asleep, ...waits)) };
  }
  if (cause) await recordOwnerEvent(context, desired, Progress.Waking, `Waking, for ${cause}`);
  return wake(scope, status);
}

async function wake(scope: BaseScope, status: SleepStatus | undefined): Promise<ControlPlaneOutcome> {
  const { context, desired, object, cluster, conditions } = scope;
  const etcd = await scaleUp(scope, ETCD, Math.max(0, ...claimOrdinals(context, desired)) + 1);
  const api = etcd ?? (await scaleUp(scope, API_SERVER)) ?? (await probeApi(context, desired));
  conditions.set(ETCD.condition, etcd);
  conditions.set(API_SERVER.condition, api);

  const woken = await advanceWake(scope, status, !api);
  const settings = sleepSettings({ ...object, status: { ...object.status, sleep: woken.status } });
  if (!api) await amendHandover(context, tenantId(desired.namespace, desired.cluster), settings);

  for (const client of API_CLIENTS) {
    const starts = !api && !!cachedWorkload(context, desired, client);
    if (starts && client.hasLease) await clearStaleLease(scope, await findAuthority(context, cluster, 'ca'), client);
    conditions.set(client.condition, starts ? await scaleUp(scope, client) : api);
  }
  const cause = API_CLIENTS.map(({ condition }) => conditions.whyFalse(condition)).find(Boolean) ?? woken.holding;
  conditions.set(Asleep, woken.notAsleep);
  conditions.set(Available, cause && { ...cause, reason: Progress.Waking });
  const serving = api ? 0 : 1;
  return {
    status: { sleep: woken.status, replicas: serving, readyReplicas: serving, availableReplicas: serving },
    result: cause && retryAfter(woken.holding ? HOLDING_POLL_MILLISECONDS : FAULT_RETRY_MILLISECONDS),
  };
}

/** Gives a stopped workload its pods back, as they were made. Returns why it does not serve yet. */
async function scaleUp(scope: BaseScope, component: ComponentDefinition, replicas = 1): Promise<NotReady | undefined> {
  const { context, desired } = scope;
  const { workload, serving, notReady } = await observe(scope, component);
  if (workload?.spec?.replicas === 0) await scaleWorkload(context, component, workload, replicas);
  else if (serving && workload?.status?.observedGeneration === workload?.metadata.generation) return undefined;
  const message = notReady?.message ?? `Waiting for the pods of ${workloadName(desired.cluster, component)}`;
  return { reason: Progress.Waking, message };
}
