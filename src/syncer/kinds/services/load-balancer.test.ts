import { expect, test } from '@jest/globals';
import type { Node, Service, ServiceSpec } from '../../../kube/resources.js';
import { HOST_SCOPE, settings, wire } from '../../syncer.fixture.js';
import { type ServiceContext, translateService } from './translate.js';
import { narrowedService } from './withdrawal.js';

const node = (providerID: string): Node => ({
  metadata: { name: 'a' },
  spec: { providerID },
  status: { addresses: [{ type: 'InternalIP', address: '192.0.2.7' }] },
});
const HOSTS = { cloud: [node('aws:///a')], k3s: [node('k3s://a')] };

const balancer = (port: number, spec: ServiceSpec = {}, annotations = {}): Service => ({
  metadata: { namespace: 'shop', name: 'web', annotations },
  spec: { type: 'LoadBalancer', ports: [{ port }], ...spec },
});
const translate = (service: Service, context: ServiceContext, allowedLoadBalancerPorts?: string[]) =>
  translateService(HOST_SCOPE, service, settings({ allowedLoadBalancerPorts }), context);

test.each<[keyof typeof HOSTS, number[], string[], string]>([
  ['cloud', [53, 80, 443, 5432], [], 'LoadBalancer'],
  ['cloud', [22, 2379, 6443, 10250, 30080], [], 'NodePort'],
  ['cloud', [22, 30080], ['22', '30000-30100'], 'LoadBalancer'],
  ['k3s', [22, 80, 443, 5432, 6443, 10250, 30080], [], 'NodePort'],
  ['k3s', [8000, 8099], ['8000-8099'], 'LoadBalancer'],
  ['k3s', [7999, 8100], ['8000-8099'], 'NodePort'],
  ['k3s', [80], ['*'], 'LoadBalancer'],
])('on %s, the ports %j with %j allowed give the host a %s', (host, ports, allowed, type) => {
  for (const port of ports) {
    const translated = translate(balancer(port), { hostNodes: HOSTS[host] }, allowed);
    expect([translated.host.spec?.type, !!translated.refusal]).toEqual([type, type === 'NodePort']);
  }
});

test("a load balancer that turns up at a node's address is withheld, and stays so", () => {
  const hostNodes = HOSTS.cloud;
  const status = { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } };
  const first = translate(balancer(80), { hostNodes }).host;
  const second = translate(balancer(80), { hostNodes, live: { ...first, status } }).host;
  expect([first.spec?.type, second.spec?.type]).toEqual(['LoadBalancer', 'NodePort']);
  expect(translate(balancer(80), { hostNodes, live: second }).host).toEqual(second);
});

test('one from before ports were bounded keeps its own, gets an event, and gains none', () => {
  const context = { hostNodes: HOSTS.k3s, live: balancer(22) };
  const kept = translate(balancer(22), context);
  expect([kept.host.spec?.type, kept.refusal?.message]).toEqual(['LoadBalancer', expect.stringMatching(/keeps/)]);
  expect(narrowedService(kept.host, settings())).toBeUndefined();
  expect(translate(balancer(6443), context).host.spec?.type).toBe('NodePort');
});

test('a port that is taken back takes the load balancer with it', () => {
  const { host } = translate(balancer(22, { loadBalancerSourceRanges: ['192.0.2.0/24'] }), {}, ['22']);
  expect(wire(narrowedService(host, settings())?.spec)).toEqual({ type: 'NodePort', ports: [{ port: 22 }] });
});

test("an unknown product's annotation shuts it when it is left out or taken back", () => {
  const service = balancer(80, {}, { 'lb.example/vpc-only': 'true' });
  const allowed = translateService(HOST_SCOPE, service, settings({ allowedAnnotations: ['lb.example/*'] })).host;
  const forms = [allowed, translate(service, {}).host, narrowedService(allowed, settings())];
  expect(forms.map((one) => one?.spec?.loadBalancerSourceRanges)).toEqual([
    undefined,
    ['192.0.2.0/32'],
    ['192.0.2.0/32'],
  ]);
});
