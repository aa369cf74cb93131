import { describe, expect, test } from '@jest/globals';
import type { NestedControlPlane, NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { type Activity, planSleep } from './plan.js';

const at = (minute: number) => new Date(Date.UTC(2030, 0, 1, 0, minute)).toISOString();

/** A control plane made at minute 0, whose status follows each plan. */
function given(sleep: NestedControlPlaneSpec['sleep']) {
  const object: NestedControlPlane = {
    metadata: { name: 'a', creationTimestamp: at(0) },
    spec: { version: 'v1.34.3', sleep },
  };
  const plan = (minute: number, activity: Partial<Activity> = {}) => {
    const result = planSleep(object, { now: new Date(at(minute)), quietSince: 0, userRequest: undefined, ...activity });
    object.status = { sleep: result.status };
    return { ...result, ...result.status };
  };
  const answer = (minute: number) => {
    object.status = { sleep: { ...object.status?.sleep, state: 'Awake', since: at(minute) } };
  };
  return { object, plan, answer };
}

test('a control plane that has never had spec.sleep has no state', () => {
  expect(given(undefined).plan(1000).status).toBeUndefined();
});

describe('a request', () => {
  test('waits for its time, and is acted on once', () => {
    const { plan, answer } = given({ after: at(5) });
    expect(plan(4)).toMatchObject({ state: 'Awake', dueAt: expect.arrayContaining([Date.parse(at(5))]) });
    expect(plan(5)).toMatchObject({ state: 'Asleep', cause: 'spec.sleep.after' });
    expect(plan(6).state).toBe('Asleep');
    expect(plan(7, { userRequest: 'kubectl' })).toMatchObject({ state: 'Waking', cause: 'kubectl' });
    answer(8);
    expect(plan(9).state).toBe('Awake');
  });

  test('from before the object is ignored', () => {
    expect(given({ after: at(-1) }).plan(1).state).toBe('Awake');
  });

  test.each([
    [{ after: at(1), wakeAfter: at(2) }, 'Awake'],
    [{ after: at(2), wakeAfter: at(1) }, 'Asleep'],
    [{ after: at(1), wakeAfter: at(1) }, 'Awake'],
  ])('gives way to a later one: %j', (sleep, state) => {
    const { plan } = given(sleep);
    expect([plan(3).state, plan(4).state]).toEqual([state, state]);
  });

  test('to sleep that comes while waking is kept for later', () => {
    const { object, plan, answer } = given({ after: at(1), wakeAfter: at(2) });
    expect([plan(1).state, plan(2).state]).toEqual(['Asleep', 'Waking']);
    object.spec.sleep = { after: at(3), wakeAfter: at(2) };
    expect(plan(3).state).toBe('Waking');
    answer(4);
    expect(plan(4).state).toBe('Asleep');
  });

  test('to sleep also waits while requests are held for a webhook', () => {
    const { object, plan } = given({ after: at(2) });
    object.status = { sleep: { state: 'Awake', since: at(1), heldUntil: at(3) } };
    expect(plan(2).state).toBe('Awake');
    object.status = { sleep: { ...object.status.sleep, state: 'Awake', since: at(1), heldUntil: undefined } };
    expect(plan(3).state).toBe('Asleep');
  });
});

test('idle time counts from the last use, wake or request to wake', () => {
  const { object, plan } = given({ afterIdleSeconds: 600 });
  expect([plan(0).state, plan(9).state]).toEqual(['Awake', 'Awake']);
  expect(plan(11, { quietSince: Date.parse(at(5)) })).toMatchObject({ state: 'Awake', dueAt: [Date.parse(at(15))] });
  object.spec.sleep = { afterIdleSeconds: 600, wakeAfter: at(12) };
  expect([12, 21, 22].map((minute) => plan(minute).state)).toEqual(['Awake', 'Awake', 'Asleep']);
});

describe('a wake for a workload', () => {
  test('ends in a sleep again, sooner than the idle time, and is put off by that workload', () => {
    const { plan, answer } = given({ afterIdleSeconds: 3600 });
    plan(0);
    expect(plan(60).state).toBe('Asleep');
    expect(plan(70, { workloadRequest: 'a token' })).toMatchObject({ state: 'Waking', cause: 'a token' });
    answer(71);
    expect(plan(72, { quietSince: Date.parse(at(72)) }).state).toBe('Awake');
    expect(plan(73, { quietSince: Date.parse(at(72)) }).state).toBe('Asleep');
  });

  test.each<[string, Partial<Activity>, Partial<Activity>]>([
    ['is held meanwhile', { userRequest: 'kubectl' }, {}],
    ['comes afterwards', {}, { lastUse: Date.parse(at(12)) }],
  ])('lasts if a user %s', (_when, waking, awake) => {
    const { plan, answer } = given({ after: at(1) });
    plan(1);
    plan(10, { workloadRequest: 'a token' });
    plan(10, waking);
    answer(11);
    expect([plan(12, awake).state, plan(500).state]).toEqual(['Awake', 'Awake']);
  });

  test('lasts longer each time that it ends a sleep at once, and is short again after a long one', () => {
    const { plan, answer } = given({ after: at(1) });
    const lengths = [1, 100, 200, 300].map((minute, turn) => {
      expect(plan(minute).state).toBe('Asleep');
      const woken = minute + (turn === 3 ? 10 : 0);
      const { awakeSeconds } = plan(woken, { workloadRequest: 'an operator' });
      answer(woken);
      return awakeSeconds;
    });
    expect(lengths).toEqual([60, 240, 960, 60]);
  });

  test.each([
    [false, 'Waking'],
    [true, 'Asleep'],
  ])('comes at its time, with stopWorkloads %s: %s', (stopWorkloads, state) => {
    const { object, plan } = given({ after: at(1), stopWorkloads });
    object.status = {
      sleep: { ...plan(1).status, state: 'Asleep', since: at(1), nextWake: { time: at(9), workload: 'CronJob a/b' } },
    };
    expect(plan(8)).toMatchObject({ state: 'Asleep', dueAt: expect.arrayContaining([Date.parse(at(9))]) });
    expect(plan(9).state).toBe(state);
  });
});

test.each([false, true])(
  'a request with no credentials wakes it for a minute, with stopWorkloads %s',
  (stopWorkloads) => {
    const { plan, answer } = given({ after: at(1), stopWorkloads });
    plan(1);
    expect(plan(10, { anonymousRequest: 'curl' })).toMatchObject({ state: 'Waking', cause: 'curl' });
    answer(11);
    expect([plan(11).state, plan(12).state]).toEqual(['Awake', 'Asleep']);
  },
);

test.each([
  [{ afterIdleSeconds: 600 }, 'Waking'],
  [{ after: at(10) }, 'Asleep'],
])('use that is reported just after a sleep for %j leaves it %s', (sleep, state) => {
  const { plan } = given(sleep);
  plan(0);
  expect([plan(10).state, plan(11, { lastUse: Date.parse(at(0)) }).state]).toEqual(['Asleep', 'Asleep']);
  expect(plan(11, { lastUse: Date.parse(at(10)) + 3000 }).state).toBe(state);
});

test('a change of the spec wakes it, unless it is about sleep', () => {
  const { object, plan } = given({ after: at(1) });
  plan(1);
  object.spec.sleep = { afterIdleSeconds: 60 };
  expect(plan(2).state).toBe('Asleep');
  object.spec.version = 'v1.35.0';
  expect(plan(3)).toMatchObject({ state: 'Waking', cause: 'a change of the spec' });
});

test('workloads count as stopped up to the wake, even if that was taken back, and not in a later sleep', () => {
  const { object, plan, answer } = given({ after: at(1) });
  expect(plan(1).workloadsStoppedAt).toBeUndefined();
  object.spec.sleep = { stopWorkloads: true };
  expect([plan(2).workloadsStoppedAt, plan(3).workloadsStoppedAt]).toEqual([at(2), at(2)]);
  object.spec.sleep = { wakeAfter: at(4), after: at(6) };
  expect(plan(4).workloadsStoppedAt).toBe(at(4));
  answer(5);
  expect(plan(6)).toMatchObject({ state: 'Asleep', workloadsStoppedAt: at(4) });
  expect(plan(7, { userRequest: 'kubectl' }).workloadsStoppedAt).toBe(at(4));
});

describe('web traffic', () => {
  test.each([
    [{}, 15],
    [{ afterIdleSeconds: 3600 }, 60],
  ])('wakes a tenant with %j, which sleeps again after %d minutes', (settings, minutes) => {
    const { plan, answer } = given({ ...settings, after: at(1), stopWorkloads: true });
    plan(1);
    expect(plan(9, { webRequest: 'a page' })).toMatchObject({ state: 'Waking', reason: 'WebTraffic', cause: 'a page' });
    answer(10);
    expect([plan(9 + minutes).state, plan(10 + minutes).state]).toEqual(['Awake', 'Asleep']);
  });

  test('makes a short wake for something else last longer', () => {
    const { plan, answer } = given({ after: at(1), stopWorkloads: true });
    plan(1);
    plan(9, { anonymousRequest: 'a key' });
    answer(10);
    expect(plan(12, { lastWebUse: Date.parse(at(11)) })).toMatchObject({ state: 'Awake', reason: 'WebTraffic' });
  });

  test.each([
    [1, false],
    [2, true],
  ])('has the pods stopped only once it can be held, or after a minute', (minute, awaitsWebActivators) => {
    const { plan } = given({ after: at(1), stopWorkloads: true });
    const stoppedAt = () => plan(1, { awaitsWebActivators: true }).workloadsStoppedAt;
    expect([stoppedAt(), stoppedAt()]).toEqual([undefined, undefined]);
    expect(plan(minute, { awaitsWebActivators }).workloadsStoppedAt).toBe(at(minute));
  });
});
