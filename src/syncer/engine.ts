import { APPLIED_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import type { Controller, Result } from '../kube/controller.js';
import { covers } from '../kube/covers.js';
import { digest } from '../kube/digest.js';
import { hasCode, isConflict } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName } from '../kube/objects.js';
import { hostName, mergeMetadata, originOf } from './naming.js';
import { ObjectError, Refusal, refuseIfRejected } from './refusal.js';
import type { Loop, Tenant } from './tenant.js';

/** What to do for one kind, by which sides have the object. A handler that returns nothing is done. */
interface Handlers<T extends KubeObject> {
  readonly inTenant: (name: ObjectName) => T | undefined;
  readonly onHost: (name: ObjectName, object: T | undefined) => T | undefined;
  readonly tenantOnly: (object: T) => Promise<Result | void>;
  readonly both: (object: T, host: T) => Promise<Result | void>;
  /** Default: it is left as it is. */
  readonly hostOnly?: (host: T) => Promise<Result | void>;
  /** Shows a refusal somewhere that lasts longer than its event. */
  readonly refused?: (object: T, refusal: Refusal) => Promise<void>;
}

/** A failure is thrown with its object, for `withFailureEvents` to show and to retry. */
export function reconcilerOf<T extends KubeObject>(handlers: Handlers<T>): Loop['reconcile'] {
  return async (name) => {
    const object = handlers.inTenant(name);
    const host = handlers.onHost(name, object);
    if (!object) return host && handlers.hostOnly?.(host);
    try {
      return await (host ? handlers.both(object, host) : handlers.tenantOnly(object));
    } catch (cause) {
      // The tenant's own admission can refuse a binding or a token, and its user is the one who can fix that.
      const error = hasCode(cause, 400, 403) ? new Refusal('Waiting', cause.message, { cause }) : cause;
      throw new ObjectError(object, error, async (refusal) => handlers.refused?.(object, refusal));
    }
  };
}

export function counterpart<T extends KubeObject>(
  { hostScope }: Tenant,
  informer: Informer<T>,
  name: ObjectName,
): T | undefined {
  return informer.get({ namespace: hostScope.namespace, name: hostName(name) });
}

interface ToHostLoopOptions<T extends KubeObject> {
  readonly name: string;
  readonly inTenant: Informer<T>;
  readonly onHost: Informer<T>;
  /** Creates or updates the host object. */
  readonly write: (object: T, host?: T) => Promise<Result | void>;
  /** An object for which this is false counts as deleted. Default: every object is synced. */
  readonly isSynced?: (object: T) => boolean;
  /** Set it to keep a host object whose tenant object is missing. Default: it is deleted. */
  readonly keepsOrphans?: true;
  /** Watches whatever else `write` reads. */
  readonly watch?: (controller: Controller) => void;
}

/** The loop of a kind that has one host object, named by `hostName`, for each object in the tenant. */
export function toHostLoop<T extends KubeObject>(tenant: Tenant, options: ToHostLoopOptions<T>): Loop {
  const { inTenant, onHost: hostCache, write, isSynced = () => true } = options;
  return {
    name: options.name,
    reconcile: reconcilerOf<T>({
      inTenant: (name) => {
        const object = inTenant.get(name);
        return object && isSynced(object) ? object : undefined;
      },
      onHost: (name) => counterpart(tenant, hostCache, name),
      tenantOnly: write,
      both: write,
      hostOnly: options.keepsOrphans ? undefined : (host) => tenant.hostApi.delete(hostCache.resource, host),
    }),
    onSettings: () => namesOf(inTenant.list()),
    watch: (controller) => {
      controller.watch(inTenant).watch(hostCache, originOf);
      options.watch?.(controller);
    },
  };
}

const nameTaken = ({ kind }: KubeObject): Refusal =>
  new Refusal(
    'RefusedByHost',
    `The host has a ${kind} of the same name that is not this tenant's. Use another name, or ask the host's administrator to remove it`,
  );

/** A host object is ours only if its label says so. One of the same name without it is never taken over. */
export async function createOnHost<T extends KubeObject>(
  tenant: Tenant,
  informer: Informer<T>,
  object: NoInfer<T>,
): Promise<T> {
  const { hostApi, hostScope } = tenant;
  try {
    return informer.remember(await refuseIfRejected(hostApi.create(informer.resource, object)));
  } catch (error) {
    const holder = isConflict(error) && (await hostApi.get(informer.resource, object.metadata));
    if (!holder || holder.metadata.labels?.[TENANT_LABEL] === hostScope.id) throw error;
    throw nameTaken(holder);
  }
}

/** Creates or updates a host object by server-side apply, so that what the host adds to it survives. */
export async function applyOnHost<T extends KubeObject>(
  { hostApi, hostScope }: Tenant,
  informer: Informer<T>,
  object: NoInfer<T>,
): Promise<T> {
  const desired = {
    ...object,
    metadata: mergeMetadata(object.metadata, { annotations: { [APPLIED_ANNOTATION]: digest(object) } }),
  };
  const live = informer.get(object.metadata) ?? (await hostApi.get(informer.resource, object.metadata));
  if (live && live.metadata.labels?.[TENANT_LABEL] !== hostScope.id) throw nameTaken(live);
  if (live && covers(live, desired)) return live;
  return informer.remember(await refuseIfRejected(hostApi.apply(informer.resource, desired)));
}
