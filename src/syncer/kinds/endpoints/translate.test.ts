import { expect, test } from '@jest/globals';
import { frozen, HOST_SCOPE, pod, there } from '../../syncer.fixture.js';
import { translateSlice } from './translate.js';

const SERVICE = 's'.repeat(63);
const translate = (addresses: string[], allowedRanges: string[] = []) =>
  translateSlice(
    frozen({
      metadata: { namespace: 'shop', name: 'slice', labels: { 'kubernetes.io/service-name': SERVICE } },
      addressType: 'IPv4',
      endpoints: [{ addresses, nodeName: 'claimed', targetRef: { kind: 'Pod', name: 'web' } }],
    }),
    {
      hostScope: HOST_SCOPE,
      allowedRanges,
      podAt: (address) => (address === '10.0.0.1' ? pod({ nodeName: 'real' }) : undefined),
    },
  );

test("an own pod is reached on its real node, and no second address rides along, under the Service's host name", () => {
  const { host } = translate(['10.0.0.1', '10.0.0.2']);
  expect(host.endpoints).toEqual([{ addresses: ['10.0.0.1'], nodeName: 'real' }]);
  expect(host.metadata.labels?.['kubernetes.io/service-name']).toBe(there(SERVICE));
});

test.each([
  ['10.0.0.2', [], false],
  ['192.0.2.7', ['192.0.2.0/24'], true],
  ['192.0.3.7', ['192.0.2.0/24'], false],
  ['2001:db8::1', ['192.0.2.0/24', '2001:db8::/32'], true],
  ['db.example.com', ['0.0.0.0/0'], false],
])('%s with the ranges %j is allowed: %s', (address, ranges, allowed) => {
  const { host, refused } = translate([address], ranges);
  expect([host.endpoints, refused]).toEqual(allowed ? [[{ addresses: [address] }], []] : [[], [address]]);
});
