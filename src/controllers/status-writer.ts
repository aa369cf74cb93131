import { isFault } from '../api/conditions.js';
import type { ProviderObject } from '../api/kind.js';
import { type Condition, findCondition, mergeConditions } from '../kube/conditions.js';
import { sameJson } from '../kube/digest.js';
import { isNotFound } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { keyOf } from '../kube/objects.js';
import type { Conditions } from './conditions.js';
import type { Context } from './context.js';

interface StatusWriteOptions<T extends ProviderObject> {
  readonly informer: Informer<T>;
  readonly summary: string;
  /** Fail with a conflict if the object has changed since it was read. */
  readonly ifUnchanged?: boolean;
}

/** Writes the status if it has changed, and records an event for each new fault and for success. */
export async function patchStatus<T extends ProviderObject>(
  context: Context,
  { informer, summary, ifUnchanged }: StatusWriteOptions<T>,
  object: T,
  updates: Conditions,
  fields: T['status'],
  observed: boolean,
): Promise<void> {
  const { generation, uid, resourceVersion } = object.metadata;
  const conditions = mergeConditions(object.status?.conditions ?? [], updates.list(), generation, context.now());
  const status = { ...object.status, ...fields, conditions, ...(observed && { observedGeneration: generation }) };
  if (sameJson(status, object.status)) return;
  try {
    // The next reconcile corrects a status that was made from a stale object, but for a phase: that is acted on for good.
    const isGuarded = ifUnchanged || 'phase' in status;
    const patch = [
      { op: 'test', path: '/metadata/uid', value: uid },
      ...(isGuarded ? [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }] : []),
      { op: 'add', path: '/status', value: status },
    ];
    informer.remember(await context.host.patch(informer.resource, object.metadata, patch, { subresource: 'status' }));
  } catch (error) {
    if (isNotFound(error)) return;
    throw error;
  }
  const changed = conditions.filter(({ type, reason }) => findCondition(object, type)?.reason !== reason);
  await recordEvents(context, object, summary, changed);
}

async function recordEvents(
  context: Context,
  object: ProviderObject,
  summary: string,
  changed: Condition[],
): Promise<void> {
  const notable = changed.filter(
    ({ type, status, reason }) => isFault(reason) || (type === summary && status === 'True'),
  );
  // The summary repeats the fault of one of the other conditions.
  for (const { reason, message } of new Map(notable.map((condition) => [condition.message, condition])).values()) {
    const fault = isFault(reason);
    const text = message || `The ${object.kind} is ${summary.toLowerCase()}`;
    context.log[fault ? 'warn' : 'info']({ kind: object.kind, key: keyOf(object.metadata), reason }, text);
    await context.record(object, { type: fault ? 'Warning' : 'Normal', reason, message: text });
  }
}
