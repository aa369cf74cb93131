import type { TenantSettings } from '../../../protocol/handover.js';
import type { Client } from '../../../kube/client.js';
import { sleep } from '../../../kube/clock.js';
import { covers } from '../../../kube/covers.js';
import { controllerOf, isDeleting } from '../../../kube/objects.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { PODS_STOPPED_ANNOTATION } from '../../../protocol/volumes.js';
import { DNS_LABELS, DNS_SERVICE } from '../../addons/dns.js';
import { hostLabels, type HostScope, listedIn } from '../../naming.js';
import { whileDrained } from '../../sleep/drain.js';
import type { Tenant } from '../../tenant.js';
import { hostClaimOf } from '../storage/host-claim.js';
import { referencesOf } from './references.js';

const POLL_MILLISECONDS = 30_000;

/** A pod that runs to completion is left to finish, since it may not run twice. Nor may an ephemeral container. */
function mayStop(pod: Pod): boolean {
  const { restartPolicy = 'Always', ephemeralContainers = [] } = pod.spec ?? {};
  return restartPolicy === 'Always' && ephemeralContainers.length === 0 && !isFinished(pod) && !isDeleting(pod);
}

export const DNS_USER = `system:serviceaccount:${DNS_SERVICE.namespace}:coredns`;

export const isDns = ({ metadata }: Pod): boolean =>
  covers(metadata.labels, hostLabels(DNS_SERVICE.namespace, DNS_LABELS));

/** Returns whether all are stopping or have ended. DNS goes once no pod is left to need it. */
async function stopPods(host: Client, hostScope: HostScope, signal: AbortSignal): Promise<boolean> {
  const dns: Pod[] = [];
  let isAnyLeft = false;
  for await (const { items } of host.pages(PODS, listedIn(hostScope))) {
    for (const pod of items.filter((one) => !isFinished(one) && !isDeleting(one))) {
      if (!mayStop(pod)) isAnyLeft = true;
      else if (isDns(pod)) dns.push(pod);
      else if (!signal.aborted) await host.delete(PODS, pod);
    }
  }
  if (isAnyLeft) return false;
  for (const pod of dns) if (!signal.aborted) await host.delete(PODS, pod);
  return true;
}

/** Takes a sleeping tenant's pods off the host, each with its own grace period. */
export async function stopWorkloads(host: Client, hostScope: HostScope, signal: AbortSignal): Promise<void> {
  const stop = (): Promise<boolean> => stopPods(host, hostScope, signal);
  // A syncer that starts during the sleep finds none, and changes no Service.
  const stoppable = await host.collect(PODS, (pod) => (mayStop(pod) && !isDns(pod)) || undefined, listedIn(hostScope));
  let isDone = await (stoppable.length > 0 ? whileDrained(host, hostScope, signal, stop) : stop());
  while (!isDone && !signal.aborted) {
    await sleep(POLL_MILLISECONDS, signal);
    isDone = signal.aborted || (await stop());
  }
}

export type LastStop = Pick<TenantSettings, 'workloadsStoppedAt'>;

/** When the pod was last stopped with all the others, or with those of one of its claims. */
export function lastStopOf(tenant: Tenant, pod: Pod): LastStop {
  const ofClaims = referencesOf(pod).claims.map((name) => {
    const claim = tenant.caches.claims.get({ namespace: pod.metadata.namespace, name });
    return claim && hostClaimOf(tenant, claim)?.metadata.annotations?.[PODS_STOPPED_ANNOTATION];
  });
  const times = [tenant.settings.workloadsStoppedAt, ...ofClaims].filter((time) => time !== undefined);
  return { workloadsStoppedAt: times.sort((a, b) => Date.parse(b) - Date.parse(a))[0] };
}

/**
 * A pod that was stopped for a sleep or a backup, and that no controller would replace. It starts again, as after a node's reboot.
 * @param host Its pod on the host, whose start may not be in the tenant's status yet.
 */
export function resumes(pod: Pod, { workloadsStoppedAt }: LastStop, host?: Pod): boolean {
  const wasStopped = Date.parse((host ?? pod).status?.startTime ?? '') <= Date.parse(workloadsStoppedAt ?? '');
  return wasStopped && mayStop(pod) && !controllerOf(pod);
}

/** A pod that resumes shows no start time until the host has placed it again, so its age has to tell. */
export function mayHaveStarted(pod: Pod, { workloadsStoppedAt }: LastStop): boolean {
  const isFromBefore = Date.parse(pod.metadata.creationTimestamp ?? '') <= Date.parse(workloadsStoppedAt ?? '');
  return hasStarted(pod) || (isFromBefore && !controllerOf(pod));
}
