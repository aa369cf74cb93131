import { expect, test } from '@jest/globals';
import { matches } from '../../../kube/selectors.js';
import { hostLabels } from '../../naming.js';
import { pod } from '../../syncer.fixture.js';
import { translatePodRules, translateSpread } from './spreading.js';

const NAMESPACES = ['shop', 'blog', 'wiki'].map((name) => ({ metadata: { name, labels: { name } } }));
const labelSelector = { matchLabels: { app: 'web' } };
const own = pod({}, { labels: { app: 'web', version: '1' } });
const translate = (term: object, asPreferences = false) =>
  translatePodRules(
    own,
    { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone', labelSelector, ...term }] },
    () => NAMESPACES,
    asPreferences,
  );

test.each<[object, string[]]>([
  [{}, ['shop']],
  [{ namespaces: ['blog'] }, ['blog']],
  [{ namespaceSelector: {} }, ['shop', 'blog', 'wiki']],
  [{ namespaces: ['blog'], namespaceSelector: { matchLabels: { name: 'wiki' } } }, ['blog', 'wiki']],
  [{ namespaceSelector: { matchLabels: { name: 'none' } } }, []],
  [{ labelSelector: undefined }, []],
  [{ labelSelector: {} }, ['shop']],
  [{ labelSelector: { matchLabels: { app: 'db' } } }, []],
  [{ matchLabelKeys: ['version'] }, []],
  [{ mismatchLabelKeys: ['version'] }, ['shop']],
])('%j finds version 2 of the app in %j', (given, expected) => {
  const [term] = translate(given)?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const finds = (namespace: string) =>
    term?.labelSelector && matches(term.labelSelector, hostLabels(namespace, { app: 'web', version: '2' }));
  expect(NAMESPACES.map(({ metadata }) => metadata.name).filter(finds)).toEqual(expected);
  expect(Object.keys(term ?? {})).toEqual(['topologyKey', 'labelSelector']);
});

test('a rule that the tenant has enforced is only a preference on the host', () => {
  const [podAffinityTerm] = translate({})?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  expect(translate({}, true)).toEqual({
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
