import { expect, test } from '@jest/globals';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { unverifiableProblem } from './paused.js';

test.each([
  ['EtcdSpaceAvailable', 'False', 'EtcdFull', true],
  ['EtcdReady', 'False', 'ClaimMissing', true],
  ['EtcdMembersReady', 'False', 'ChangingMembers', true],
  ['EtcdMembersReady', 'False', 'EtcdUnreachable', false],
  ['APIServerReady', 'False', 'Unschedulable', false],
  ['APIServerReady', 'True', 'APIServerReady', false],
  ['CertificatesReady', 'False', 'CertificateAuthorityMissing', false],
] as const)('in a pause, %s=%s with the reason %s stands against ready pods: %s', (type, status, reason, stands) => {
  const object: NestedControlPlane = {
    metadata: { name: 'demo' },
    spec: { version: 'v1.34.3' },
    status: { conditions: [{ type, status, reason, message: 'why', lastTransitionTime: '' }] },
  };
  expect(unverifiableProblem(object, type)).toEqual(stands ? { reason, message: 'why' } : undefined);
});
