import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { pod } from '../../syncer.fixture.js';
import { hostnameOf, translateDns } from './dns.js';

const translate = (spec: Partial<PodSpec>) => translateDns(pod(spec), 'tenant.test', '10.96.0.53');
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

test.each([
  ['web', 'mine', 'mine'],
  ['web.1', undefined, 'web-1'],
  [`${'a'.repeat(62)}-b`, undefined, 'a'.repeat(62)],
])('pod %s with hostname %s is called %s', (name, hostname, expected) => {
  expect(hostnameOf(pod({ hostname }, { name }))).toBe(expected);
});
