import { expect, test } from '@jest/globals';
import { configMapContents, secretContents, withCurrentCa } from './translate.js';

const metadata = { name: 'a' };

test.each([
  ['kubernetes.io/service-account-token', 'Opaque'],
  ['bootstrap.kubernetes.io/token', 'Opaque'],
  ['kubernetes.io/tls', 'kubernetes.io/tls'],
  ['bootstrap.kubernetes.io/token', 'Opaque'],
  ['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockerconfigjson'],
])('a Secret of type %s is %s on the host', (type, expected) => {
  const data = { a: 'YQ==' };
  expect(secretContents({ metadata, type, data, immutable: true })).toEqual({ type: expected, data });
});

test('a ConfigMap is only its data, as the host would store it', () => {
  const binaryData = { a: 'YQ==' };
  expect(configMapContents({ metadata, data: {}, binaryData, immutable: true })).toEqual({ binaryData });
});

test.each([
  ['an earlier CA is replaced', 'kube-root-ca.crt', 'OLD\n', 'NEW\n'],
  ['a missing one is filled in', 'kube-root-ca.crt', undefined, 'NEW\n'],
  ['a bundle that has the present one stands', 'kube-root-ca.crt', 'OLD\nNEW', 'OLD\nNEW'],
  ["a user's ConfigMap stands", 'my-ca', 'OLD\n', 'OLD\n'],
])('the CA that pods get: %s', (_, name, stored, expected) => {
  const data = stored ? { 'ca.crt': stored } : undefined;
  expect(withCurrentCa({ metadata: { name }, data }, 'NEW\n').data).toEqual({ 'ca.crt': expected });
});
