import { APP_LABEL, TENANT_LABEL } from '../../api/labels.js';
import { hashedName, SYNCER_NAME } from '../../api/names.js';
import { componentPeer, podsIn, tcp } from '../../isolation/allow-rules.js';
import { covers } from '../../kube/covers.js';
import { isDeleting, keyOf, secretText } from '../../kube/objects.js';
import type { NetworkPolicy, Pod, Secret } from '../../kube/resources.js';
import { isFinished, isPodReady } from '../../kube/workloads.js';
import { OVERDUE_MILLISECONDS, STUCK_RETRY_MILLISECONDS } from '../../protocol/activator.js';
import type { Handover } from '../../protocol/handover.js';
import { isDns } from '../kinds/pods/sleep.js';
import { tokenClaims } from '../../kube/lenient-json.js';
import { CERTIFICATE_KEYS } from '../kinds/pods/projections.js';
import { originOf } from '../naming.js';

/** So that the tenant is awake when a token is due, and the kubelet has the rest of its life to bring the next. */
const LEAD_MILLISECONDS = 20_000;

export const isRunning = (pod: Pod): boolean => !isFinished(pod) && !isDeleting(pod);

export const podName = (onHost: Pod | Secret): string => `Pod ${originOf(onHost).map(keyOf).join()}`;

/** Why a host pod needs the control plane, given how it was before, or undefined for one that is seen first. */
export function wakeCause(pod: Pod, before: Pod | undefined): string | undefined {
  if (!isRunning(pod)) return before && isRunning(before) ? `the end of ${podName(pod)}` : undefined;
  const containers = pod.status?.containerStatuses ?? [];
  // It keeps what it knows in memory only.
  if (isDns(pod) && !isPodReady(pod) && containers.some(({ state }) => state?.running))
    return `${podName(pod)}, which has restarted and must read the Services`;
  // A rollout may be waiting for it. One that keeps crashing would end every sleep.
  const isFirstReady = before && !isPodReady(before) && isPodReady(pod) && !containers.some((one) => one.restartCount);
  return isFirstReady ? `${podName(pod)}, which has become ready` : undefined;
}

/**
 * When the first of a pod's tokens has had 80% of its life, in milliseconds. The token itself is read, since the API
 * server makes a pod's usual one last a year, whatever was asked for. A certificate's signer names its own time.
 */
export function renewalTime(tokens: Secret): number {
  const times = Object.keys(tokens.data ?? {}).flatMap((key) => {
    if (key.endsWith(CERTIFICATE_KEYS.refreshAt)) return Date.parse(secretText(tokens, key));
    const claims = tokenClaims(secretText(tokens, key)) as { iat: number; exp: number } | undefined;
    return (claims && 1000 * claims.iat + 800 * (claims.exp - claims.iat)) || [];
  });
  return Math.min(...times);
}

/** When to wake for a token. One that the tenant refused to renew while it was awake would end every sleep at once. */
export const wakeTime = (due: number, asleepSince: number): number =>
  due + OVERDUE_MILLISECONDS < asleepSince ? asleepSince + STUCK_RETRY_MILLISECONDS : due - LEAD_MILLISECONDS;

/**
 * Lets the pods that may dial the API server, and no others, dial the one port of the syncer that stands in for it.
 * They stand for no object of the tenant's, so they are removed when its sync starts again.
 */
export function wakePolicies(
  { id, settings }: Pick<Handover, 'id' | 'settings'>,
  onHost: readonly NetworkPolicy[],
  activator: { readonly namespace: string; readonly port: number },
): NetworkPolicy[] {
  const apiServer = componentPeer(settings, 'apiserver');
  const egress = [{ to: [podsIn(activator.namespace, { [APP_LABEL]: SYNCER_NAME })], ports: tcp(activator.port) }];
  return onHost
    .filter(({ spec }) => spec?.egress?.some(({ to }) => to?.some((peer) => covers(peer, apiServer))))
    .map(({ metadata: { namespace, name }, spec }) => ({
      metadata: { namespace, name: hashedName(`capn-wake-${name}`, [':wake', name]), labels: { [TENANT_LABEL]: id } },
      spec: { podSelector: spec?.podSelector, policyTypes: ['Egress'], egress },
    }));
}
