import { once } from 'node:events';
import { connect } from 'node:net';
import { COMPONENT_LABEL } from '../../api/labels.js';
import { CONTROLLER_MANAGER_PORT } from '../../api/names.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting, type ObjectName } from '../../kube/objects.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { fenceName } from './fence.js';

// Time for the host's network to learn of a new pod or policy.
const SETTLE_MILLISECONDS = 15_000;
const TRUST_MILLISECONDS = 600_000;
const DIAL_MILLISECONDS = 1000;

async function answers(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port }).on('error', () => undefined);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(DIAL_MILLISECONDS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * Any host stores a NetworkPolicy, and only some enforce it. This dials a port of a tenant's own control plane that
 * its policy shuts us out of. The answer is undefined while there is nothing to dial.
 */
export function enforcementCheck({ caches, now }: Context): (cluster: ObjectName) => Promise<boolean | undefined> {
  let trustedUntil = 0;
  const isSettled = (time = ''): boolean => now().getTime() - Date.parse(time) > SETTLE_MILLISECONDS;
  return async (cluster) => {
    if (now().getTime() < trustedUntil) return true;
    const policy = caches.policies.get({
      namespace: cluster.namespace,
      name: fenceName(cluster.name, 'controller-manager'),
    });
    const address = ofCluster(caches.pods, cluster).find((pod) => {
      const ready = findCondition(pod, 'Ready');
      const isTarget = pod.metadata.labels?.[COMPONENT_LABEL] === 'controller-manager' && !isDeleting(pod);
      return isTarget && ready?.status === 'True' && isSettled(ready.lastTransitionTime);
    })?.status?.podIP;
    if (!address || !isSettled(policy?.metadata.creationTimestamp)) return undefined;
    if (await answers(address, CONTROLLER_MANAGER_PORT)) return false;
    trustedUntil = now().getTime() + TRUST_MILLISECONDS;
    return true;
  };
}
