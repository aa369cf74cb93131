import { TENANT_PRIORITY_CLASS, WORKLOAD_ACCOUNT } from '../../../api/names.js';
import { isListed } from '../../../isolation/patterns.js';
import type { Node, Pod, PodSpec, Toleration } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { annotationRefusal, type AnnotationRights, withheldKeys } from '../../annotations/passed.js';
import { notAllowed, type Refusal } from '../../refusal.js';
import { HEEDED_ANNOTATIONS } from './autoscaler.js';
import { podPrivileges, refuseUnlessAllowed } from './privileges.js';
import type { Granted } from './synced.js';

/** What the NestedCluster lets pods have of the host. */
export type PodRights = AnnotationRights & Pick<TenantSettings, 'pods'>;

type AccountMapping = PodRights['pods']['serviceAccounts'][number];

const mayUseRuntimeClass = (name: string | undefined, { pods }: PodRights): boolean =>
  !name || isListed(name, pods.allowedRuntimeClasses);

/** Whether `grantedFields` can give a pod this ServiceAccount of the host. */
export const mayRunAs = (hostAccount: string | undefined, { pods }: PodRights): boolean =>
  hostAccount === WORKLOAD_ACCOUNT || pods.serviceAccounts.some(({ hostName }) => hostName === hostAccount);

export function accountOf({ metadata, spec }: Pod, { pods }: PodRights): AccountMapping | undefined {
  return pods.serviceAccounts.find(
    ({ namespace, name }) => namespace === metadata.namespace && name === (spec?.serviceAccountName ?? 'default'),
  );
}

function hostPriority({ spec }: Pod, { pods }: PodRights): string | undefined {
  const name = spec?.priorityClassName ?? '';
  return Object.hasOwn(pods.priorityClasses, name) ? pods.priorityClasses[name] : undefined;
}

/** The fields of the host's pod that a right decides. */
export function grantedFields(pod: Pod, rights: PodRights): Partial<PodSpec> {
  const { runtimeClassName, hostNetwork, hostPID, hostIPC } = pod.spec ?? {};
  if (!mayUseRuntimeClass(runtimeClassName, rights)) {
    throw notAllowed(`RuntimeClass ${runtimeClassName}`, 'pods.allowedRuntimeClasses');
  }
  refuseUnlessAllowed(podPrivileges(pod), rights.pods.allowPrivileged);
  return {
    hostNetwork: hostNetwork || undefined,
    hostPID: hostPID || undefined,
    hostIPC: hostIPC || undefined,
    runtimeClassName,
    priorityClassName: hostPriority(pod, rights) ?? TENANT_PRIORITY_CLASS,
    serviceAccountName: accountOf(pod, rights)?.hostName ?? WORKLOAD_ACCOUNT,
  };
}

/** Undefined for a pod that has none of these, as most have. */
export function grantedIn(spec: Partial<PodSpec>): Granted | undefined {
  const { priorityClassName, runtimeClassName, tolerations = [] } = spec;
  const taints = [...new Set(tolerations.map(({ key = '' }) => key))].filter((key) => !mayTolerate(key, []));
  const priority = priorityClassName === TENANT_PRIORITY_CLASS ? undefined : priorityClassName;
  return priority || runtimeClassName || taints.length > 0
    ? { priorityClassName: priority, runtimeClassName, taints }
    : undefined;
}

export function isStillGranted({ priorityClassName, runtimeClassName, taints }: Granted, rights: PodRights): boolean {
  const { pods } = rights;
  return (
    (!priorityClassName || Object.values(pods.priorityClasses).includes(priorityClassName)) &&
    mayUseRuntimeClass(runtimeClassName, rights) &&
    taints.every((key) => mayTolerate(key, pods.allowedTaints))
  );
}

/** What a pod asks for and runs without. */
export function withheldFrom(
  pod: Pod,
  rights: PodRights,
  tolerations: readonly Toleration[],
  hostNodes: () => readonly Node[],
): Refusal[] {
  const { allowedTaints } = rights.pods;
  const priority = pod.spec?.priorityClassName;
  const dropped = tolerations.filter(({ key = '' }) => !mayTolerate(key, allowedTaints));
  const taints = dropped.length > 0 ? hostNodes().flatMap(({ spec }) => spec?.taints ?? []) : [];
  const forbidden = new Set(
    taints
      .map(({ key }) => key)
      .filter((key) => !mayTolerate(key, allowedTaints) && dropped.some((one) => (one.key || key) === key)),
  );
  return [
    priority &&
      !hostPriority(pod, rights) &&
      notAllowed(`PriorityClass ${priority}`, 'pods.priorityClasses', 'has no effect on the host'),
    forbidden.size > 0 &&
      notAllowed(`The toleration of ${[...forbidden].join(', ')}`, 'pods.allowedTaints', 'is left out'),
    annotationRefusal(
      withheldKeys(pod, rights.allowedAnnotations).filter((key) => !HEEDED_ANNOTATIONS.includes(key)),
      'is left out',
    ),
  ].filter((one) => !!one);
}

// A taint is how the host keeps pods off a node, such as its control plane's. These only report a node's health.
// A cordon is not among them: the host treats a DaemonSet's pod as any other, and a drain would evict it for ever.
const CONDITION_TAINTS = [
  'not-ready',
  'unreachable',
  'memory-pressure',
  'disk-pressure',
  'pid-pressure',
  'network-unavailable',
].map((name) => `node.kubernetes.io/${name}`);

const mayTolerate = (key: string, allowed: readonly string[]): boolean =>
  isListed(key, [...CONDITION_TAINTS, ...allowed]);

/** One that tolerates every key becomes one for each key that is allowed by name. */
export function allowedTolerations(
  tolerations: readonly Toleration[] | undefined,
  allowed: readonly string[],
): Toleration[] | undefined {
  const named = [...CONDITION_TAINTS, ...allowed.filter((key) => !key.endsWith('*'))];
  return tolerations?.flatMap((toleration) => {
    if (mayTolerate(toleration.key ?? '', allowed)) return toleration;
    return toleration.key ? [] : named.map((key) => ({ ...toleration, key }));
  });
}
