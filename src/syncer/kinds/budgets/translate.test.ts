import { expect, test } from '@jest/globals';
import type { DisruptionBudget } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { HOST_SCOPE, hostPod, pod } from '../../syncer.fixture.js';
import { translateBudget } from './translate.js';

const translate = (spec: DisruptionBudget['spec'], observedGeneration = 2) =>
  translateBudget(HOST_SCOPE, {
    metadata: { namespace: 'shop', name: 'web', generation: 2 },
    spec: { selector: {}, ...spec },
    status: { observedGeneration, desiredHealthy: 3, currentHealthy: 4, disruptionsAllowed: 1, expectedPods: 4 },
  })?.spec;

test("the host gets a number of pods, and never one that the tenant's controller worked out for an earlier spec", () => {
  const kept = [
    translate({ maxUnavailable: 1 }),
    translate({ minAvailable: '75%' }),
    translate({ minAvailable: 2 }, 1),
    translate({ maxUnavailable: 1 }, 1),
  ];
  expect(kept.map((spec) => spec && [spec.minAvailable, spec.maxUnavailable])).toEqual([
    [3, undefined],
    [3, undefined],
    [2, undefined],
    undefined,
  ]);
});

test('an empty selector covers its own namespace, and none covers nothing', () => {
  const covered = (namespace: string) =>
    matches(translate({})?.selector, hostPod(pod({}, { namespace })).metadata.labels);
  expect([covered('shop'), covered('blog'), translate({ selector: undefined })]).toEqual([true, false, undefined]);
});
