import { expect, test } from '@jest/globals';
import { earlyStartOf } from './reconcile.js';
import type { ComponentState } from './workloads.js';

const at = (second: number) => new Date(Date.UTC(2030, 0, 1, 0, 0, second));
const running = (second: number, restartCount = 0) => [
  { restartCount, state: { running: { startedAt: at(second).toISOString() } } },
];

function etcd({ replicas = 1, scheduled = 'True', serving = false, containerStatuses = [] as object[] }) {
  const conditions = [{ type: 'PodScheduled', status: scheduled, lastTransitionTime: at(0).toISOString() }];
  return {
    workload: { spec: { replicas } },
    serving,
    pods: [{ metadata: {}, status: { conditions, containerStatuses } }],
  } as unknown as ComponentState;
}

test.each([
  ['just placed', {}, 1, 'allowed'],
  ['still without its volume', {}, 11, 'expired'],
  ['running at last', { containerStatuses: running(30) }, 31, 'allowed'],
  ['running for long and not ready', { containerStatuses: running(1) }, 12, 'expired'],
  ['crashing', { containerStatuses: running(30, 2) }, 31, 'expired'],
  ['not placed', { scheduled: 'False' }, 1, undefined],
  ['one of three', { replicas: 3 }, 1, undefined],
  ['ready', { serving: true }, 60, undefined],
])('an etcd that is %s', (_how, given, second, wanted) => {
  expect(earlyStartOf(etcd(given), at(second))).toBe(wanted);
});
