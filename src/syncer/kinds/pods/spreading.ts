import type { KubeObject } from '../../../kube/objects.js';
import type { Affinity, LabelSelector, Pod, PodSpec } from '../../../kube/resources.js';
import { allOf, matches, type Requirement, requirementsOf } from '../../../kube/selectors.js';
import { hostNamespaceKey, hostSelector, NAMESPACE_LABEL } from '../../naming.js';
import { allowOnly, unsupported } from '../../refusal.js';
import type { EditedNode } from './node-rules.js';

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

/** Selectors that share no pod, and together select what a term does, whatever labels the namespaces get later. */
function lastingSelectors(pod: Pod, term: Term): (LabelSelector | undefined)[] {
  const tests = requirementsOf(term.namespaceSelector).map((test) => ({ ...test, key: hostNamespaceKey(test.key) }));
  const anywhere = ruleSelector(pod, term, 'all');
  if (tests.length === 0 || !anywhere)
    return [
      ruleSelector(
        pod,
        term,
        namespacesOf(pod, term, () => []),
      ),
    ];
  const labelled = allOf(anywhere, { matchExpressions: tests });
  if (!term.namespaces?.length) return [labelled];
  const unlisted = { key: NAMESPACE_LABEL, operator: 'NotIn', values: term.namespaces };
  return [ruleSelector(pod, term, term.namespaces), allOf(labelled, { matchExpressions: [unlisted] })];
}

const requiredTerms = ({ spec }: Pod): Term[] =>
  [spec?.affinity?.podAffinity, spec?.affinity?.podAntiAffinity].flatMap(
    (rules) => rules?.requiredDuringSchedulingIgnoredDuringExecution ?? [],
  );

/** For each term of a required affinity that selects namespaces by their labels, those that it selects now. */
export const selectedNamespaces = (pod: Pod, all: () => readonly KubeObject[]): (string[] | 'all')[] =>
  (pod.spec?.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []).flatMap((term) =>
    requirementsOf(term.namespaceSelector).length > 0 ? [namespacesOf(pod, term, all)] : [],
  );

/** The topology keys of the rules about other pods that a scheduler must not break. */
export function requiredTopologyKeys(pod: Pod): string[] {
  const spread = pod.spec?.topologySpreadConstraints?.filter((one) => one.whenUnsatisfiable === 'DoNotSchedule') ?? [];
  return [...requiredTerms(pod), ...spread].map(({ topologyKey }) => topologyKey);
}

/** The host's scheduler would find no such label, and then break an anti-affinity without a word. */
export function refuseOwnTopology(pod: Pod, edited: readonly EditedNode[]): void {
  for (const topologyKey of requiredTopologyKeys(pod)) {
    const node = edited.find(({ ownKeys }) => ownKeys?.includes(topologyKey));
    if (!node) continue;
    const why = `Node ${node.name} got that label in this cluster, and the host's scheduler cannot see it. Use a label of the host's, or Machines`;
    throw unsupported(`The topologyKey ${topologyKey}`, why);
  }
}

/** @param asPreferences The tenant's scheduler has already enforced them among Machines. */
export function translatePodRules(
  pod: Pod,
  kind: 'podAffinity' | 'podAntiAffinity',
  namespaces: () => readonly KubeObject[],
  asPreferences: boolean,
): PodRules | undefined {
  const rules = pod.spec?.affinity?.[kind];
  if (!rules) return undefined;
  const passed = (term: Term): Pick<Term, 'topologyKey'> =>
    allowOnly('spec.affinity', term, ['topologyKey'], [...SELECTING, 'namespaces', 'namespaceSelector']);
  const lasting = (term: Term): Term[] =>
    lastingSelectors(pod, term).map((labelSelector) => ({ ...passed(term), labelSelector }));
  // One pod must match all the terms of a required affinity, so those cannot be split.
  const required = (rules.requiredDuringSchedulingIgnoredDuringExecution ?? []).flatMap((term) =>
    kind === 'podAffinity'
      ? { ...passed(term), labelSelector: ruleSelector(pod, term, namespacesOf(pod, term, namespaces)) }
      : lasting(term),
  );
  const preferred = (rules.preferredDuringSchedulingIgnoredDuringExecution ?? []).flatMap(
    ({ weight, podAffinityTerm: term }) => lasting(term).map((podAffinityTerm) => ({ weight, podAffinityTerm })),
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
