import type { KubeObject } from '../../../kube/objects.js';
import type { Affinity, LabelSelector, Pod, PodSpec } from '../../../kube/resources.js';
import { matches, type Requirement, requirementsOf } from '../../../kube/selectors.js';
import { hostSelector } from '../../naming.js';
import { allowOnly } from '../../refusal.js';

// Rules about other pods. All of a tenant's pods share one host namespace, which keeps other tenants out of
// them, and the tenant's own namespaces become a label test.

type PodRules = NonNullable<Affinity['podAffinity']>;
type Term = NonNullable<PodRules['requiredDuringSchedulingIgnoredDuringExecution']>[number];
type Selecting = Pick<Term, 'labelSelector' | 'matchLabelKeys' | 'mismatchLabelKeys'>;

const SELECTING = ['labelSelector', 'matchLabelKeys', 'mismatchLabelKeys'];

/** No selector matches no pod, and stays none. */
function ruleSelector(pod: Pod, rule: Selecting, namespaces: readonly string[] | 'all'): LabelSelector | undefined {
  if (!rule.labelSelector || namespaces.length === 0) return undefined;
  const own = (keys: readonly string[] | undefined, operator: string): Requirement[] =>
    Object.entries(pod.metadata.labels ?? {}).flatMap(([key, value]) =>
      keys?.includes(key) ? { key, operator, values: [value] } : [],
    );
  const tests = [
    ...requirementsOf(rule.labelSelector),
    ...own(rule.matchLabelKeys, 'In'),
    ...own(rule.mismatchLabelKeys, 'NotIn'),
  ];
  return hostSelector({ matchExpressions: tests }, namespaces);
}

function namespacesOf(
  pod: Pod,
  { namespaces = [], namespaceSelector }: Term,
  all: () => readonly KubeObject[],
): string[] | 'all' {
  if (!namespaceSelector) return namespaces.length > 0 ? namespaces : [pod.metadata.namespace ?? ''];
  if (requirementsOf(namespaceSelector).length === 0) return 'all';
  const selected = all().filter(({ metadata }) => matches(namespaceSelector, metadata.labels));
  return [...new Set([...namespaces, ...selected.map(({ metadata }) => metadata.name)])].sort();
}

/** @param asPreferences The tenant's scheduler has already enforced them among Machines. */
export function translatePodRules(
  pod: Pod,
  rules: PodRules | undefined,
  namespaces: () => readonly KubeObject[],
  asPreferences: boolean,
): PodRules | undefined {
  if (!rules) return undefined;
  const translate = (term: Term): Term => ({
    ...allowOnly('spec.affinity', term, ['topologyKey'], [...SELECTING, 'namespaces', 'namespaceSelector']),
    labelSelector: ruleSelector(pod, term, namespacesOf(pod, term, namespaces)),
  });
  const required = (rules.requiredDuringSchedulingIgnoredDuringExecution ?? []).map(translate);
  const preferred = (rules.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(
    ({ weight, podAffinityTerm }) => ({
      weight,
      podAffinityTerm: translate(podAffinityTerm),
    }),
  );
  const softened = asPreferences ? required.map((podAffinityTerm) => ({ weight: 100, podAffinityTerm })) : [];
  return {
    requiredDuringSchedulingIgnoredDuringExecution: asPreferences ? undefined : required,
    preferredDuringSchedulingIgnoredDuringExecution: [...softened, ...preferred],
  };
}

export function translateSpread(pod: Pod, asPreferences: boolean): PodSpec['topologySpreadConstraints'] {
  const constraints = pod.spec?.topologySpreadConstraints?.map((constraint) => ({
    ...allowOnly(
      'spec.topologySpreadConstraints',
      constraint,
      ['maxSkew', 'topologyKey', 'whenUnsatisfiable', 'minDomains', 'nodeAffinityPolicy', 'nodeTaintsPolicy'],
      SELECTING,
    ),
    labelSelector: ruleSelector(pod, constraint, [pod.metadata.namespace ?? '']),
    ...(asPreferences && { whenUnsatisfiable: 'ScheduleAnyway', minDomains: undefined }),
  }));
  // Softening can make two alike, which the host refuses.
  return (
    constraints && [...new Map(constraints.map((one) => [`${one.topologyKey} ${one.whenUnsatisfiable}`, one])).values()]
  );
}
