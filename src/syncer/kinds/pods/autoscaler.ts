import { DOMAIN } from '../../../api/labels.js';
import { controllerOf } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { isDaemon } from '../../../kube/workloads.js';

// Cluster Autoscaler never removes a node whose pod has a controller that it does not know, and a host pod's is its
// Namespace. So we judge the tenant's pod by the autoscaler's default rules, and give it the result.

const PREFIX = 'cluster-autoscaler.kubernetes.io';
const SAFE_TO_EVICT = `${PREFIX}/safe-to-evict`;
const DISPOSABLE_VOLUMES = `${PREFIX}/safe-to-evict-local-volumes`;
const DAEMON_SET_POD = `${PREFIX}/daemonset-pod`;
/** Names the annotation that we have set, so that we remove none of the host's. */
const SET_ANNOTATION = `${DOMAIN}/autoscaler-annotation`;

/** The annotations of a tenant's pod that have their effect this way, whether or not they may go to the host. */
export const HEEDED_ANNOTATIONS: readonly string[] = [SAFE_TO_EVICT, DISPOSABLE_VOLUMES];

const REPLACING_KINDS = ['ReplicaSet', 'ReplicationController', 'StatefulSet', 'Job'];

function isEvictable(pod: Pod): boolean {
  const { [SAFE_TO_EVICT]: stated, [DISPOSABLE_VOLUMES]: disposable = '' } = pod.metadata.annotations ?? {};
  if (stated === 'true' || stated === 'false') return stated === 'true';
  const hasLocalData = pod.spec?.volumes?.some(
    ({ name, hostPath, emptyDir }) =>
      (hostPath || (emptyDir && emptyDir.medium !== 'Memory')) && !disposable.split(',').includes(name),
  );
  return isDaemon(pod) || (REPLACING_KINDS.includes(controllerOf(pod)?.kind ?? '') && !hasLocalData);
}

export function autoscalerAnnotations(pod: Pod, machine: string | undefined): Record<string, string> {
  // On a mirrored Node it is tied to its host node, and the autoscaler must not look for another.
  const key = isDaemon(pod) && !machine ? DAEMON_SET_POD : isEvictable(pod) && SAFE_TO_EVICT;
  return key ? { [key]: 'true', [SET_ANNOTATION]: key } : {};
}

/** The keys that `autoscalerAnnotations` has put on a host pod. */
export function autoscalerKeys({ metadata }: Pod): string[] {
  const key = metadata.annotations?.[SET_ANNOTATION];
  return key ? [key, SET_ANNOTATION] : [];
}
