import { expect, test } from '@jest/globals';
import type { Node } from '../../kube/resources.js';
import { settings } from '../syncer.fixture.js';
import { portRequest, withKubeletPort } from './assignment.js';

const host = 'capn-demo.capn-system.svc';
const open = settings({
  kubeletPorts: {
    nodePorts: [30_001, 30_002],
    addresses: [],
    gatewayPort: 11_000,
    gatewayNamespace: 'capn-system',
    host,
  },
});
const node = (name: string, address: string, dns = open.gatewayHost, Port = 10_250): Node => ({
  metadata: { name, creationTimestamp: '2030-01-01T00:00:00Z' },
  status: {
    addresses: [
      { type: 'InternalIP', address },
      { type: 'InternalDNS', address: dns },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port } },
  },
});
const nodes = [
  node('a-foreign', '10.0.0.1', 'elsewhere.test'),
  node('b', '10.0.0.1', host, 30_002),
  node('c', '10.0.0.2'),
  node('d', '10.0.0.1'),
  node('e', '10.0.0.1'),
];

test('it asks for as many ports as our Nodes share an address', () => {
  expect(portRequest(nodes, open)).toEqual({ kubeletPorts: '3', addresses: '10.0.0.1,10.0.0.2' });
});

test('Nodes at one address get different ports while there are any, and the name that has those ports', () => {
  expect(nodes.map((one) => ({ ...one, status: withKubeletPort(one, () => nodes, open) }))).toEqual([
    nodes[0],
    node('b', '10.0.0.1', host, 30_001),
    node('c', '10.0.0.2', host, 30_001),
    node('d', '10.0.0.1', host, 30_002),
    nodes[4],
  ]);
});
