import type { Controller } from '../../../kube/controller.js';
import type { Informer } from '../../../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName } from '../../../kube/objects.js';
import type { DisruptionBudget, LabelSelector, NetworkPolicy, Pod, Service } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { counterpart } from '../../engine.js';
import { hostKey } from '../../naming.js';
import type { Tenant } from '../../tenant.js';

// Cilium spends one of a host's 65,000 identities on each set of pod labels. It ignores these three, which differ for
// each pod of a StatefulSet or an indexed Job, but not once they are renamed. Under their own keys they could pose as a
// host pod's, and no policy could select by them. So a host pod has one only while a selector depends on it.

const HOST_KEYS = new Map(
  [
    'statefulset.kubernetes.io/pod-name',
    'apps.kubernetes.io/pod-index',
    'batch.kubernetes.io/job-completion-index',
  ].map((key) => [key, hostKey(key)]),
);

/** `key=value` for each value that the selectors name, and `key` where they ask whether there is one. */
function labelsIn(selectors: readonly (LabelSelector | undefined)[]): string[] {
  return selectors
    .flatMap(requirementsOf)
    .filter(({ key }) => HOST_KEYS.has(key))
    .flatMap(({ key, values }) => (values?.length ? values.map((value) => `${key}=${value}`) : key));
}

// Each of these is the cache index `selects` of its kind.

export function selectedByPod({ metadata: { labels = {} }, spec }: Pod): string[] {
  const terms = [spec?.affinity?.podAffinity, spec?.affinity?.podAntiAffinity].flatMap((rules) => [
    ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ podAffinityTerm }) => podAffinityTerm),
  ]);
  const rules = [...terms, ...(spec?.topologySpreadConstraints ?? [])];
  const ownKeys = [
    ...rules.flatMap((rule) => rule.matchLabelKeys ?? []),
    ...terms.flatMap((term) => term.mismatchLabelKeys ?? []),
  ];
  const matchLabels = Object.fromEntries(Object.entries(labels).filter(([key]) => ownKeys.includes(key)));
  return labelsIn([...rules.map(({ labelSelector }) => labelSelector), { matchLabels }]);
}

export function selectedByPolicy({ spec }: NetworkPolicy): string[] {
  const peers = [
    ...(spec?.ingress ?? []).flatMap(({ from }) => from ?? []),
    ...(spec?.egress ?? []).flatMap(({ to }) => to ?? []),
  ];
  return labelsIn([spec?.podSelector, ...peers.map(({ podSelector }) => podSelector)]);
}

export const selectedByBudget = ({ spec }: DisruptionBudget): string[] => labelsIn([spec?.selector]);

/** The host's Services are read, since only a backend Service says which pod an ExternalName names. */
export const selectedByHostService = ({ spec: { selector = {} } = {} }: Service): string[] =>
  [...HOST_KEYS].flatMap(([key, renamed]) => (renamed in selector ? `${key}=${selector[renamed]}` : []));

/** The keys of those of a pod's labels that its host pod does without. */
export function unselectedKeys({ metadata: { labels = {} } }: Pod, isSelected: (label: string) => boolean): string[] {
  return [...HOST_KEYS.keys()].filter(
    (key) => key in labels && !isSelected(key) && !isSelected(`${key}=${labels[key]}`),
  );
}

export function omittedLabels({ caches, hostCaches }: Tenant, pod: Pod): string[] {
  const selectors = [caches.pods, caches.policies, caches.budgets, hostCaches.services];
  return unselectedKeys(pod, (label) => selectors.some((cache) => cache.has('selects', label)));
}

/** Whether its host pod lacks one of its labels that are among these, as `selectedByPod` writes them. */
export function lacksSelectedLabel(tenant: Tenant, pod: Pod, selected: readonly string[]): boolean {
  const unselected = unselectedKeys(pod, (label) => selected.includes(label));
  const own = [...HOST_KEYS].filter(([key]) => pod.metadata.labels?.[key] !== undefined && !unselected.includes(key));
  const held = own.length > 0 && counterpart(tenant, tenant.hostCaches.pods, pod.metadata)?.metadata.labels;
  return !!held && own.some(([, renamed]) => !(renamed in held));
}

/** Reconciles the pods that a change of a selector gives one of these labels, or takes one from. */
export function watchSelectors(tenant: Tenant, controller: Controller): void {
  const { caches, hostCaches } = tenant;
  function isOutdated(pod: Pod): boolean {
    const own = [...HOST_KEYS].filter(([key]) => pod.metadata.labels?.[key] !== undefined);
    const held = own.length > 0 && counterpart(tenant, hostCaches.pods, pod.metadata)?.metadata.labels;
    if (!held) return false;
    const omitted = omittedLabels(tenant, pod);
    return own.some(([key, renamed]) => renamed in held === omitted.includes(key));
  }
  const outdated = (group: string): ObjectName[] => (group ? namesOf(caches.pods.list().filter(isOutdated)) : []);
  const watch = <T extends KubeObject>(cache: Informer<T>, selected: (object: T) => string[]): unknown =>
    controller.watchGroups(cache, outdated, (object) => (selected(object).length > 0 ? 'selects' : ''));
  watch(caches.pods, selectedByPod);
  watch(caches.policies, selectedByPolicy);
  watch(caches.budgets, selectedByBudget);
  watch(hostCaches.services, selectedByHostService);
}
