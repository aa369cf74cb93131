import { expect, test } from '@jest/globals';
import { matches } from '../../../kube/selectors.js';
import { pod, settings } from '../../syncer.fixture.js';
import { translatePodRules, translateSpread } from './spreading.js';
import { followedLabels } from './translate.js';

const NAMESPACES = ['shop', 'blog', 'wiki'].map((name) => ({
  metadata: { name, labels: { name, 'kubernetes.io/metadata.name': name } },
}));
const labelSelector = { matchLabels: { app: 'web' } };

function translate(term: object, kind: 'podAffinity' | 'podAntiAffinity' = 'podAffinity', asPreferences = false) {
  const rules = { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone', labelSelector, ...term }] };
  const own = pod({ affinity: { [kind]: rules } }, { labels: { app: 'web', version: '1' } });
  return translatePodRules(own, kind, () => NAMESPACES, asPreferences);
}

/** Whether a translated rule selects the host pod of version 2 of the app in a namespace. */
function finds(rules: ReturnType<typeof translate>, { metadata }: { metadata: { name: string; labels: object } }) {
  const other = pod({}, { namespace: metadata.name, labels: { app: 'web', version: '2' } });
  const inputs = { rights: settings(), policyLabels: {}, namespaceLabels: { ...metadata.labels } };
  const terms = rules?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  return terms.some((term) => term.labelSelector && matches(term.labelSelector, followedLabels(other, inputs)));
}

test.each<[object, string[]]>([
  [{}, ['shop']],
  [{ namespaces: ['blog'] }, ['blog']],
  [{ namespaceSelector: {} }, ['shop', 'blog', 'wiki']],
  [{ namespaces: ['blog'], namespaceSelector: { matchLabels: { name: 'wiki' } } }, ['blog', 'wiki']],
  [{ namespaceSelector: { matchLabels: { name: 'none' } } }, []],
  [{ namespaceSelector: { matchLabels: { app: 'web' } } }, []],
  [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'wiki' } } }, ['wiki']],
  [
    { namespaceSelector: { matchExpressions: [{ key: 'name', operator: 'NotIn', values: ['blog'] }] } },
    ['shop', 'wiki'],
  ],
  [{ namespaceSelector: { matchLabels: { name: 'wiki' } }, labelSelector: undefined }, []],
  [{ labelSelector: undefined }, []],
  [{ labelSelector: {} }, ['shop']],
  [{ labelSelector: { matchLabels: { app: 'db' } } }, []],
  [{ matchLabelKeys: ['version'] }, []],
  [{ mismatchLabelKeys: ['version'] }, ['shop']],
])('%j finds version 2 of the app in %j', (given, expected) => {
  for (const rules of [translate(given, 'podAffinity'), translate(given, 'podAntiAffinity')]) {
    expect(NAMESPACES.filter((one) => finds(rules, one)).map(({ metadata }) => metadata.name)).toEqual(expected);
    const [term] = rules?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
    expect(Object.keys(term ?? {})).toEqual(['topologyKey', 'labelSelector']);
  }
});

test("an anti-affinity follows the namespaces' labels after it was translated", () => {
  const rules = translate({ namespaceSelector: { matchLabels: { name: 'wiki' } } }, 'podAntiAffinity');
  expect(finds(rules, { metadata: { name: 'later', labels: { name: 'wiki' } } })).toBe(true);
  expect(finds(rules, { metadata: { name: 'wiki', labels: {} } })).toBe(false);
});

test('a preference counts a namespace once, by its name or by the labels that it has later', () => {
  const podAffinityTerm = {
    topologyKey: 'zone',
    labelSelector,
    namespaces: ['blog'],
    namespaceSelector: { matchLabels: { team: 'a' } },
  };
  const podAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 7, podAffinityTerm }] };
  const rules = translatePodRules(pod({ affinity: { podAffinity } }), 'podAffinity', () => [], false);
  const weights = (name: string, labels: object) =>
    rules?.preferredDuringSchedulingIgnoredDuringExecution?.flatMap(({ weight, podAffinityTerm: term }) =>
      finds({ requiredDuringSchedulingIgnoredDuringExecution: [term] }, { metadata: { name, labels } }) ? weight : [],
    );
  expect([weights('blog', { team: 'a' }), weights('later', { team: 'a' }), weights('wiki', {})]).toEqual([
    [7],
    [7],
    [],
  ]);
});

test('a rule that the tenant has enforced is only a preference on the host', () => {
  const [podAffinityTerm] = translate({})?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  expect(translate({}, 'podAffinity', true)).toEqual({
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }],
  });
});

test('softened spread constraints stay valid', () => {
  const both = { maxSkew: 1, topologyKey: 'zone', labelSelector };
  const spread = pod({
    topologySpreadConstraints: [
      { ...both, whenUnsatisfiable: 'ScheduleAnyway' },
      { ...both, whenUnsatisfiable: 'DoNotSchedule', minDomains: 2 },
    ],
  });
  expect(translateSpread(spread, false)).toHaveLength(2);
  expect(translateSpread(spread, true)).toMatchObject([{ whenUnsatisfiable: 'ScheduleAnyway', minDomains: undefined }]);
});
