import { expect, test } from '@jest/globals';
import type { NetworkPolicy, PolicyPort } from '../kube/resources.js';
import { mayConnect, type Party } from './evaluation.js';

// The integration tests compare it with kind's policy engine, on the provider's own policies. Those name no port.

function serverAdmitting(ports: PolicyPort[]): Party {
  const containers = [{ name: 'a', ports: [{ name: 'http', containerPort: 8080 }] }];
  const spec: NetworkPolicy['spec'] = { podSelector: {}, policyTypes: ['Ingress'], ingress: [{ ports }] };
  const metadata = { name: 'a' };
  return {
    address: '10.0.0.1',
    workload: { pod: { metadata, spec: { containers } }, namespace: { metadata }, policies: [{ metadata, spec }] },
  };
}

test.each<[PolicyPort, boolean]>([
  [{ port: 'http' }, true],
  [{ port: 'other' }, false],
  [{ port: 8080, protocol: 'UDP' }, false],
  [{ protocol: 'TCP' }, true],
  [{ port: 8000, endPort: 8080 }, true],
  [{ port: 8000, endPort: 8079 }, false],
  [{ port: 8081 }, false],
])('a rule for %j admits port 8080: %s', (port, isAdmitted) => {
  expect(mayConnect({ address: '10.0.0.2' }, serverAdmitting([port]), 8080)).toBe(isAdmitted);
});
