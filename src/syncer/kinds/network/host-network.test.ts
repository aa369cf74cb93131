import { expect, test } from '@jest/globals';
import { HOST_SCOPE, settings } from '../../syncer.fixture.js';
import { isolationPolicies } from './isolation.js';

const NODE = { ipBlock: { cidr: '10.99.0.11/32' } };

test.each([true, false])('with allowPrivileged %s, traffic with the nodes is allowed or not', (allowPrivileged) => {
  const given = settings({ pods: { ...settings().pods, allowPrivileged }, nodeAddresses: [NODE.ipBlock.cidr] });
  const specs = isolationPolicies(HOST_SCOPE, given, []).map(({ spec }) => spec);
  const from = specs.flatMap((spec) => spec?.ingress ?? []).flatMap((rule) => (rule.ports ? [] : rule.from));
  const to = specs.flatMap((spec) => spec?.egress ?? []).flatMap((rule) => (rule.ports ? [] : rule.to));
  const hasNode = (peers: typeof to) => peers.some((peer) => peer?.ipBlock?.cidr === NODE.ipBlock.cidr);
  expect([hasNode(from), hasNode(to)]).toEqual([allowPrivileged, allowPrivileged]);
});
