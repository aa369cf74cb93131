import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { COMPONENT_LABEL, type Component } from '../../api/labels.js';
import { API_PORT, CONTROLLER_MANAGER_PORT } from '../../api/names.js';
import { type Finding, findCondition } from '../../kube/conditions.js';
import { acceptsConnection } from '../../kube/dial.js';
import { isDeleting, type KubeObject } from '../../kube/objects.js';
import type { Pod } from '../../kube/resources.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { finding } from '../obstacle.js';
import { fenceName } from './fence.js';

const { NetworkIsolated } = ConditionType;
// Time for the host's network to learn of a new pod or policy.
const SETTLE_MILLISECONDS = 15_000;
const TRUST_MILLISECONDS = 600_000;

const NOT_ENFORCED = {
  reason: Fault.NotEnforced,
  message:
    "A connection that a NetworkPolicy forbids went through. The host's network plugin does not enforce them for every IP family, or another policy in this namespace allows all",
};

/** Undefined while it cannot be told, so that the last answer stands. */
export type EnforcementCheck = (cluster: KubeObject, isolated: boolean) => Promise<Finding | undefined>;

/**
 * Any host stores a NetworkPolicy, and only some enforce it. This dials a port of the tenant's own control plane that
 * its policy shuts us out of, and one that it does not.
 */
export function enforcementCheck({ caches, now }: Context): EnforcementCheck {
  // By the cached policy, so that a change to it or its removal ends the trust.
  const trustedUntil = new WeakMap<KubeObject, number>();
  const isSettled = (time = ''): boolean => now().getTime() - Date.parse(time) > SETTLE_MILLISECONDS;
  return async ({ metadata }, isolated) => {
    if (!isolated)
      return finding(NetworkIsolated, { reason: Progress.NotRequested, message: 'spec.network.isolated is false' });
    const policy = caches.policies.get({
      namespace: metadata.namespace,
      name: fenceName(metadata.name, 'controller-manager'),
    });
    if (!policy || !isSettled(policy.metadata.creationTimestamp)) return undefined;
    if (now().getTime() < (trustedUntil.get(policy) ?? 0)) return finding(NetworkIsolated, undefined);
    const settled = (component: Component): Pod | undefined =>
      ofCluster(caches.pods, metadata).find((pod) => {
        const ready = findCondition(pod, 'Ready');
        const isTarget =
          pod.metadata.labels?.[COMPONENT_LABEL] === component && !isDeleting(pod) && !!pod.status?.podIP;
        return isTarget && ready?.status === 'True' && isSettled(ready.lastTransitionTime);
      });
    const [shut, open] = [settled('controller-manager'), settled('apiserver')];
    if (!shut || !open) return undefined;
    const [isReachable, ...leaks] = await Promise.all([
      acceptsConnection(open.status?.podIP, API_PORT),
      // A plugin may enforce policies for one IP family only.
      ...(shut.status?.podIPs ?? []).map(({ ip }) => acceptsConnection(ip, CONTROLLER_MANAGER_PORT)),
    ]);
    if (leaks.includes(true)) return finding(NetworkIsolated, NOT_ENFORCED);
    if (!isReachable) return undefined;
    trustedUntil.set(policy, now().getTime() + TRUST_MILLISECONDS);
    return finding(NetworkIsolated, undefined);
  };
}
