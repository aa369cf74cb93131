import type { Logger } from 'pino';
import { portOf, type Requester, RUNNING_PODS_KEY } from '../../protocol/activator.js';
import type { Handover } from '../../protocol/handover.js';
import type { Client } from '../../kube/client.js';
import { aborted, type Clock, onAbort, sleep } from '../../kube/clock.js';
import { Informer, withInformers } from '../../kube/informer.js';
import { secretText } from '../../kube/objects.js';
import { NETWORK_POLICIES, type Pod, PODS, type Secret, SECRETS } from '../../kube/resources.js';
import { keepTrying, type UnshownFailures } from '../failures/unshown.js';
import { hostScopeOf, listedIn, originUid } from '../naming.js';
import { holdsTokens } from '../kinds/pods/volumes.js';
import { isRunning, podName, renewalTime, wakeCause, wakePolicies, wakeTime } from './wake.js';

export interface ServeOptions {
  readonly hostApi: Client;
  readonly activators: Activators;
  readonly providerNamespace: string;
  readonly now: Clock;
  readonly log: Logger;
}

const ACTIVATOR_MILLISECONDS = 250;
const CLOCK_MILLISECONDS = 5000;

function leanPod({ metadata, status }: Pod): Pod {
  const { phase, conditions, containerStatuses } = status ?? {};
  return { metadata, status: { phase, conditions, containerStatuses } };
}

/** Tokens do not change during a sleep, so they are read once. */
async function firstRenewal(
  hostApi: Client,
  handover: Handover,
  running: ReadonlySet<string | undefined>,
  asleepSince: number,
): Promise<{ at: number; cause: string }> {
  let first = { at: Number.POSITIVE_INFINITY, cause: '' };
  for await (const { items } of hostApi.pages(SECRETS, listedIn(hostScopeOf(handover)))) {
    for (const secret of items.filter((one) => holdsTokens(one) && running.has(originUid(one)))) {
      const at = wakeTime(renewalTime(secret), asleepSince);
      if (at < first.at) first = { at, cause: `a token of ${podName(secret)}` };
    }
  }
  return first;
}

/** Resolves with the first thing for which a pod needs the control plane, or with nothing at the signal. */
async function firstWakeCause(
  { hostApi, now, log }: ServeOptions,
  handover: Handover,
  activator: Secret,
  signal: AbortSignal,
): Promise<string | undefined> {
  const pods = new Informer(hostApi, PODS, { ...listedIn(hostScopeOf(handover)), trim: leanPod, log });
  const over = new AbortController();
  const unlink = onAbort(signal, () => over.abort());
  let first: string | undefined;
  const note = (cause: string | undefined): void => {
    first ??= cause;
    if (first) over.abort();
  };
  pods.onChange((pod, before) => {
    const isGone = !pods.get(pod.metadata) && isRunning(pod);
    note(isGone ? `the end of ${podName(pod)}` : wakeCause(pod, before));
  });
  await withInformers([pods], over.signal, async () => {
    const running = new Set(pods.list().filter(isRunning).map(originUid));
    const expected = secretText(activator, RUNNING_PODS_KEY).split('\n');
    // It may have ended while no syncer ran.
    if (expected.some((uid) => uid && !running.has(uid))) return note('a pod that has ended');
    if (running.size === 0) return;
    const asleepSince = Date.parse(activator.metadata.creationTimestamp ?? '');
    const renewal = await firstRenewal(hostApi, handover, running, asleepSince);
    if (!Number.isFinite(renewal.at)) return aborted(over.signal);
    while (!over.signal.aborted && now().getTime() < renewal.at) await sleep(CLOCK_MILLISECONDS, over.signal);
    if (!over.signal.aborted) note(renewal.cause);
  }).finally(unlink);
  return first;
}

/** For a tenant that sleeps while its pods run on: asks for a wake as soon as one of them needs it. */
export async function serveWorkloads(
  options: ServeOptions,
  handover: Handover,
  failures: UnshownFailures,
  signal: AbortSignal,
): Promise<void> {
  const { hostApi, activators, providerNamespace } = options;
  // Suspended, as for a restore or a deletion, and not asleep.
  if (!handover.client.key) return;
  let activator = activators.secretOf(handover.id);
  // The two Secrets come by different watches.
  while (!activator || signal.aborted) {
    if (signal.aborted) return;
    await sleep(ACTIVATOR_MILLISECONDS, signal);
    activator = activators.secretOf(handover.id);
  }
  // Separately, so that a policy which the host refuses does not keep a Job's end from being seen.
  await Promise.all([
    keepTrying(failures, "A pod's call to the API cannot wake the tenant", signal, async () => {
      const onHost = await hostApi.list(NETWORK_POLICIES, listedIn(hostScopeOf(handover)));
      for (const policy of wakePolicies(handover, onHost, { namespace: providerNamespace, port: portOf(activator) }))
        await hostApi.apply(NETWORK_POLICIES, policy);
    }),
    keepTrying(failures, 'A pod that ends or needs a token cannot wake the tenant', signal, async () => {
      const cause = await firstWakeCause(options, handover, activator, signal);
      if (cause && !signal.aborted) await activators.requestWake(activator, 'workload', cause);
    }),
  ]);
}

/** What stands in for the API servers of sleeping tenants, in this process. */
export interface Activators {
  /** Undefined while the tenant with that ID is awake. */
  readonly secretOf: (id: string) => Secret | undefined;
  readonly requestWake: (secret: Secret, requester: Requester, cause: string) => Promise<void>;
}
