import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { CORDON_TAINT } from '../../../kube/taints.js';
import { pod, podInputs } from '../../syncer.fixture.js';
import { type PlacementInputs, translatePlacement } from './placement.js';

const place = (spec: Partial<PodSpec>, inputs: Partial<PlacementInputs>) =>
  translatePlacement(pod(spec), podInputs(inputs));
const terms = (...args: Parameters<typeof place>) =>
  place(...args).affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
const is = (key: string, value: string, operator = 'In') => ({ key, operator, values: [value] });
const allowedNodes = { matchLabels: { pool: 'a' } };
const placement = { nodeSelector: { zone: 'x' }, tolerations: [{ key: 'machines' }] };
const machine = { on: 'machine', node: 'worker', placement } as const;

test("the host's scheduler gets the pod's own rules", () => {
  const spec = { nodeSelector: { disk: 'ssd' }, tolerations: [{ key: 'a' }] };
  expect(place(spec, {})).toEqual({ ...spec, affinity: {} });
});

test('no alternative escapes the allowed nodes, and an empty one still matches none', () => {
  const nodeSelectorTerms = [{ matchExpressions: [is('a', '1')] }, { matchFields: [is('metadata.name', 'n')] }, {}];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  expect(terms({ affinity }, { allowedNodes })).toEqual([
    { matchExpressions: [is('a', '1'), is('pool', 'a')] },
    { matchExpressions: [is('pool', 'a')], matchFields: [is('metadata.name', 'n')] },
    {},
  ]);
});

test.each([{ on: 'host' }, { on: 'host', node: 'n' }, machine] as const)('nor does %j', (target) => {
  expect(terms({}, { allowedNodes, target })).toMatchObject([{ matchExpressions: [is('pool', 'a')] }]);
});

test("a named node is reached through the host's scheduler", () => {
  expect(terms({}, { target: { on: 'host', node: 'n' } })).toMatchObject([{ matchFields: [is('metadata.name', 'n')] }]);
});

test('a cordon in the tenant keeps pods off, unless they tolerate it', () => {
  const editedNodes = [{ name: 'n', taints: [CORDON_TAINT] }];
  expect(terms({}, { editedNodes })).toMatchObject([{ matchFields: [is('metadata.name', 'n', 'NotIn')] }]);
  expect(terms({ tolerations: [{ operator: 'Exists' }] }, { editedNodes })).toBeUndefined();
});

test("a Machine's placement replaces the pod's", () => {
  const spec = { nodeSelector: { role: 'web' }, tolerations: [{ operator: 'Exists' }] };
  expect(place(spec, { target: machine })).toEqual({ ...placement, affinity: {} });
});

test.each<[Partial<PodSpec>, boolean]>([
  [{ hostNetwork: true }, true],
  [{ volumes: [{ name: 'a', hostPath: { path: '/' } }] }, true],
  [{ containers: [{ name: 'a', ports: [{ containerPort: 1, hostPort: 1 }] }] }, true],
  [{}, false],
])("whether a pod with %j prefers the host node that has its Machine's address", (spec, prefers) => {
  const { nodeAffinity } = place(spec, { target: machine, lender: () => 'n' }).affinity ?? {};
  const preferred = [{ weight: 100, preference: { matchFields: [is('metadata.name', 'n')] } }];
  expect(nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution).toEqual(prefers ? preferred : undefined);
});

test('the placement is only a preference where it could strand a volume', () => {
  const { nodeSelector, affinity } = place({}, { target: machine, hasBoundClaim: true });
  expect(nodeSelector).toBeUndefined();
  expect(affinity?.nodeAffinity).toEqual({
    preferredDuringSchedulingIgnoredDuringExecution: [
      { weight: 100, preference: { matchExpressions: [is('zone', 'x')] } },
    ],
  });
});
