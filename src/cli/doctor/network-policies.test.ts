import { expect, test } from '@jest/globals';
import type { NetworkPolicy } from '../../kube/resources.js';
import { blockingPolicies } from './network-policies.js';

const connection = {
  from: { labels: { app: 'core' }, namespaceLabels: { team: 'capi' }, sameNamespace: false },
  to: { labels: { app: 'api' }, port: 6443, portName: 'https' },
};
const capi = { namespaceSelector: { matchLabels: { team: 'capi' } } };
const policy = (name: string, spec: object): NetworkPolicy => ({
  metadata: { name },
  spec: { podSelector: {}, policyTypes: ['Ingress'], ...spec },
});

test.each([
  [{}, true],
  [{ policyTypes: ['Egress'] }, false],
  [{ podSelector: { matchLabels: { app: 'other' } } }, false],
  [{ ingress: [{}] }, false],
  [{ ingress: [{ from: [{ podSelector: {} }] }] }, true],
  [{ ingress: [{ from: [capi] }] }, false],
  [{ ingress: [{ from: [{ ...capi, podSelector: { matchLabels: { app: 'other' } } }] }] }, true],
  [{ ingress: [{ ports: [{ port: 443 }] }] }, true],
  [{ ingress: [{ ports: [{ port: 6443, protocol: 'UDP' }] }] }, true],
  [{ ingress: [{ ports: [{ port: 6000, endPort: 7000 }] }] }, false],
  [{ ingress: [{ ports: [{ port: 'https' }] }] }, false],
])('%j blocks: %s', (spec, blocks) => {
  expect(blockingPolicies([policy('p', spec)], connection)).toEqual(blocks ? ['p'] : []);
});

test('policies only add', () => {
  expect(blockingPolicies([policy('deny', {}), policy('allow', { ingress: [{ from: [capi] }] })], connection)).toEqual(
    [],
  );
});
