import { type NotReady, Progress } from '../../../api/conditions.js';
import { hasStoppedWorkloads, type SleepStatus } from '../../../api/sleep.js';
import { secretText } from '../../../kube/objects.js';
import { BACKENDS_KEY } from '../../../protocol/activator.js';
import type { Context } from '../../context.js';
import { recordOwnerEvent } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import { connectAsClusterApi } from '../health/probe.js';
import type { BaseScope } from '../scope.js';
import { findActivator, removeActivator, routePastActivator } from './activator.js';
import { type Backend, firstMissing } from './backends.js';
import { staysAwakeMessage } from './reconcile.js';

const WAKING: NotReady = { reason: Progress.Waking, message: 'Waiting for the API server' };
/** With the API server's own start, it has to fit in the two minutes for which an activator holds a request. */
const BACKENDS_MILLISECONDS = 60_000;
/** A pod is ready a moment before the host's nodes route its Service to it. */
const ROUTING_MILLISECONDS = 2000;

export interface Wake {
  readonly status: SleepStatus | undefined;
  /** Why the condition Asleep is False. */
  readonly notAsleep: NotReady;
  /** Why requests are still held, though the API answers. */
  readonly holding?: NotReady;
}

/** For the condition Asleep, while it is False. */
function awakeMessage(status: SleepStatus | undefined): string {
  if (status?.keptAwakeBy) return staysAwakeMessage(status.keptAwakeBy);
  if (status?.reason === 'WebTraffic') return 'The tenant was woken by web traffic, and sleeps again once it is idle';
  return status?.reason === 'Workloads'
    ? `The tenant was woken for its workloads or for a request with no credentials, and sleeps again after ${status.awakeSeconds} s without use`
    : '';
}

const awake = (status: SleepStatus | undefined): Wake => ({
  status,
  notAsleep: { reason: Progress.Awake, message: awakeMessage(status) },
});

function woken({ now }: Context, status: SleepStatus): SleepStatus {
  const ended = { inputs: undefined, nextWake: undefined, scheduled: undefined, heldUntil: undefined };
  return { ...status, ...ended, state: 'Awake', since: now().toISOString() };
}

/** Ends a sleep at once and forwards the held requests, as when a restore takes over. */
export async function finishWaking({ context, desired }: BaseScope, status: SleepStatus | undefined): Promise<Wake> {
  if (!status || (status.state === 'Awake' && !status.heldUntil)) return awake(status);
  await removeActivator(context, desired);
  return awake(woken(context, status));
}

function recordedBackends(context: Context, desired: DesiredState): Backend[] {
  return JSON.parse(secretText(findActivator(context, desired), BACKENDS_KEY) || '[]') as Backend[];
}

/** The tenant counts as awake meanwhile, since it takes the syncer and the tenant's controllers to start the pods. */
async function holdForBackends(scope: BaseScope, status: SleepStatus): Promise<Wake> {
  const { context, desired } = scope;
  const until = Date.parse(status.heldUntil ?? '');
  await routePastActivator(context, desired);
  const tenant = connectAsClusterApi(context, desired);
  const missing = await firstMissing(context, tenant, recordedBackends(context, desired)).finally(() =>
    tenant?.close(),
  );
  const what =
    missing &&
    `Service ${missing.service}, which serves ${missing.apiService ? `APIService ${missing.apiService}` : 'a webhook'}`;
  const now = context.now().getTime();
  if (now >= until) {
    const wake = await finishWaking(scope, status);
    if (what) await recordOwnerEvent(context, desired, 'BackendNotReady', `Stopped waiting for ${what}`, 'Warning');
    return wake;
  }
  const heldUntil = new Date(missing ? until : Math.min(until, now + ROUTING_MILLISECONDS)).toISOString();
  const message = `Waiting for ${what ?? "the host's nodes to route to the tenant's new pods"}`;
  return { ...awake({ ...status, heldUntil }), holding: { reason: Progress.Waking, message } };
}

/** Ends a sleep once the API answers. If pods were stopped for it, requests are held until those that the API calls are back. */
export async function advanceWake(scope: BaseScope, status: SleepStatus | undefined, isUp: boolean): Promise<Wake> {
  const { context, desired } = scope;
  if (status?.heldUntil) return holdForBackends(scope, status);
  if (!status || status.state === 'Awake') return awake(status);
  if (!isUp) return { status, notAsleep: WAKING };
  if (!hasStoppedWorkloads(status) || recordedBackends(context, desired).length === 0)
    return finishWaking(scope, status);
  const heldUntil = new Date(context.now().getTime() + BACKENDS_MILLISECONDS).toISOString();
  return holdForBackends(scope, { ...woken(context, status), heldUntil });
}
