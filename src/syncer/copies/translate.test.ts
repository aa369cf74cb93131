import { expect, test } from '@jest/globals';
import { configMapContents, secretContents } from './translate.js';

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
