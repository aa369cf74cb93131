import { describe, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { DONE } from '../../kube/controller.js';
import { ApiError } from '../../kube/errors.js';
import type { RecordEvent } from '../../kube/events.js';
import { ObjectError, Refusal } from '../refusal.js';
import { HOST_SCOPE, pod, there } from '../syncer.fixture.js';
import type { Loop, Tenant } from '../tenant.js';
import { withFailureEvents } from './reporting.js';
import { UnshownFailures } from './unshown.js';

const POD = { ...pod(), kind: 'Pod' };
const answer = (code: number) => new ApiError(`update Pod workloads/${there('web')}`, { code, message: 'no' });

/** Reconciles once at each of the seconds, and returns the events, and what is left to the NestedCluster to show. */
async function eventsOf(
  seconds: number[],
  failure: (second: number) => unknown,
  subject?: Loop['subject'],
  takesEventsFrom = 0,
) {
  const events: string[] = [];
  let now = 0;
  const record: RecordEvent = async ({ kind }, { reason, message }) => {
    if (now >= takesEventsFrom) events.push(`${now} ${kind} ${reason} ${message}`);
    return now >= takesEventsFrom;
  };
  const tenant = {
    hostScope: HOST_SCOPE,
    caches: { namespaces: { get: () => undefined } },
    record,
    unshown: new UnshownFailures(),
    now: () => new Date(now * 1000),
    log: pino({ level: 'silent' }),
  } as unknown as Tenant;
  const reconcile: Loop['reconcile'] = async () => {
    if (failure(now)) throw failure(now);
    return DONE;
  };
  const loop = withFailureEvents(tenant, { name: 'test', reconcile, subject, watch: () => undefined });
  for (now of seconds) {
    await loop.reconcile(POD.metadata).catch(() => undefined);
    if (tenant.unshown.oldest) events.push(`${now} unshown ${tenant.unshown.oldest.message}`);
  }
  return events;
}

test.each([404, 409, 422, 429, 500, 503])('a lasting %d shows on the object, in its own names', async (code) => {
  expect(await eventsOf([0, 1, 3, 6, 12], () => new ObjectError(POD, answer(code)))).toEqual([
    '6 Pod SyncFailed Syncing keeps failing, and is being retried: cannot update Pod shop/web: no',
  ]);
});

test("any other error shows on the loop's subject, or else on a Namespace", async () => {
  const failure = () => new TypeError('odd');
  expect(await eventsOf([0, 3, 6], failure, () => POD)).toEqual([expect.stringMatching(/^6 Pod .* odd$/)]);
  expect(await eventsOf([0, 3, 6], failure)).toEqual([expect.stringMatching(/^6 Namespace .* odd$/)]);
});

test('errors with successes between them show nowhere', async () => {
  expect(await eventsOf([0, 1, 2, 3, 6, 7, 8, 9], (second) => second % 3 > 0 && answer(409))).toEqual([]);
});

test('the event is repeated ever more seldom, but before it expires', async () => {
  const seconds = Array.from({ length: 200 }, (_, index) => index * 10);
  const times = (await eventsOf(seconds, () => answer(409))).map((event) => Number.parseInt(event, 10));
  expect(times).toEqual([20, 50, 100, 200, 400, 800, 1400]);
});

test('a refusal is recorded once, also when its status cannot be written, and that failure too', async () => {
  const failure = () => new ObjectError(POD, new Refusal('NotAllowed', 'Too much'), () => Promise.reject(answer(422)));
  expect(await eventsOf([0, 3, 6], failure)).toEqual([
    '0 Pod NotAllowed Too much',
    expect.stringMatching(/^6 Pod SyncFailed/),
  ]);
});

describe.each([
  ['an error', answer(422), 'SyncFailed'],
  ['a refusal', new Refusal('Waiting', 'no'), 'Waiting'],
])('%s whose event cannot be written', (_, cause, reason) => {
  const failure = new ObjectError(POD, cause);
  const unshown = (second: number) => expect.stringMatching(`^${second} unshown Pod shop/web cannot be synced.* no$`);

  test('is left to the NestedCluster once it lasts, and until it ends', async () => {
    const events = await eventsOf([0, 3, 6, 9, 12], (second) => second < 12 && failure, undefined, 60);
    expect(events).toEqual([unshown(6), unshown(9)]);
  });

  test('gets its event when the tenant takes events again', async () => {
    const events = await eventsOf([0, 3, 6, 40, 45], () => failure, undefined, 30);
    expect(events).toEqual([unshown(6), expect.stringMatching(`^40 Pod ${reason}`)]);
  });
});
