import { expect, test } from '@jest/globals';
import { probeRechecks } from './connection-probe.js';

const lastTransitionTime = '2026-01-01T00:00:00Z';
const FAILED = 'Remote connection probe failed, probe last succeeded at 2025-12-31T23:59:05Z';

const after = (seconds: number, status = 'False', message = FAILED) =>
  probeRechecks(
    {
      metadata: { name: 'demo' },
      status: { conditions: [{ type: 'RemoteConnectionProbe', status, message, lastTransitionTime }] },
    },
    new Date(Date.parse(lastTransitionTime) + seconds * 1000),
  );

test.each([
  [-5, { delay: 20_000 }],
  [14, { delay: 1000 }],
  [15, { due: '2026-01-01T00:00:15Z', delay: 15_000 }],
  [89, { due: '2026-01-01T00:01:15Z', delay: 1000 }],
  [90, { due: '2026-01-01T00:01:30Z' }],
  [86_400, { due: '2026-01-01T00:01:30Z' }],
])('%d s after a probe has failed, the rechecks are %j', (seconds, wanted) => {
  expect(after(seconds)).toEqual(wanted);
});

test.each([
  ['True', ''],
  ['False', 'Remote connection not established yet'],
])('a probe that is %s with the message %j needs no recheck', (status, message) => {
  expect(after(20, status, message)).toEqual({});
});
