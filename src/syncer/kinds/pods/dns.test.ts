import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { pod } from '../../syncer.fixture.js';
import { translateDns } from './dns.js';

const translate = (spec: Partial<PodSpec>, nodeSearchDomains?: string[]) =>
  translateDns(pod(spec), { dnsDomain: 'tenant.test', dnsServer: '10.96.0.53', nodeSearchDomains });
const searches = ['shop.svc.tenant.test', 'svc.tenant.test', 'tenant.test'];

test.each([undefined, 'ClusterFirst', 'ClusterFirstWithHostNet'])("%s uses the tenant's DNS only", (dnsPolicy) => {
  expect(translate({ dnsPolicy })).toEqual({
    dnsPolicy: 'None',
    dnsConfig: { nameservers: ['10.96.0.53'], searches, options: [{ name: 'ndots', value: '5' }] },
  });
});

test.each(['None', 'Default'])('%s is left alone', (dnsPolicy) => {
  const spec = { dnsPolicy, dnsConfig: { nameservers: ['192.0.2.1'] } };
  expect(translate(spec)).toEqual(spec);
});

test("the user's settings are merged in, within the limits", () => {
  const options = [{ name: 'ndots', value: '1' }, { name: 'edns0' }];
  const nameservers = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];
  expect(translate({ dnsConfig: { nameservers, searches: ['tenant.test', 'a.test'], options } }).dnsConfig).toEqual({
    nameservers: ['10.96.0.53', '192.0.2.1', '192.0.2.2'],
    searches: [...searches, 'a.test'],
    options,
  });
});

test("the node's search domains come between the cluster's and the pod's", () => {
  const { dnsConfig } = translate({ dnsConfig: { searches: ['a.test', 'lan'] } }, ['lan', 'tenant.test']);
  expect(dnsConfig?.searches).toEqual([...searches, 'lan', 'a.test']);
});

test('search domains are cut where a resolver stops reading', () => {
  const long = Array.from({ length: 10 }, (_, index) => `${index}${'.abcdefghi'.repeat(24)}`);
  expect(translate({ dnsConfig: { searches: long } }).dnsConfig?.searches).toEqual([...searches, ...long.slice(0, 8)]);
});
