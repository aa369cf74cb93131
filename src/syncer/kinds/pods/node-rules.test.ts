import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { matchesTerm, type NodeAffinity, selectsNode } from '../../../kube/node-affinity.js';
import { repels } from '../../../kube/taints.js';
import { pod, SEEDED } from '../../syncer.fixture.js';
import { type EditedNode, HOSTNAME_LABEL, nodeRules } from './node-rules.js';

const key = fc.constantFrom('a', 'b');
const value = fc.constantFrom('1', '2');
const labels = fc.dictionary(key, value, { noNullPrototype: true });
const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt');
const term = fc.record({
  matchExpressions: fc.array(fc.record({ key, operator, values: value.map((one) => [one]) }), { maxLength: 2 }),
});
const spec = fc.record({
  nodeSelector: labels,
  tolerations: fc.array(fc.record({ key }), { maxLength: 1 }),
  affinity: fc.record({
    nodeAffinity: fc.record(
      {
        requiredDuringSchedulingIgnoredDuringExecution: fc.record({
          nodeSelectorTerms: fc.array(term, { minLength: 1, maxLength: 2 }),
        }),
        preferredDuringSchedulingIgnoredDuringExecution: fc.array(
          fc.record({ weight: fc.constant(7), preference: term }),
          { maxLength: 2 },
        ),
      },
      { requiredKeys: [] },
    ),
  }),
});
const node = fc.record({
  onHost: labels,
  own: labels,
  taints: fc.array(fc.record({ key, effect: fc.constantFrom('NoSchedule', 'NoExecute') }), { maxLength: 1 }),
  hasHostname: fc.boolean(),
});

const score = (affinity: NodeAffinity | undefined, on: Parameters<typeof matchesTerm>[1]) =>
  affinity?.preferredDuringSchedulingIgnoredDuringExecution?.filter(({ preference }) => matchesTerm(preference, on))
    .length ?? 0;

test("the host's scheduler allows and prefers the nodes that the tenant's would", () => {
  fc.assert(
    fc.property(spec, fc.array(node, { minLength: 1, maxLength: 4 }), (asked, given) => {
      const nodes = given.map(({ onHost, own, taints, hasHostname }, index) => {
        const hostname = hasHostname ? `host-${index}` : undefined;
        const host = { name: `node-${index}`, labels: { ...onHost, ...(hostname && { [HOSTNAME_LABEL]: hostname }) } };
        return {
          host,
          name: host.name,
          hostname,
          labels: { ...host.labels, ...own },
          ownKeys: Object.keys(own),
          taints,
        };
      });
      const edited = nodes.filter(({ ownKeys, taints }) => ownKeys.length + taints.length > 0);
      const { nodeSelector, nodeAffinity } = nodeRules(pod(asked), edited);
      for (const one of nodes) {
        expect(selectsNode({ nodeSelector, affinity: { nodeAffinity } }, one.host)).toBe(
          selectsNode(asked, one) && !repels(one.taints, asked.tolerations),
        );
        expect(score(nodeAffinity, one.host)).toBe(score(asked.affinity.nodeAffinity, one));
      }
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

const NOT_THERE = { matchExpressions: [{ key: HOSTNAME_LABEL, operator: 'NotIn', values: ['h'] }] };
const rulesWith = (edit: Partial<EditedNode>) => nodeRules(pod(), [{ name: 'n', hostname: 'h', ...edit }]).nodeAffinity;

test('PreferNoSchedule is a preference', () => {
  expect(rulesWith({ taints: [{ key: 'a', effect: 'PreferNoSchedule' }] })).toEqual({
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: NOT_THERE }],
  });
});

test("no pod is sent to a host node whose name a user's Node has", () => {
  expect(rulesWith({ isTaken: true })).toEqual({
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [NOT_THERE] },
  });
});
