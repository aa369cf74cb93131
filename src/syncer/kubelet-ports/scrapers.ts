import type * as k8s from '@kubernetes/client-node';
import type { Wire } from '../../kube/objects.js';

const SCRAPED = ['metrics', 'stats', 'pods'].flatMap((subresource) => [`nodes/${subresource}`, `*/${subresource}`]);

/** Whether a role lets its holder read from a kubelet. Through the API server, that would take `nodes/proxy` instead. */
export function allowsScraping(rules: readonly Wire<k8s.V1PolicyRule>[] | null | undefined): boolean {
  const hasAny = (listed: readonly string[] | undefined, wanted: readonly string[]): boolean =>
    !!listed?.some((one) => one === '*' || wanted.includes(one));
  return !!rules?.some(
    ({ apiGroups, resources, verbs }) =>
      hasAny(apiGroups, ['']) && hasAny(resources, SCRAPED) && hasAny(verbs, ['get']),
  );
}

export function includesServiceAccount(subjects: readonly Wire<k8s.RbacV1Subject>[] | undefined): boolean {
  return !!subjects?.some(
    ({ kind, name }) => kind === 'ServiceAccount' || /^system:(serviceaccount|authenticated$)/.test(name),
  );
}
