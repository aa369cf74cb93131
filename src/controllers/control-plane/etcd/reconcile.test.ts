import { expect, test } from '@jest/globals';
import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import { Conditions } from '../../conditions.js';
import { desiredState, NOW } from '../desired-state.fixture.js';
import { MaintenanceQueue } from '../maintenance-queue.js';
import type { Authorities } from '../pki/authorities.js';
import type { Scope } from '../scope.js';
import { reclaimSpace } from './maintenance.js';
import type { Quorum } from './quorum.js';
import { reconcileEtcd } from './reconcile.js';

const { EtcdMembersReady } = ConditionType;

const AUTHORITIES = { etcd: { cert: '', key: '' } } as Authorities;
const FULL = { members: [{ id: '1', ordinal: 0 }], alarms: [{ alarm: 'NOSPACE' }] } as unknown as Quorum;

test.each([
  ['True', undefined],
  ['False for a change', { reason: Progress.ChangingMembers, message: 'A member is being removed' }],
  ['False for a fault', { reason: Fault.NameTaken, message: 'A claim is in the way' }],
])('during maintenance, EtcdMembersReady stays %s', async (_name, before) => {
  const context = {
    caches: { statefulSets: new Map() },
    // With an outage, the task ends without asking etcd.
    outages: new Map([['uid', { etcd: {} }]]),
    now: () => NOW,
  };
  const maintenance = new MaintenanceQueue({ enqueue: () => undefined, retryMilliseconds: 0 });
  const object = { metadata: { name: 'demo', uid: 'uid' } };
  const scope = () =>
    ({ context, object, maintenance, desired: desiredState(), conditions: new Conditions() }) as unknown as Scope;
  const [starting, waiting] = [scope(), scope()];
  starting.conditions.set(EtcdMembersReady, before);

  await Promise.all([reclaimSpace(starting, AUTHORITIES.etcd, FULL), reconcileEtcd(waiting, AUTHORITIES)]);

  expect(waiting.conditions.whyFalse(EtcdMembersReady)).toEqual(before);
  expect(waiting.conditions.isTrue(EtcdMembersReady)).toBe(!before);
});
