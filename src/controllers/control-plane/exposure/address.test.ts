import { expect, test } from '@jest/globals';
import type { Exposure } from '../../../api/exposure.js';
import type { Node, Service } from '../../../kube/resources.js';
import { desiredState } from '../desired-state.fixture.js';
import { type Address, externalAddress, knownHosts, pickNodeHost } from './address.js';

const service = (type = 'ClusterIP', ingress = [{ ip: '192.0.2.1', hostname: 'lb.test' }]): Service => ({
  metadata: { name: 'demo-apiserver' },
  spec: {
    type,
    clusterIPs: ['10.96.0.9'],
    ports: [
      { port: 443, nodePort: 30001 },
      { port: 6443, nodePort: 30002 },
    ],
  },
  status: { loadBalancer: { ingress } },
});

test.each<[Exposure, Address | undefined]>([
  [{}, undefined],
  [{ host: 'api.test' }, { host: 'api.test', port: 6443 }],
  [{ type: 'NodePort' }, { host: '192.0.2.7', port: 30002 }],
  [
    { type: 'NodePort', host: 'api.test' },
    { host: 'api.test', port: 30002 },
  ],
  [{ type: 'LoadBalancer' }, { host: 'lb.test', port: 6443 }],
  [
    { type: 'LoadBalancer', host: 'api.test', port: 443 },
    { host: 'api.test', port: 443 },
  ],
  [
    { type: 'Ingress', host: 'api.test' },
    { host: 'api.test', port: 443 },
  ],
  [
    { type: 'TLSRoute', host: 'api.test', port: 8443 },
    { host: 'api.test', port: 8443 },
  ],
])('%j is reached at %j', (exposure, address) => {
  expect(externalAddress(desiredState({ exposure }), service(exposure.type), '192.0.2.7')).toEqual(address);
});

test('there is no address until the load balancer has one', () => {
  const exposed = desiredState({ exposure: { type: 'LoadBalancer' } });
  expect(externalAddress(exposed, service('LoadBalancer', []))).toBeUndefined();
});

test.each([
  ['demo-apiserver', undefined],
  ['demo-apiserver.team.svc', undefined],
  ['Demo-Apiserver.team.svc.host.test.', undefined],
  ['api.test', { host: 'api.test', port: 8443 }],
])("the Cluster's endpoint %s gives the outside address %j", (host, address) => {
  expect(externalAddress(desiredState({}, { controlPlaneEndpoint: { host, port: 8443 } }), service())).toEqual(address);
});

test("the certificate gets every address, and loses a former load balancer's", () => {
  const from = desiredState({}, { controlPlaneEndpoint: { host: 'api.test' } });
  expect(knownHosts(from, service('LoadBalancer'))).toEqual(['10.96.0.9', 'lb.test', '192.0.2.1', 'api.test']);
  expect(knownHosts(from, service())).toEqual(['10.96.0.9', 'api.test']);
});

test("a node port uses a ready node's outside address, and keeps to it while the node exists", () => {
  const node = (status: string, type: string, address: string): Node => ({
    metadata: { name: address },
    status: { conditions: [{ type: 'Ready', status }], addresses: [{ type, address }] },
  });
  const down = node('False', 'ExternalIP', 'down');
  const nodes = [down, node('True', 'InternalIP', 'inside'), node('True', 'ExternalIP', 'outside')];
  expect([undefined, 'gone', 'down'].map((inUse) => pickNodeHost(nodes, inUse))).toEqual([
    'outside',
    'outside',
    'down',
  ]);
  expect(pickNodeHost([down], undefined)).toBeUndefined();
});
