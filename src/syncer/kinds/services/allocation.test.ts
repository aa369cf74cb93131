import { expect, test } from '@jest/globals';
import { candidates, withNodePorts } from './allocation.js';

const held = {
  clusterIP: '10.96.0.2',
  healthCheckNodePort: 30009,
  ports: [
    { port: 53, protocol: 'UDP', nodePort: 30001 },
    { port: 53, protocol: 'TCP', nodePort: 30002 },
  ],
};

test.each([
  ['ClusterIP', undefined, undefined],
  ['NodePort', 30002, undefined],
  ['LoadBalancer', 30002, 30009],
])('a %s Service takes node port %s and health port %s', (type, nodePort, healthCheckNodePort) => {
  const spec = { type, externalTrafficPolicy: 'Local', ports: [{ port: 53 }, { port: 80 }] };
  expect(withNodePorts(spec, held)).toEqual({
    ...spec,
    healthCheckNodePort,
    ports: [{ port: 53, nodePort }, { port: 80 }],
  });
});

test("the tenant's numbers are tried first, and its address is given up last", () => {
  const tried = candidates({ type: 'NodePort', clusterIP: '10.96.0.1', ports: [{ port: 53, nodePort: 30000 }] }, held);
  expect(tried.map(({ clusterIP, ports }) => `${clusterIP} ${ports?.[0]?.nodePort}`)).toEqual([
    '10.96.0.1 30000',
    '10.96.0.1 30002',
    '10.96.0.2 30000',
    '10.96.0.2 30002',
  ]);
});

test('nothing is tried twice', () => {
  expect(candidates({ clusterIP: '10.96.0.1', ports: [{ port: 80 }] })).toHaveLength(2);
});
