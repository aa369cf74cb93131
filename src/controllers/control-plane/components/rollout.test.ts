import { expect, test } from '@jest/globals';
import type { Deployment } from '../../../kube/resources.js';
import { isRolledOut } from '../../../kube/workloads.js';
import { NOW, secondsAgo } from '../desired-state.fixture.js';
import { planRollout } from './rollout.js';

/** The image stands for what the provider chooses, the inputs for what the user does. */
function planned(image = 'old', inputs = 'same') {
  const template = { metadata: { annotations: {} }, spec: { containers: [{ name: 'main', image }] } };
  const object: Deployment = { metadata: { name: 'demo' }, spec: { replicas: 1, selector: {}, template } };
  return { object, inputs };
}

const applied = (after?: string) => planRollout(planned(), undefined, after, NOW).workload;

test('the stored digest never changes, or every tenant would restart', () => {
  const stored = (after?: string) => applied(after).metadata.annotations?.['nested.cluster.x-k8s.io/inputs'];
  expect([stored(), stored('2020-01-01T00:00:00Z')]).toEqual(['9daad7df17b23893', '44a62cd1c8a24a5d']);
});

test('a settled workload stays as it is', () => {
  expect(planRollout(planned(), applied(), undefined, NOW)).toEqual({ workload: applied(), isHeldBack: false });
});

test.each([
  ['is held', 'same', undefined, true],
  ['is held while a request is not due', 'same', secondsAgo(-1), true],
  ['goes out once a request is due', 'same', secondsAgo(0), false],
  ["goes out with the user's own change", 'changed', undefined, false],
])("a newer provider's template %s", (_, inputs, after, isHeldBack) => {
  expect(planRollout(planned('new', inputs), applied(), after, NOW).isHeldBack).toBe(isHeldBack);
});

test('a request restarts pods that would otherwise be the same', () => {
  const live = applied(secondsAgo(60));
  expect(planRollout(planned(), live, secondsAgo(1), NOW).workload.spec?.template).not.toEqual(live.spec?.template);
});

test.each([
  ['kept', secondsAgo(60)],
  ['removed', undefined],
  ['postponed', secondsAgo(-60)],
  ['moved back', secondsAgo(120)],
])('an answered request that is %s restarts nothing', (_, after) => {
  const live = applied(secondsAgo(60));
  expect(planRollout(planned(), live, after, NOW).workload).toEqual(live);
});

test.each([
  [{}, true],
  [{ observedGeneration: 1 }, false],
  [{ replicas: 2 }, false],
  [{ updatedReplicas: 0 }, false],
  [{ readyReplicas: undefined }, false],
])('with %j, rolled out is %s', (change, expected) => {
  const status = { observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, ...change };
  expect(isRolledOut({ ...planned().object, metadata: { name: 'demo', generation: 2 }, status })).toBe(expected);
});
