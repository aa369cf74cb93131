import { expect, test } from '@jest/globals';
import { leadsToReadyPod, unverifiedProtocol } from './backends.js';

const withAnnotations = (given: Record<string, string>) => {
  const annotations = Object.entries(given).map(([key, value]) => [`nginx.ingress.kubernetes.io/${key}`, value]);
  return { metadata: { name: 'a', annotations: Object.fromEntries(annotations) } };
};

test.each<[Record<string, string>, string | undefined]>([
  [{ 'backend-protocol': 'https' }, 'http/1.1'],
  [{ 'backend-protocol': 'GRPCS' }, 'h2'],
  [{}, undefined],
  [{ 'backend-protocol': 'GRPC' }, undefined],
  [{ 'backend-protocol': 'HTTPS', 'ssl-passthrough': 'true' }, undefined],
  [{ 'backend-protocol': 'HTTPS', 'proxy-ssl-verify': 'on' }, undefined],
  [{ 'backend-protocol': 'HTTPS', 'proxy-ssl-secret': 'a/b' }, undefined],
])('with %j, an activator answers a handshake for the protocol %s', (annotations, protocol) => {
  expect(unverifiedProtocol(withAnnotations(annotations))).toBe(protocol);
});

test.each([
  [{ ready: true, serving: true }, true],
  [{ ready: true, serving: false }, false],
  [{ ready: false, serving: true, terminating: true }, false],
])('an endpoint with %j leads to a ready pod: %s', (conditions, expected) => {
  expect(leadsToReadyPod({ addresses: [], conditions })).toBe(expected);
});
