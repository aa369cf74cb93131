import { describe, expect, test } from '@jest/globals';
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

const SPREAD = { topologySpreadConstraints: [{ topologyKey: 'a', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }] };

test.each<[Partial<PodSpec>, boolean, boolean]>([
  [{}, true, true],
  [SPREAD, false, true],
  [SPREAD, true, false],
  [{ affinity: { podAntiAffinity: {} } }, true, false],
  [{ ...SPREAD, hostNetwork: true }, true, true],
  [{ ...SPREAD, volumes: [{ name: 'a', hostPath: { path: '/' } }] }, true, true],
  [{ ...SPREAD, containers: [{ name: 'a', ports: [{ containerPort: 1, hostPort: 1 }] }] }, true, true],
])("with %j, and its Machine's host node shared %s, a pod prefers that node: %s", (spec, isShared, prefers) => {
  const { nodeAffinity } = place(spec, { target: machine, lender: () => ({ name: 'n', isShared }) }).affinity ?? {};
  const preferred = [{ weight: 100, preference: { matchFields: [is('metadata.name', 'n')] } }];
  expect(nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution).toEqual(prefers ? preferred : undefined);
});

test("a pod that the host has found no room for names no node, so that the host's autoscaler sees it", () => {
  const waiting = { ...pod(), status: { reason: 'UnschedulableOnHost' } };
  const inputs = podInputs({ target: machine, lender: () => ({ name: 'n', isShared: false }) });
  expect(translatePlacement(waiting, inputs).affinity).toEqual({});
});

describe('a topologyKey that only the tenant has put on a Node', () => {
  const editedNodes = [{ name: 'n', labels: { rack: '1', zone: 'x' }, ownKeys: ['rack'] }];
  const apart = (topologyKey: string) => ({
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey }] } },
  });
  const spread = (whenUnsatisfiable: string) => ({
    topologySpreadConstraints: [{ topologyKey: 'rack', maxSkew: 1, whenUnsatisfiable }],
  });

  test.each([apart('rack'), spread('DoNotSchedule')])('is refused in %j', (spec) => {
    expect(() => place(spec, { editedNodes })).toThrow('The topologyKey rack is refused: Node n got that label');
  });

  test.each([
    [apart('zone'), {}],
    [spread('ScheduleAnyway'), {}],
    [apart('rack'), { target: machine }],
  ])('does not hold up %j with %j', (spec, inputs) => {
    expect(() => place(spec, { editedNodes, ...inputs })).not.toThrow();
  });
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
