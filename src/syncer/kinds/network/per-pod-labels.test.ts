import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { LabelSelector } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { hostLabels, hostSelector } from '../../naming.js';
import { hostPod, pod, SEEDED } from '../../syncer.fixture.js';
import * as perPod from './per-pod-labels.js';

const NAME = 'statefulset.kubernetes.io/pod-name';
const INDEX = 'apps.kubernetes.io/pod-index';
const COMPLETION = 'batch.kubernetes.io/job-completion-index';
const metadata = { name: 'any' };

const member = (index: number) =>
  pod({}, { labels: { app: 'db', [NAME]: `db-${index}`, [INDEX]: `${index}`, [COMPLETION]: `${index}` } });

function labelsOnHost(index: number, selected: readonly string[]) {
  const omittedLabels = perPod.unselectedKeys(member(index), (label) => selected.includes(label));
  return hostPod(member(index), { omittedLabels }).metadata.labels;
}

test('the pods of a StatefulSet or an indexed Job share one set of labels on the host, and so one Cilium identity', () => {
  expect(labelsOnHost(0, [])).toEqual(labelsOnHost(1, []));
  expect(labelsOnHost(0, [])).toMatchObject(hostLabels('shop', { app: 'db' }));
});

test("a Service for one pod brings back that pod's label alone", () => {
  const selector = hostLabels('shop', { [NAME]: 'db-1' });
  const selected = perPod.selectedByHostService({ metadata, spec: { selector } });
  expect(labelsOnHost(1, selected)).toEqual({ ...labelsOnHost(1, []), ...selector });
  expect(labelsOnHost(0, selected)).toEqual(labelsOnHost(0, []));
});

test('a rule that takes its values from its own pod brings back those', () => {
  const term = { topologyKey: 'zone', labelSelector: {}, matchLabelKeys: [INDEX, 'app'], mismatchLabelKeys: [NAME] };
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  expect(perPod.selectedByPod(pod({ affinity }, member(2).metadata))).toEqual([`${NAME}=db-2`, `${INDEX}=2`]);
});

test('a selector picks the same pods on the host as in the tenant, wherever it is written', () => {
  const key = fc.constantFrom(NAME, INDEX, COMPLETION, 'app');
  const values = fc.subarray(['db', 'db-0', 'db-1', '0', '1'], { minLength: 1 });
  const requirement = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const term = (labelSelector: LabelSelector) => ({ topologyKey: 'zone', labelSelector });
  const places: ((selector: LabelSelector) => string[])[] = [
    (selector) => perPod.selectedByBudget({ metadata, spec: { selector } }),
    (podSelector) => perPod.selectedByPolicy({ metadata, spec: { podSelector } }),
    (podSelector) => perPod.selectedByPolicy({ metadata, spec: { ingress: [{ from: [{ podSelector }] }] } }),
    (podSelector) => perPod.selectedByPolicy({ metadata, spec: { egress: [{ to: [{ podSelector }] }] } }),
    (one) =>
      perPod.selectedByPod(
        pod({ affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term(one)] } } }),
      ),
    (one) => {
      const preferredDuringSchedulingIgnoredDuringExecution = [{ weight: 1, podAffinityTerm: term(one) }];
      return perPod.selectedByPod(
        pod({ affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution } } }),
      );
    },
    (one) =>
      perPod.selectedByPod(
        pod({ topologySpreadConstraints: [{ ...term(one), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }] }),
      ),
  ];
  fc.assert(
    fc.property(
      fc.array(requirement, { minLength: 1, maxLength: 2 }),
      fc.constantFrom(...places),
      (matchExpressions, place) => {
        const selector = { matchExpressions };
        const picked = [0, 1, 2].map((index) =>
          matches(hostSelector(selector, ['shop']), labelsOnHost(index, place(selector))),
        );
        expect(picked).toEqual([0, 1, 2].map((index) => matches(selector, member(index).metadata.labels)));
      },
    ),
    SEEDED,
  );
});
