import { expect, test } from '@jest/globals';
import { Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { Conditions } from '../../conditions.js';
import { SCHEDULER } from '../components/scheduler.js';
import { type Outage, rootCause, setOutageConditions } from './outage.js';

const starting = { reason: Progress.Starting, message: 'starting' };
const api = { reason: Fault.APIUnreachable, message: 'silent' };
const etcd = { reason: Fault.EtcdUnreachable, message: 'silent' };

function availableDuring(outage: Outage, available?: NotReady, etcdReady?: NotReady): string | undefined {
  const conditions = new Conditions();
  conditions.set('Available', rootCause(available, outage, !etcdReady));
  setOutageConditions(conditions, outage, []);
  return conditions.whyFalse('Available')?.reason;
}

test('an outage is the cause where the pods show none', () => {
  expect([availableDuring({ api }), availableDuring({ api, etcd })]).toEqual(['APIUnreachable', 'EtcdUnreachable']);
});

test.each([starting, api])('an etcd that hangs is the cause, though its API server seems $reason', (seeming) => {
  expect(availableDuring({ api, etcd }, seeming)).toBe('EtcdUnreachable');
});

test('a pod that does start, or that fails, stays the cause', () => {
  expect(availableDuring({ api }, starting)).toBe('Starting');
  expect(availableDuring({ api, etcd }, starting, starting)).toBe('Starting');
  expect(availableDuring({ api, etcd }, { reason: Fault.ImagePullFailed, message: '' })).toBe('ImagePullFailed');
});

test.each([
  [{ api }, { Available: 'APIUnreachable', APIServerReady: 'APIUnreachable', SchedulerReady: 'WaitingForAPIServer' }],
  [
    { leases: { scheduler: { reason: Fault.LeaseNotRenewed, message: '' } } },
    { Available: 'LeaseNotRenewed', SchedulerReady: 'LeaseNotRenewed' },
  ],
  [{ leases: { scheduler: { reason: Fault.LeaseRefused, message: '' } } }, { SchedulerReady: 'LeaseRefused' }],
])('%j sets only %j', (outage, reasons) => {
  const conditions = new Conditions();
  setOutageConditions(conditions, outage, [SCHEDULER]);
  expect(Object.fromEntries(conditions.list().map(({ type, reason }) => [type, reason]))).toEqual(reasons);
});
