import { expect, test } from '@jest/globals';
import { AUTOSCALER_ANNOTATION, type Machine, type MachineDeployment } from '../../api/cluster-api.js';
import { ZONE_LABEL } from '../../api/labels.js';
import { failureDomainsOf, nodeModeOf } from './nodes.js';

const metadata = { name: 'a' };
const leaving = { deletionTimestamp: '2030-01-01T00:00:00Z' };
const machine = (more = {}) => ({ metadata: { ...metadata, ...more }, spec: {} }) as Machine;
const deployment = (replicas: number, more = {}) =>
  ({ metadata: { ...metadata, ...more }, spec: { replicas } }) as MachineDeployment;

test.each([
  ['nothing', [], [], 'Used'],
  ['a Machine', [machine()], [], 'Machines'],
  ['only a leaving Machine', [machine(leaving)], [deployment(0)], 'Used'],
  ['replicas to come', [], [deployment(1)], 'Machines'],
  ['a leaving deployment', [], [deployment(1, leaving)], 'Used'],
  ['an autoscaler', [], [deployment(0, { annotations: { [AUTOSCALER_ANNOTATION]: '3' } })], 'Machines'],
])('Auto with %s', (_what, machines, deployments, expected) => {
  expect(nodeModeOf({ metadata }, machines, deployments)).toBe(expected);
  expect(nodeModeOf({ metadata, spec: { nodes: { mode: 'All' } } }, machines, deployments)).toBe('All');
});

test('failure domains are the zones of the allowed nodes, and never an empty list', () => {
  const nodes = ['b', 'a', 'b', ''].map((zone) => ({ metadata: { name: zone, labels: { [ZONE_LABEL]: zone } } }));
  const within = (zone: string) => ({
    metadata,
    spec: { nodes: { selector: { matchLabels: { [ZONE_LABEL]: zone } } } },
  });
  expect(failureDomainsOf({ metadata }, nodes)).toEqual([{ name: 'a' }, { name: 'b' }]);
  expect(failureDomainsOf(within('b'), nodes)).toEqual([{ name: 'b' }]);
  expect(failureDomainsOf(within('c'), nodes)).toBeUndefined();
});
