import { describe, expect, test } from '@jest/globals';
import type { Node, Service, ServiceSpec } from '../../../kube/resources.js';
import { RESERVATION_LABEL } from '../services/reservation.js';
import { allowedNodePorts, egressTo, heldNodePorts, stillHeld } from './node-ports.js';

const node = (...addresses: string[]): Node => ({
  metadata: { name: 'node' },
  status: {
    addresses: [
      { type: 'Hostname', address: '10.0.0.99' },
      ...addresses.map((address) => ({ type: 'InternalIP', address })),
    ],
  },
});
const NODES = [node('10.0.0.1', 'fd00::1'), node('10.0.0.2', 'fd00::2')];
const V4 = ['10.0.0.1/32', '10.0.0.2/32'];
const service = (spec: ServiceSpec, labels = {}): Service => ({
  metadata: { name: 'web', labels },
  spec: { type: 'NodePort', ipFamilies: ['IPv4'], ...spec },
});
const at = (nodePort: number, protocol = 'TCP') => ({ ports: [{ port: 80, protocol, nodePort }] });
const tcp = (port: number) => ({ protocol: 'TCP', port });

describe('the node ports that pods may dial', () => {
  test("are those of the host's Services, each in its own protocol and IP families", () => {
    const services = [
      service({ ...at(30001, 'UDP'), ipFamilies: ['IPv6'] }),
      service({ ...at(30002), type: 'LoadBalancer', externalTrafficPolicy: 'Local', healthCheckNodePort: 30003 }),
      service({ type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ports: [{ port: 80 }] }),
      service(at(30004), { [RESERVATION_LABEL]: 'NodePort' }),
    ];
    expect(heldNodePorts(services, NODES)).toEqual([
      { addresses: V4, ports: [tcp(30002), tcp(30003)] },
      { addresses: ['fd00::1/128', 'fd00::2/128'], ports: [{ protocol: 'UDP', port: 30001 }] },
    ]);
  });

  test('never make a rule with no address or no port, which would allow them all', () => {
    expect(egressTo(heldNodePorts([service(at(30001))], []))).toEqual([]);
    expect(egressTo([{ addresses: V4, ports: [] }])).toEqual([]);
  });

  test("are only those that a tenant's rule allows, at the addresses of that rule", () => {
    const open = [{ addresses: V4, ports: [tcp(30001), tcp(30002), tcp(30003)] }];
    const rules = [
      { blocks: [{ cidr: '10.0.0.0/8', except: ['10.0.0.2/32'] }], ports: [{ port: 30000, endPort: 30002 }] },
      {
        blocks: [{ cidr: '10.0.0.2/32' }],
        ports: [{ port: 30002 }, { port: 30003, protocol: 'UDP' }, { port: 'web' }],
      },
    ];
    expect(allowedNodePorts(open, rules)).toEqual([
      { addresses: ['10.0.0.1/32'], ports: [tcp(30001)] },
      { addresses: V4, ports: [tcp(30002)] },
      { addresses: [], ports: [tcp(30003)] },
    ]);
  });

  test('lose a port and a node that the host no longer has, and gain none', () => {
    const held = heldNodePorts([service(at(30002)), service(at(30003))], [node('10.0.0.2'), node('10.0.0.3')]);
    expect(stillHeld({ addresses: V4, ports: [tcp(30001), tcp(30002)] }, held)).toEqual([
      { addresses: ['10.0.0.2/32'], ports: [tcp(30002)] },
    ]);
  });
});
