import { findCondition } from '../../../kube/conditions.js';
import { DONE, retryAfter } from '../../../kube/controller.js';
import { keyOf } from '../../../kube/objects.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { removeRevokedAnnotations } from '../../withdrawal/scope.js';
import type { ToHostKind } from '../definition.js';
import { byAddress, byNamespace, ifSet } from '../indexes.js';
import { selectedByPod } from '../network/per-pod-labels.js';
import { podLoop } from './loop.js';
import { namespaceKeysOf } from './namespace-labels.js';
import { nominationOf } from './preemption.js';
import { referencesOf } from './references.js';
import { RESIZE_PENDING } from './resize.js';
import { withdrawFromPods } from './withdrawal.js';

const RECHECK_MILLISECONDS = 10_000;

const byNode = (pod: Pod): string[] => ifSet(pod.spec?.nodeName);
const byUseOf =
  (kind: 'configMaps' | 'secrets' | 'claims') =>
  (pod: Pod): string[] =>
    isFinished(pod) ? [] : referencesOf(pod)[kind].map((name) => keyOf({ namespace: pod.metadata.namespace, name }));

export const pods: ToHostKind<Pod> = {
  type: 'to-host',
  resource: PODS,
  tenantCache: {
    indexes: {
      node: byNode,
      namespace: byNamespace,
      state: (pod) => (hasStarted(pod) || isFinished(pod) ? [] : ['pending']),
      nomination: (pod) => (nominationOf(pod) ? ['waiting'] : []),
      resizing: (pod) => (findCondition(pod, RESIZE_PENDING) ? byNode(pod) : []),
      configMaps: byUseOf('configMaps'),
      secrets: byUseOf('secrets'),
      claims: byUseOf('claims'),
      selects: selectedByPod,
      namespaceKeys: namespaceKeysOf,
    },
  },
  hostCache: {
    indexes: {
      node: byNode,
      address: byAddress,
      configMaps: (pod) => referencesOf(pod).configMaps,
      secrets: (pod) => referencesOf(pod).secrets,
    },
  },
  loops: (tenant, copies) => [podLoop(tenant, copies)],
  updateVerbs: ['patch'],
  otherPermissions: [
    // For readiness gates only.
    { resource: PODS, subresource: 'status', verbs: ['patch'] },
    { resource: PODS, subresource: 'resize', verbs: ['patch'] },
    { resource: PODS, subresource: 'ephemeralcontainers', verbs: ['patch'] },
  ],
  cleanup: 'stop-first',
  withdrawal: ({ reporter }) => {
    const report = reporter('pods');
    return [
      {
        name: 'pods',
        run: async (scope) => {
          const stillRunning = await withdrawFromPods(scope);
          await report(stillRunning);
          return stillRunning ? retryAfter(RECHECK_MILLISECONDS) : DONE;
        },
      },
      { name: 'pod-annotations', run: (scope) => removeRevokedAnnotations(scope, PODS) },
    ];
  },
};
