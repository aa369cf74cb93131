import { APPLIED_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import { DONE, type Result, retryAfter } from '../kube/controller.js';
import { covers } from '../kube/covers.js';
import { digest } from '../kube/digest.js';
import { hasCode, isConflict } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { type KubeObject, keyOf, type ObjectName } from '../kube/objects.js';
import { hostName, inTenantWords, withMarks } from './naming.js';
import { onHost, Refusal } from './refusal.js';
import type { Tenant } from './tenant.js';

/** What to do for one kind, by which sides have the object. A handler that returns nothing is done. */
export interface Handlers<T extends KubeObject> {
  readonly inTenant: (name: ObjectName) => T | undefined;
  readonly onHost: (name: ObjectName, object: T | undefined) => T | undefined;
  readonly tenantOnly: (object: T) => Promise<Result | void>;
  readonly both: (object: T, host: T) => Promise<Result | void>;
  /** Default: it is left as it is. */
  readonly hostOnly?: (host: T) => Promise<Result | void>;
  /** Shows a refusal somewhere that lasts longer than its event. */
  readonly refused?: (object: T, refusal: Refusal) => Promise<void>;
}

// A quota, a policy or a missing class can change with nothing that we watch.
const RETRY_MILLISECONDS = 5000;
// Events expire after an hour, and an object must not stay stuck with no reason on it.
const REMIND_MILLISECONDS = 600_000;

export function reconcilerOf<T extends KubeObject>(
  tenant: Tenant,
  handlers: Handlers<T>,
): (name: ObjectName) => Promise<Result> {
  const told = new Map<string, { what: string; at: number }>();

  async function tell(object: T, { reason, message: hostWords }: Refusal): Promise<void> {
    const { namespace = '', name, uid } = object.metadata;
    const message = inTenantWords(hostWords, tenant.home, namespace, [name]);
    await handlers.refused?.(object, new Refusal(reason, message));
    const last = told.get(keyOf(object.metadata));
    const now = { what: `${uid} ${message}`, at: tenant.now().getTime() };
    if (last?.what === now.what && now.at - last.at < REMIND_MILLISECONDS) return;
    told.set(keyOf(object.metadata), now);
    await tenant.record(object, { type: reason === 'Waiting' ? 'Normal' : 'Warning', reason, message });
  }

  return async (name) => {
    const object = handlers.inTenant(name);
    const host = handlers.onHost(name, object);
    try {
      const work = object
        ? host
          ? handlers.both(object, host)
          : handlers.tenantOnly(object)
        : host && handlers.hostOnly?.(host);
      const result = (await work) ?? DONE;
      told.delete(keyOf(name));
      return result;
    } catch (cause) {
      // The tenant's own admission can refuse a binding or a token, and its user is the one who can mend that.
      const error = hasCode(cause, 400, 403) ? new Refusal('Waiting', cause.message) : cause;
      if (!(error instanceof Refusal) || !object) throw cause;
      await tell(object, error);
      const isOurs = error.reason === 'NotSupported' || error.reason === 'NotAllowed';
      return retryAfter(isOurs ? 12 * RETRY_MILLISECONDS : RETRY_MILLISECONDS);
    }
  };
}

export function counterpart<T extends KubeObject>(
  { home }: Tenant,
  informer: Informer<T>,
  name: ObjectName,
): T | undefined {
  return informer.get({ namespace: home.namespace, name: hostName(name) });
}

const nameTaken = ({ kind }: KubeObject): Refusal =>
  new Refusal('RefusedByHost', `The host has a ${kind} of the same name that is not this tenant's`);

/** A host object is ours only if its label says so. One of the same name without it is never taken over. */
export async function createOnHost<T extends KubeObject>(
  tenant: Tenant,
  informer: Informer<T>,
  object: NoInfer<T>,
): Promise<T> {
  const { hostApi, home } = tenant;
  try {
    return informer.remember(await onHost(hostApi.create(informer.resource, object)));
  } catch (error) {
    const holder = isConflict(error) && (await hostApi.get(informer.resource, object.metadata));
    if (!holder || holder.metadata.labels?.[TENANT_LABEL] === home.id) throw error;
    throw nameTaken(holder);
  }
}

/** Creates or updates a host object by server-side apply, so that what the host adds to it survives. */
export async function applyOnHost<T extends KubeObject>(
  { hostApi, home }: Tenant,
  informer: Informer<T>,
  object: NoInfer<T>,
): Promise<T> {
  const wanted = {
    ...object,
    metadata: withMarks(object.metadata, { annotations: { [APPLIED_ANNOTATION]: digest(object) } }),
  };
  const live = informer.get(object.metadata) ?? (await hostApi.get(informer.resource, object.metadata));
  if (live && live.metadata.labels?.[TENANT_LABEL] !== home.id) throw nameTaken(live);
  if (live && covers(live, wanted)) return live;
  return informer.remember(await onHost(hostApi.apply(informer.resource, wanted)));
}
