import { ConditionType, Progress } from '../../../api/conditions.js';
import { apiServerUrl } from '../../../api/names.js';
import { isAwake, type SleepStatus } from '../../../api/sleep.js';
import { BACKENDS_KEY, DENIES_ANONYMOUS_KEY, RUNNING_PODS_KEY } from '../../../protocol/activator.js';
import { NotReadyError } from '../../conditions.js';
import { recordOwnerEvent } from '../../owned.js';
import { withTenant } from '../../tenant.js';
import { CONTROLLER_MANAGER } from '../components/controller-manager.js';
import { podsOf } from '../components/workloads.js';
import type { Scope } from '../scope.js';
import { ensureActivator, recordResponses, removeActivator, requireListening, routeToActivator } from './activator.js';
import { readActivity, whyCannotSleep } from './activity.js';
import { servedBackends } from './backends.js';
import { firstWake, keptAwakeBy, lostPodDemand } from './demand.js';
import { planSleep, type SleepPlan } from './plan.js';
import { allowsAnonymous, lostPods, readWorkloadDemands } from './workloads.js';

const { Asleep } = ConditionType;

const unprepared = (): NotReadyError =>
  new NotReadyError(Progress.FallingAsleep, 'Waiting for the Service and the certificates');

const GATEWAY_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = { Requested: 10_000, Idle: 30_000 };
/** A sleep that a workload would end sooner is not begun. One that was asked for only needs time to stop the pods. */
const SHORTEST_SLEEP_MILLISECONDS = { Requested: 20_000, Idle: 120_000 };
const MOST_LISTED = 5;

/** How an attempt to fall asleep ends, if nothing else is in its way. */
type Attempt = { readonly keptAwakeBy: string } | { readonly wakes: Pick<SleepStatus, 'nextWake' | 'scheduled'> };

function listed(names: readonly string[]): string[] {
  const more = names.length - MOST_LISTED;
  return more > 0 ? [...names.slice(0, MOST_LISTED), `${more} more`] : [...names];
}

export const staysAwakeMessage = (cause: string): string =>
  `Staying awake, since ${cause}. To sleep regardless, set spec.sleep.stopWorkloads`;

async function fallAsleep(scope: Scope, shortestMilliseconds: number): Promise<Attempt> {
  const { context, desired, service, credentials } = scope;
  const blocker = whyCannotSleep(scope);
  if (blocker) {
    await removeActivator(context, desired);
    throw new NotReadyError(blocker.reason, blocker.message);
  }
  if (!service || !credentials) throw unprepared();
  const { authorities } = credentials;
  const tenant = { server: apiServerUrl(desired.cluster, desired.namespace), authority: authorities.ca };
  const now = context.now().getTime();
  const starts = podsOf(context, desired, CONTROLLER_MANAGER).map(({ metadata }) =>
    Date.parse(metadata.creationTimestamp ?? ''),
  );
  const observed = { now, controllersSince: Math.max(0, ...starts) };
  const { controllers, pods, running } = await withTenant(context, tenant, (client) =>
    readWorkloadDemands(client, observed),
  );
  const cause = !desired.spec.sleep?.stopWorkloads && keptAwakeBy([...controllers, ...pods], now, shortestMilliseconds);
  if (cause) return removeActivator(context, desired).then(() => ({ keptAwakeBy: cause }));

  const activator = await ensureActivator(scope, service, authorities.proxy);
  await requireListening(context, activator);
  const lost = new Set(await lostPods(scope, running));
  // Even without stopWorkloads, which can be set during the sleep.
  const backends = await withTenant(context, tenant, (client) => servedBackends(scope, client));
  await recordResponses(context, tenant, activator, {
    [BACKENDS_KEY]: JSON.stringify(backends),
    [RUNNING_PODS_KEY]: running
      .filter((pod) => !lost.has(pod))
      .map(({ uid }) => uid)
      .join('\n'),
    [DENIES_ANONYMOUS_KEY]: String(!(await withTenant(context, tenant, allowsAnonymous))),
  });
  await routeToActivator(scope, service, activator);
  const nextWake = firstWake([...controllers, ...[...lost].map(({ key }) => lostPodDemand(key, now))]);
  return { wakes: { nextWake, scheduled: listed(controllers.map(({ workload }) => workload)) } };
}

/** Removes the activator of a tenant that is awake, and keeps that of one which sleeps or wakes. */
async function reconcileActivator(scope: Scope, { status }: SleepPlan): Promise<void> {
  const { context, desired, object, service, credentials } = scope;
  if (isAwake(object) && !status?.heldUntil) return removeActivator(context, desired);
  if (!service || !credentials) throw unprepared();
  const activator = await ensureActivator(scope, service, credentials.authorities.proxy);
  if (!isAwake(object)) await routeToActivator(scope, service, activator);
}

/** Decides whether the tenant sleeps, and keeps its activator to match. What delays a sleep goes in the condition Asleep. */
export async function reconcileSleep(scope: Scope): Promise<SleepPlan> {
  const { context, desired, object, conditions } = scope;
  const plan = planSleep(object, readActivity(scope));
  const { status } = plan;
  if (status?.state !== 'Asleep' || !isAwake(object)) {
    await conditions.phase(Asleep, () => reconcileActivator(scope, plan));
    if (plan.cause) await recordOwnerEvent(context, desired, Progress.Waking, `Waking, for ${plan.cause}`);
    return plan;
  }

  const reason = status.reason === 'Requested' ? 'Requested' : 'Idle';
  const attempt = await conditions.phase(Asleep, () => fallAsleep(scope, SHORTEST_SLEEP_MILLISECONDS[reason]));
  if (attempt && 'wakes' in attempt) {
    await recordOwnerEvent(context, desired, Progress.FallingAsleep, `Falling asleep, for ${plan.cause}`);
    const dueAt = [...plan.dueAt, Date.parse(attempt.wakes.nextWake?.time ?? '')];
    return { ...plan, status: { ...status, ...attempt.wakes }, dueAt };
  }

  const workload = attempt?.keptAwakeBy;
  // Only a sleep that was asked for is overdue.
  if (workload && reason === 'Requested')
    conditions.set(Asleep, { reason: Progress.FallingAsleep, message: staysAwakeMessage(workload) });
  const current = object.status?.sleep;
  const waitsForGateway = conditions.whyFalse(Asleep)?.reason === Progress.WaitingForGateway;
  const retryAt = context.now().getTime() + (waitsForGateway ? GATEWAY_MILLISECONDS : RETRY_MILLISECONDS[reason]);
  return { status: current && { ...current, keptAwakeBy: workload }, dueAt: [...plan.dueAt, retryAt] };
}
