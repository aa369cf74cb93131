import { expect, test } from '@jest/globals';
import type { Exposure } from '../../../api/exposure.js';
import type { Service } from '../../../kube/resources.js';
import { type BalancerState, isPickedPort, needsSecondService, pickPort } from './load-balancer.js';
import { balancerService } from './resources.js';

const K3S = [{ metadata: { name: 'a' }, spec: { providerID: 'k3s://a' } }];
const type = 'LoadBalancer';

test.each<[Exposure, Partial<BalancerState>, boolean]>([
  [{ type }, {}, false],
  [{ type }, { hostNodes: K3S }, true],
  [{ type }, { isAtNodes: true }, true],
  [{ type }, { hostNodes: K3S, hasBothPorts: true }, false],
  [{ type, service: { loadBalancerClass: 'example.com/cloud' } }, { hostNodes: K3S }, false],
  [{ type, service: { loadBalancerClass: 'io.cilium/node' } }, {}, true],
  [{ type, service: { port: 8443 } }, { hasBothPorts: true }, true],
  [{ type: 'NodePort', service: { port: 8443 } }, { hostNodes: K3S }, false],
])('%j, with %j, needs a second Service: %s', (exposure, state, wanted) => {
  const cloud = { hostNodes: [], isAtNodes: false, hasBothPorts: false };
  expect(needsSecondService(exposure, { ...cloud, ...state })).toBe(wanted);
});

const at = (namespace: string) => ({ namespace, name: 'demo-apiserver-lb' });
const holding = (namespace: string, port: number, creationTimestamp = '2030-01-01T00:00:00Z'): Service => ({
  metadata: { ...at(namespace), creationTimestamp },
  spec: { type, ports: [{ port }] },
});

test('each tenant gets a port of its own, and keeps it', () => {
  const services: Service[] = [];
  for (let index = 0; index < 200; index++) services.push(holding(`n${index}`, pickPort(at(`n${index}`), services)));
  const ports = services.map(({ spec }) => spec?.ports?.[0]?.port ?? 0);
  expect([new Set(ports).size, ports.every(isPickedPort)]).toEqual([200, true]);
  const left = services.slice(100);
  expect(left.map(({ metadata }) => pickPort(metadata, left))).toEqual(ports.slice(100));
});

test('of two with the same port, the younger moves', () => {
  const services = [holding('a', 62500, '2030-01-02T00:00:00Z'), holding('b', 62500)];
  expect([pickPort(at('a'), services) === 62500, pickPort(at('b'), services)]).toEqual([false, 62500]);
});

test('a port that was given is not kept once the setting is gone', () => {
  expect(isPickedPort(pickPort(at('a'), [holding('a', 443)]))).toBe(true);
});

test("the second Service has one port, and all of the user's settings", () => {
  const service = { annotations: { a: 'b' }, nodePort: 30443, loadBalancerSourceRanges: ['192.0.2.0/24'] };
  const { metadata, spec } = balancerService({ cluster: 'demo', spec: { exposure: { type, service } } }, 62001);
  expect(metadata).toMatchObject({ name: 'demo-apiserver-lb', annotations: { a: 'b' } });
  expect(spec).toMatchObject({ type, loadBalancerSourceRanges: ['192.0.2.0/24'] });
  expect(spec?.ports).toEqual([{ name: 'api', port: 62001, protocol: 'TCP', targetPort: 6443, nodePort: 30443 }]);
});
