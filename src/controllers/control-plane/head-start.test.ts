import { expect, test } from '@jest/globals';
import { headStartOf } from './head-start.js';
import type { Observed } from './workloads.js';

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
  } as unknown as Observed;
}

test.each([
  ['just placed', {}, 1, 'given'],
  ['still without its volume', {}, 11, 'withdrawn'],
  ['running at last', { containerStatuses: running(30) }, 31, 'given'],
  ['running for long and not ready', { containerStatuses: running(1) }, 12, 'withdrawn'],
  ['crashing', { containerStatuses: running(30, 2) }, 31, 'withdrawn'],
  ['not placed', { scheduled: 'False' }, 1, undefined],
  ['one of three', { replicas: 3 }, 1, undefined],
  ['ready', { serving: true }, 60, undefined],
])('an etcd that is %s', (_how, given, second, wanted) => {
  expect(headStartOf(etcd(given), at(second))).toBe(wanted);
});
