import { expect, test } from '@jest/globals';
import type { NestedControlPlaneSpec } from '../../../../api/nested-control-plane.js';
import type { SleepStatus } from '../../../../api/sleep.js';
import { planWebTraffic, type Purpose, purposeOf, type WebFacts } from './plan.js';

type Settings = NestedControlPlaneSpec['sleep'];

const SINCE = new Date(0).toISOString();
const STOPS = { stopWorkloads: true };

function plan(sleep: Settings, status: Partial<SleepStatus>, seconds = 0, facts: Partial<WebFacts> = {}) {
  const object = {
    metadata: { name: 'a' },
    spec: { version: 'v1.34.3', sleep },
    status: { sleep: { state: 'Awake' as const, since: SINCE, ...status } },
  };
  return planWebTraffic(object, {
    now: 1000 * seconds,
    isSuspended: false,
    isSyncerAsleep: false,
    lastUse: 0,
    ...facts,
  });
}

test.each<[Settings, Partial<SleepStatus>, Partial<WebFacts>, string, Purpose | undefined]>([
  [STOPS, { state: 'Asleep' }, {}, 'wake', 'hold'],
  [{}, { state: 'Asleep', workloadsStoppedAt: SINCE }, {}, 'wake', 'hold'],
  [{}, { state: 'Asleep' }, {}, 'forward', undefined],
  [{ ...STOPS, webTraffic: { wakes: false } }, { state: 'Asleep' }, {}, 'refuse', undefined],
  [STOPS, { state: 'Asleep' }, { isSuspended: true }, 'refuse', undefined],
  [STOPS, { state: 'Waking' }, {}, 'wait', undefined],
  [STOPS, {}, { isSyncerAsleep: true }, 'wait', undefined],
  [STOPS, {}, {}, 'forward', undefined],
])('with %j, in %j and %j, a connection is to %s', (sleep, status, facts, connections, opens) => {
  const result = plan(sleep, status, 0, facts);
  expect([result.connections, result.opens]).toEqual([connections, opens]);
});

test('traffic is looked for from a quarter of the idle time after the last request', () => {
  const at = (seconds: number) => plan({ ...STOPS, afterIdleSeconds: 400 }, {}, seconds, { lastUse: 50_000 });
  expect([at(149).opens, at(149).dueAt, at(150).opens]).toEqual([undefined, 150_000, 'observe']);
});

test.each<[Settings, SleepStatus['reason'], Purpose | undefined]>([
  [STOPS, 'WebTraffic', 'observe'],
  [STOPS, 'Requested', undefined],
  [{ afterIdleSeconds: 60 }, 'Requested', undefined],
  [{ ...STOPS, webTraffic: { countsAsUse: false } }, 'WebTraffic', undefined],
  [{ ...STOPS, webTraffic: { wakes: false } }, 'WebTraffic', undefined],
  [{ ...STOPS, webTraffic: { wakes: false, countsAsUse: true } }, 'WebTraffic', 'observe'],
])('with %j, after a wake for %s, activators are to %s', (sleep, reason, opens) => {
  expect(plan(sleep, { reason }, 3600).opens).toBe(opens);
});

test('after a wake, requests are held until the Service has a pod, for two minutes at most', () => {
  const at = (seconds: number, isServed: boolean) =>
    purposeOf(plan(STOPS, {}, seconds), { current: 'hold', isServed }, 1000 * seconds);
  expect([at(119, false), at(1, true), at(120, false)]).toEqual(['hold', undefined, undefined]);
});

test('a Service with no ready pod is not observed', () => {
  const observing = plan({ ...STOPS, afterIdleSeconds: 60 }, {}, 30);
  const purposes = [true, false].map((isServed) => purposeOf(observing, { current: 'observe', isServed }, 30_000));
  expect(purposes).toEqual(['observe', undefined]);
});
