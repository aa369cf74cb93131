import { isFault } from '../api/conditions.js';
import type { ProviderObject } from '../api/kind.js';
import { type Condition, findCondition, mergeConditions } from '../kube/conditions.js';
import { sameJson } from '../kube/digest.js';
import { ifFound } from '../kube/errors.js';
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
  const { generation } = object.metadata;
  const conditions = mergeConditions(object.status?.conditions ?? [], updates.list(), generation, context.now());
  const own = { ...fields, conditions, ...(observed && { observedGeneration: generation }) };
  const status = { ...object.status, ...own };
  if (sameJson(status, object.status)) return;
  // The next reconcile corrects a status that was made from a stale object, but for a phase: that is acted on for good.
  if (!(await writeFields(context, informer, object, own, ifUnchanged || 'phase' in status))) return;
  const changed = conditions.filter(({ type, reason }) => findCondition(object, type)?.reason !== reason);
  await recordEvents(context, object, summary, changed);
}

/** For a reconciler that has one field of another's object to itself. */
export async function patchStatusField<T extends ProviderObject, Field extends keyof NonNullable<T['status']>>(
  context: Context,
  informer: Informer<T>,
  object: T,
  field: Field,
  value: NonNullable<T['status']>[Field],
): Promise<void> {
  if (!sameJson(Reflect.get(object.status ?? {}, field), value))
    await writeFields(context, informer, object, { [field]: value }, false);
}

/** Replaces or removes each given field and no other, since some have other writers. Returns whether the object exists. */
async function writeFields<T extends ProviderObject>(
  { host }: Context,
  informer: Informer<T>,
  { metadata, status }: T,
  fields: object,
  isGuarded: boolean,
): Promise<boolean> {
  const { uid, resourceVersion } = metadata;
  const operations = [
    { op: 'test', path: '/metadata/uid', value: uid },
    ...(isGuarded ? [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }] : []),
    // Removing a field that is absent would fail, so it is added first.
    ...Object.entries(fields).flatMap(([name, value]: [string, unknown]) => [
      { op: 'add', path: `/status/${name}`, value: value ?? null },
      ...(value === undefined ? [{ op: 'remove', path: `/status/${name}` }] : []),
    ]),
  ];
  // Only a merge patch can add the status without replacing one that has just been written.
  const patch = status ? operations : { metadata: { uid, ...(isGuarded && { resourceVersion }) }, status: fields };
  const written = await ifFound(host.patch(informer.resource, metadata, patch, { subresource: 'status' }));
  if (written) informer.remember(written);
  return !!written;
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
