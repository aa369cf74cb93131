import { TENANT_LABEL } from '../../../../api/labels.js';
import { tenantId } from '../../../../api/names.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../../../api/nested-control-plane.js';
import { type Controller, DONE, type Result, retryAfter } from '../../../../kube/controller.js';
import { messageOf } from '../../../../kube/errors.js';
import * as objects from '../../../../kube/objects.js';
import { CONFIG_MAPS, type Secret, SECRETS } from '../../../../kube/resources.js';
import { ACTIVATOR_LABEL, HOLDS_WEB_KEY, lastUseName, wakeRequestName } from '../../../../protocol/activator.js';
import { isSuspended, SETTINGS_KEY, type TenantSettings } from '../../../../protocol/handover.js';
import { WEB_ACTIVATOR_LABEL, WEB_HOLD_MILLISECONDS } from '../../../../protocol/web-activator.js';
import { activatorsOf, controlPlaneOf, labelledCluster, ofTenant } from '../../../caches.js';
import { type Context, handoverName } from '../../../context.js';
import { passesFilter, RESYNC_MILLISECONDS } from '../../../lifecycle.js';
import { lastUseOf } from '../activity.js';
import { createActivator, removeStrays, retire, route, sliceOf, standsFor, wasUsed } from './activators.js';
import { describeBackend, listBackends, servedAmong, type WebBackend } from './backends.js';
import { purposeOfSlice } from './objects.js';
import { planWebTraffic, purposeOf, type WebPlan } from './plan.js';
import { answer, type Judge, judgeByPolicies, openQuestions, REFUSE, WAIT } from './questions.js';

/** For one tenant. Each takes one of the syncer's ports. */
const MOST_BACKENDS = 32;
/** With those that are about to close, of which a tenant that keeps changing its routes could have any number. */
const MOST_ACTIVATORS = 6 * MOST_BACKENDS;
/** Nothing that we watch changes when a tenant's pod becomes ready. */
const POLL_MILLISECONDS = 500;
/** Fewer may be a race for a port, or a syncer that is restarting. */
const LASTING_FAILURES = 3;

interface WebScope {
  readonly context: Context;
  readonly id: string;
  readonly handover: Secret;
  readonly controlPlane: NestedControlPlane | undefined;
  readonly plan: WebPlan;
  readonly backends: readonly WebBackend[];
}

async function warn({ context, controlPlane }: WebScope, reason: string, message: string): Promise<void> {
  const { apiVersion, kind } = NESTED_CONTROL_PLANES;
  if (controlPlane) await context.record({ ...controlPlane, apiVersion, kind }, { type: 'Warning', reason, message });
}

/**
 * Keeps one tenant's web activators in the Services that they stand in for, and answers their questions. It is apart from
 * the control plane's reconciler because a request waits for it, whatever mode that is in and however long it takes.
 */
export async function reconcileWebTraffic(
  context: Context,
  { name: id }: objects.ObjectName,
  failures: number,
): Promise<Result> {
  const { caches, host } = context;
  const [cluster] = ofTenant(caches.clusters, id);
  const controlPlane = cluster && controlPlaneOf(caches, cluster);
  if (!cluster || (controlPlane && !passesFilter(context, controlPlane))) return DONE;
  await removeStrays(context, id);
  const handover = caches.handovers.get(handoverName(context, id));
  const activators = ofTenant(caches.webActivators, id);
  if (!handover || (!controlPlane?.spec.sleep?.stopWorkloads && activators.length === 0)) return DONE;

  const settings = JSON.parse(objects.secretText(handover, SETTINGS_KEY)) as TenantSettings;
  const plan = planWebTraffic(controlPlane, {
    now: context.now().getTime(),
    isSuspended: objects.isDeleting(cluster) || isSuspended(handover) || !!controlPlane?.status?.stoppedFor,
    isSyncerAsleep: !!settings.asleep,
    lastUse: Math.max(lastUseOf(context, id, 'user'), lastUseOf(context, id, 'web')),
  });
  const isBusy = activators.some((one) => sliceOf(context, one) || openQuestions(context, one).length > 0);
  const needsBackends = plan.connections !== 'refuse' && (plan.opens || isBusy);
  const all = needsBackends ? await listBackends(host, id, settings) : [];
  const scope = { context, id, handover, controlPlane, plan, backends: all.slice(0, MOST_BACKENDS) };

  // First, so that an object which the host refuses holds up no request.
  const isWaiting = await answerQuestions(scope);
  const dueAt = await reconcileRoutes(scope).catch(async (error: unknown) => {
    if (failures >= LASTING_FAILURES)
      await warn(scope, 'WebTrafficNotSeen', `Requests cannot wake the tenant or keep it awake: ${messageOf(error)}`);
    throw error;
  });
  if (plan.opens === 'hold') await allowStop(scope, all[MOST_BACKENDS]);

  if (isWaiting && plan.connections === 'forward') return retryAfter(POLL_MILLISECONDS);
  // An Ingress can change unseen, by the tenant's hand or by the loss of a right.
  const resync = RESYNC_MILLISECONDS[plan.opens === 'observe' ? 'awake' : 'asleep'];
  const waits = [plan.dueAt, ...dueAt].map((time = Number.POSITIVE_INFINITY) => time - context.now().getTime());
  return retryAfter(Math.min(resync, ...waits));
}

/** Returns whether a client is still waiting. */
async function answerQuestions(scope: WebScope): Promise<boolean> {
  const { context, id, backends } = scope;
  const waiting = ofTenant(context.caches.webActivators, id).map(async (activator) => {
    const questions = openQuestions(context, activator);
    if (questions.length === 0) return false;
    const backend = backends.find((one) => standsFor(activator, one));
    if (backend && questions.some(({ isNew }) => isNew)) await reportRequest(scope, backend);
    return answer(context, activator, questions, await judgeFor(scope, backend));
  });
  return (await Promise.all(waiting)).some(Boolean);
}

