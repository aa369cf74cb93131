import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ORIGIN_ANNOTATION, ORIGIN_UID_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import { tenantId } from '../api/names.js';
import * as naming from './naming.js';
import { HOST_SCOPE, SEEDED, there } from './syncer.fixture.js';

const { hostKey, hostName, NAMESPACE_LABEL } = naming;
const SERVICE_NAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const text = fc.string({
  unit: fc.constantFrom('a', 'b', '0', '-', '.', ':', 'X'),
  minLength: 1,
  maxLength: 253,
  size: 'max',
});

// If this fails, a new provider would lose every host object. Fix the code, not the value.
test('names never change', () => {
  expect([
    there('web'),
    hostName({ namespace: 'shop', name: 'web' }, 'tokens', 'uid-1'),
    hostKey('app.kubernetes.io/name'),
    tenantId('team', 'demo'),
  ]).toEqual([
    'web-shop-772370c4207515e7',
    'web-shop-5b07f9b2b8f014e3',
    'tenant.nested.cluster.x-k8s.io/name-b53b5d696b0b4065',
    'capn-demo-bde48e16c88d8d72',
  ]);
});

test('any name becomes one that even a Service may have, and any key a label key', () => {
  fc.assert(
    fc.property(text, text, (namespace, name) => {
      expect(hostName({ namespace, name })).toMatch(SERVICE_NAME);
      expect(hostKey(`${namespace}/${name}`).split('/')).toEqual([
        'tenant.nested.cluster.x-k8s.io',
        expect.stringMatching(SERVICE_NAME),
      ]);
    }),
    SEEDED,
  );
});

test('tuples that read alike when joined get different names', () => {
  fc.assert(
    fc.property(text, text, text, (a, b, c) => {
      const names = [
        hostName({ name: `${a}-${b}`, namespace: c }),
        hostName({ name: a, namespace: `${b}-${c}` }),
        hostName({ name: `${a}.${b}`, namespace: c }),
        hostName({ name: a, namespace: b }, c),
        hostName({ name: a, namespace: b }),
      ];
      expect(new Set(names).size).toBe(names.length);
      expect(hostKey(`x${a}/${c}`)).not.toBe(hostKey(`y${a}/${c}`));
    }),
    SEEDED,
  );
});

test('a host object takes no label, annotation, owner or finalizer, and leads back to its origin', () => {
  const metadata = naming.hostMetadata(HOST_SCOPE, {
    namespace: 'shop',
    name: 'web',
    uid: 'uid-1',
    labels: { a: 'b' },
    annotations: { c: 'd' },
    finalizers: ['e'],
    ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'f', uid: 'g' }],
  });
  expect(metadata).toEqual({
    namespace: 'workloads',
    name: there('web'),
    labels: { [TENANT_LABEL]: HOST_SCOPE.id, [NAMESPACE_LABEL]: 'shop' },
    annotations: { [ORIGIN_ANNOTATION]: 'shop/web', [ORIGIN_UID_ANNOTATION]: 'uid-1' },
  });
  expect(naming.originOf({ metadata })).toEqual([{ namespace: 'shop', name: 'web' }]);
  expect(naming.mergeMetadata(metadata, { labels: { [TENANT_LABEL]: 'other' } })).toEqual(metadata);
});

test("a message of the host gets the tenant's names", () => {
  const message = `secret "${there('db')}" not found in workloads, nor in my-workloads`;
  expect(naming.withTenantNames(message, HOST_SCOPE, 'shop', ['db'])).toBe(
    'secret "db" not found in shop, nor in my-workloads',
  );
});
