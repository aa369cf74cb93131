import { SYNCER_USER } from '../../api/names.js';
import { type Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { digest } from '../../kube/digest.js';
import { messageOf } from '../../kube/errors.js';
import { keyOf, type KubeObject, type ObjectName, parseKey } from '../../kube/objects.js';
import { NAMESPACES } from '../../kube/resources.js';
import { withTenantNames } from '../naming.js';
import { ObjectError, Refusal } from '../refusal.js';
import type { Loop, Tenant } from '../tenant.js';
import { causeOf, RetrySchedule } from './retries.js';

// A lost race or a dropped connection is over sooner.
const LASTING_MILLISECONDS = 5000;
const LASTING_TRIES = 3;
// What fails the sync can fail its event too, so the first repeat comes soon.
const FIRST_REPEAT_MILLISECONDS = 30_000;
// Events expire after an hour, and an object must not stay stuck with no reason on it.
const REPEAT_MILLISECONDS = 600_000;

interface Recorded {
  readonly what: string;
  readonly at: number;
  readonly isWritten: boolean;
}

interface Failing {
  readonly since: number;
  readonly tries: number;
  readonly recorded?: Recorded;
}

type ReportingLoop = Omit<Loop, 'reconcile'> & { readonly reconcile: (name: ObjectName) => Promise<Result> };

/** The loop, with its refusals and its lasting errors of any kind as events in the tenant, or else as unshown failures. */
export function withFailureEvents(tenant: Tenant, loop: Loop): ReportingLoop {
  const schedule = new RetrySchedule();
  // An entry goes with the first success, which an object that is gone also has.
  const refusals = new Map<string, Recorded>();
  const errors = new Map<string, Failing>();
  let controller: Controller | undefined;

  /** A failure with no object in the tenant shows on the nearest Namespace. */
  function subjectOf(name: ObjectName, failure: unknown): KubeObject {
    const object = failure instanceof ObjectError ? failure.object : loop.subject?.(name);
    if (object?.kind) return object;
    const { namespaces } = tenant.caches;
    const fallback = { name: 'default' };
    return (
      namespaces.get({ name: name.namespace ?? '' }) ??
      namespaces.get(fallback) ?? { ...NAMESPACES, metadata: fallback }
    );
  }

  const translateMessage = (text: string, { namespace, name }: ObjectName): string =>
    namespace ? withTenantNames(text, tenant.hostScope, namespace, [name]) : text;

  const unshownKey = (key: string): string => `${loop.name} ${key}`;

  /** Whatever refuses the syncer's writes often refuses its events too. */
  function noteUnshown(key: string, { kind, metadata }: KubeObject, cause: string): void {
    const hint = `Check that its webhooks and policies admit user ${SYNCER_USER}`;
    const message = `${kind} ${keyOf(metadata)} cannot be synced, and the tenant does not accept an event about it either. ${hint}: ${cause}`;
    tenant.unshown.set(unshownKey(key), message);
  }

  async function onRefusal(name: ObjectName, refusal: Refusal, failure: unknown): Promise<Result> {
    const { reason } = refusal;
    const [key, now, object] = [keyOf(name), tenant.now().getTime(), subjectOf(name, failure)];
    const message = translateMessage(refusal.message, name);
    const wait = schedule.refused(key, refusal, now);
    // The host's message can differ at every try, as a quota's figures do.
    const what = digest([object.metadata.uid, reason === 'RefusedByHost' ? causeOf(message) : message]);
    const last = refusals.get(key);
    try {
      if (failure instanceof ObjectError) await failure.showRefusal?.(new Refusal(reason, message));
    } finally {
      if (!last?.isWritten || last.what !== what || now - last.at >= REPEAT_MILLISECONDS) {
        const type = reason === 'Waiting' ? 'Normal' : 'Warning';
        const isWritten = await tenant.record(object, { type, reason, message });
        // For one that is not written, the time of the first try.
        const at = !isWritten && last && !last.isWritten ? last.at : now;
        refusals.set(key, { what, at, isWritten });
        if (isWritten) tenant.unshown.delete(unshownKey(key));
        else if (now - at >= LASTING_MILLISECONDS) noteUnshown(key, object, message);
      }
    }
    return retryAfter(wait);
  }

  async function onError(name: ObjectName, error: unknown, failure: unknown): Promise<never> {
    const [key, now] = [keyOf(name), tenant.now().getTime()];
    const { since = now, tries = 0, recorded } = errors.get(key) ?? {};
    errors.set(key, { since, tries: tries + 1, recorded });
    if (now - since < LASTING_MILLISECONDS || tries + 1 < LASTING_TRIES) throw error;
    const object = subjectOf(name, failure);
    const cause = messageOf(error);
    const what = `${object.metadata.uid} ${causeOf(cause)}`;
    const age = (recorded?.at ?? now) - since;
    const pause = Math.min(REPEAT_MILLISECONDS, Math.max(FIRST_REPEAT_MILLISECONDS, age));
    let isWritten = recorded?.isWritten;
    if (recorded?.what !== what || now - recorded.at >= pause) {
      tenant.log.warn({ controller: loop.name, key, cause }, 'reconcile keeps failing');
      const message = `Syncing keeps failing, and is being retried: ${translateMessage(cause, name)}`;
      isWritten = await tenant.record(object, { type: 'Warning', reason: 'SyncFailed', message });
      errors.set(key, { since, tries: tries + 1, recorded: { what, at: now, isWritten } });
    }
    if (isWritten) tenant.unshown.delete(unshownKey(key));
    else noteUnshown(key, object, translateMessage(cause, name));
    throw error;
  }

  async function reconcile(name: ObjectName): Promise<Result> {
    const key = keyOf(name);
    let result: Result;
    try {
      result = (await loop.reconcile(name)) ?? DONE;
      refusals.delete(key);
      for (const next of schedule.resolved(key)) controller?.enqueue(parseKey(next));
    } catch (failure) {
      const cause = failure instanceof ObjectError ? failure.cause : failure;
      if (!(cause instanceof Refusal)) return onError(name, cause, failure);
      result = await onRefusal(name, cause, failure).catch((error: unknown) => onError(name, error, failure));
    }
    errors.delete(key);
    if (refusals.get(key)?.isWritten ?? true) tenant.unshown.delete(unshownKey(key));
    return result;
  }

  return {
    ...loop,
    reconcile,
    watch: (given) => {
      controller = given;
      loop.watch(given);
    },
  };
}