async function judgeFor(scope: WebScope, backend: WebBackend | undefined): Promise<Judge> {
  if (!backend) return REFUSE;
  if (scope.plan.connections !== 'forward') return WAIT;
  return judgeByPolicies(scope.context, backend, (client) =>
    warn(scope, 'WebClientRefused', `NetworkPolicies do not let ${client} connect to ${describeBackend(backend)}`),
  );
}

/** Tells the control plane's reconciler, in the ConfigMaps by which the gateway tells it of other requests. */
async function reportRequest({ context, id, handover, plan }: WebScope, backend: WebBackend): Promise<void> {
  const { host, caches } = context;
  const report = async (owner: Secret, name: string, data: Record<string, string>): Promise<void> => {
    const ownerReferences = [objects.controllerReference(SECRETS, owner)];
    const metadata = { ...handoverName(context, name), labels: { [TENANT_LABEL]: id }, ownerReferences };
    caches.reports.remember(await host.apply(CONFIG_MAPS, { metadata, data }));
  };
  const [activator] = activatorsOf(caches, id);
  if (plan.connections === 'wake' && activator)
    await report(activator, wakeRequestName(activator, 'web'), {
      cause: `a web request to ${describeBackend(backend)}`,
    });
  else await report(handover, lastUseName(id, 'web'), { time: context.now().toISOString() });
}

/** Returns the times at which there is more to do. */
async function reconcileRoutes(scope: WebScope): Promise<(number | undefined)[]> {
  const { context, id, handover, plan, backends } = scope;
  const activators = ofTenant(context.caches.webActivators, id);
  const usable = activators.filter((one) => !wasUsed(one) || (plan.opens !== 'hold' && sliceOf(context, one)));
  const liveFor = (backend: WebBackend): Secret | undefined => usable.find((one) => standsFor(one, backend));
  const isAwake = plan.connections === 'forward';
  const served = isAwake ? await servedAmong(context.host, backends) : [];
  const now = context.now().getTime();
  let count = activators.length;

  function create(backend: WebBackend): Promise<Secret> {
    if (++count > MOST_ACTIVATORS)
      throw new Error('its Ingresses and routes have changed too often in the last minute');
    return createActivator(context, handover, backend);
  }

  async function reconcileBackend(backend: WebBackend): Promise<number | undefined> {
    const live = liveFor(backend);
    const slice = live && sliceOf(context, live);
    const state = { current: slice && purposeOfSlice(slice), isServed: served.includes(backend) };
    const purpose = purposeOf(plan, state, now);
    if (purpose) {
      await route(context, live ?? (await create(backend)), backend, purpose);
      return purpose === 'hold' && isAwake ? now + POLL_MILLISECONDS : undefined;
    }
    if (live && state.current === 'hold' && !state.isServed && openQuestions(context, live).length > 0) {
      const message = `Stopped holding web requests to ${describeBackend(backend)}, which has no ready pod ${WEB_HOLD_MILLISECONDS / 1000} s after the wake`;
      await warn(scope, 'BackendNotReady', message);
    }
    return live && retire(context, live);
  }

  const others = activators.filter((one) => !backends.some((backend) => liveFor(backend) === one));
  // All end before any error is thrown, or the next reconcile would run beside them.
  const work = [...others.map((one) => retire(context, one)), ...backends.map(reconcileBackend)];
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Lets the control plane's reconciler have the tenant's pods stopped. */
async function allowStop(scope: WebScope, leftOut: WebBackend | undefined): Promise<void> {
  const { host, caches } = scope.context;
  const [activator] = activatorsOf(caches, scope.id);
  if (!activator || objects.secretText(activator, HOLDS_WEB_KEY)) return;
  const data = objects.encodeSecretData({ [HOLDS_WEB_KEY]: 'true' });
  caches.activators.remember(await host.patch(SECRETS, activator.metadata, { data }));
  if (!leftOut) return;
  const message = `Requests to some Services cannot wake the tenant, among them ${describeBackend(leftOut)}: its Ingresses and routes lead to too many ports (limit ${MOST_BACKENDS})`;
  await warn(scope, 'WebTrafficNotSeen', message);
}

export function watchForWebTraffic({ caches }: Context, controller: Controller): void {
  const labelled =
    (label: string) =>
    ({ metadata }: objects.KubeObject): objects.ObjectName[] => [{ name: metadata.labels?.[label] ?? '' }];
  const tenantOf = (cluster: objects.ObjectName | undefined): objects.ObjectName[] =>
    cluster ? [{ name: tenantId(cluster.namespace ?? '', cluster.name) }] : [];
  controller
    .watch(caches.controlPlanes, (one) => (one.status?.sleep ? tenantOf(labelledCluster(one)) : []))
    .watch(caches.clusters, (one) => (objects.isDeleting(one) ? tenantOf(one.metadata) : []))
    .watch(caches.handovers, labelled(TENANT_LABEL))
    .watch(caches.activators, labelled(ACTIVATOR_LABEL))
    .watch(caches.webActivators, labelled(WEB_ACTIVATOR_LABEL))
    .watch(caches.webSlices, labelled(WEB_ACTIVATOR_LABEL))
    .watch(caches.reports, (report) => (report.data?.clients ? labelled(TENANT_LABEL)(report) : []))
    .watchGroups(caches.gateways, () => caches.webActivators.list().flatMap(labelled(WEB_ACTIVATOR_LABEL)));
}
