import { Fault, Progress } from '../../api/conditions.js';
import { type Component, COMPONENT_LABEL } from '../../api/labels.js';
import { API_PORT, CONTROLLER_MANAGER_PORT } from '../../api/names.js';
import { isolationPolicyName } from '../../isolation/control-plane-policies.js';
import { findCondition } from '../../kube/conditions.js';
import { acceptsConnection } from '../../kube/endpoint.js';
import { isDeleting, type KubeObject } from '../../kube/objects.js';
import type { Pod } from '../../kube/resources.js';
import { ofCluster } from '../caches.js';
import type { ConditionState } from '../conditions.js';
import type { Context } from '../context.js';

// Time for the host's network to learn of a new pod or policy.
const SETTLE_MILLISECONDS = 15_000;
const TRUST_MILLISECONDS = 600_000;

const NOT_ENFORCED = {
  reason: Fault.NotEnforced,
  message:
    "A connection that a NetworkPolicy forbids went through. The host's network plugin does not enforce NetworkPolicies for every IP family, or another policy in this namespace allows all traffic: check both",
};

/** The condition `NetworkIsolated`. Undefined while the check cannot be made, so that its last value stays. */
export type IsolationCheck = (cluster: KubeObject, isolated: boolean) => Promise<ConditionState | undefined>;

/**
 * Any host stores a NetworkPolicy, and only some enforce it. This connects to two ports of the tenant's control plane:
 * one that its policy denies to the manager, and one that it allows.
 */
export function isolationCheck({ caches, now }: Context): IsolationCheck {
  // By the cached policy, so that a change to it or its removal ends the trust.
  const trustedUntil = new WeakMap<KubeObject, number>();
  const isSettled = (time = ''): boolean => now().getTime() - Date.parse(time) > SETTLE_MILLISECONDS;
  return async ({ metadata }, isolated) => {
    if (!isolated) return { reason: Progress.NotRequested, message: 'spec.network.isolated is false' };
    const policy = caches.policies.get({
      namespace: metadata.namespace,
      name: isolationPolicyName(metadata.name, 'controller-manager'),
    });
    if (!policy || !isSettled(policy.metadata.creationTimestamp)) return undefined;
    if (now().getTime() < (trustedUntil.get(policy) ?? 0)) return { status: 'True' };
    const settled = (component: Component): Pod | undefined =>
      ofCluster(caches.pods, metadata).find((pod) => {
        const ready = findCondition(pod, 'Ready');
        const isTarget =
          pod.metadata.labels?.[COMPONENT_LABEL] === component && !isDeleting(pod) && !!pod.status?.podIP;
        return isTarget && ready?.status === 'True' && isSettled(ready.lastTransitionTime);
      });
    const [denied, allowed] = [settled('controller-manager'), settled('apiserver')];
    if (!denied || !allowed) return undefined;
    const [isReachable, ...leaks] = await Promise.all([
      acceptsConnection(allowed.status?.podIP, API_PORT),
      // A plugin may enforce policies for one IP family only.
      ...(denied.status?.podIPs ?? []).map(({ ip }) => acceptsConnection(ip, CONTROLLER_MANAGER_PORT)),
    ]);
    if (leaks.includes(true)) return NOT_ENFORCED;
    if (!isReachable) return undefined;
    trustedUntil.set(policy, now().getTime() + TRUST_MILLISECONDS);
    return { status: 'True' };
  };
}
