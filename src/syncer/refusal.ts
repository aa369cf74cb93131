import { QUOTA_NAME, TENANT_PRIORITY_CLASS } from '../api/names.js';
import { hasCode, messageOf } from '../kube/errors.js';
import type { KubeObject } from '../kube/objects.js';

/** Why a tenant's object is not on the host as written. It becomes an event on that object, and holds up no other. */
export class Refusal extends Error {
  readonly reason: 'NotSupported' | 'NotAllowed' | 'RefusedByHost' | 'Waiting' | 'VolumeMismatch' | 'ClaimLost';

  constructor(reason: Refusal['reason'], message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}

export const unsupported = (path: string, why = 'it is not supported in a nested cluster'): Refusal =>
  new Refusal('NotSupported', `${path} is refused: ${why}`);

/** @param setting The field of the NestedCluster's spec that would allow it. */
export const notAllowed = (what: string, setting: string, outcome = 'is refused'): Refusal =>
  new Refusal('NotAllowed', `${what} ${outcome}: the NestedCluster's spec.${setting} does not allow it`);

/** Several as one, under the first one's reason. */
export function together(refusals: readonly (Refusal | undefined)[]): Refusal | undefined {
  const all = refusals.filter((one) => one !== undefined);
  return all[0] && new Refusal(all[0].reason, [...new Set(all.map(({ message }) => message))].join('. '));
}

// How the host's message names a limit that a NestedCluster has set.
const SETTINGS = [
  [/violates PodSecurity "baseline/, 'pods.allowPrivileged'],
  [new RegExp(`quota: ${QUOTA_NAME}\\b`), 'quota'],
] as const;

export function withSetting(hostMessage: string): string {
  if (hostMessage.includes(`no PriorityClass with name ${TENANT_PRIORITY_CLASS}`))
    return `${hostMessage}. It comes with the provider: the host's administrator must install that again`;
  const [, setting] = SETTINGS.find(([text]) => text.test(hostMessage)) ?? [];
  return setting ? `${hostMessage}. See the NestedCluster's spec.${setting}` : hostMessage;
}

/** Runs a write to the host, and turns a rejection into a refusal. */
export async function refuseIfRejected<Value>(write: Promise<Value>): Promise<Value> {
  try {
    return await write;
  } catch (error) {
    // 500 is what a webhook that cannot be reached gives.
    if (!hasCode(error, 400, 403, 413, 422, 500)) throw error;
    const text = error.message.replace(/^cannot \S+ \S+ \S+: /, '');
    throw new Refusal('RefusedByHost', `The host refused it: ${withSetting(text)}`);
  }
}

/** A failure, with the tenant's object that should show it. */
export class ObjectError extends Error {
  readonly object: KubeObject;
  /** Shows a refusal somewhere that lasts longer than its event. */
  readonly showRefusal: ((refusal: Refusal) => Promise<void>) | undefined;

  constructor(object: KubeObject, cause: unknown, showRefusal?: (refusal: Refusal) => Promise<void>) {
    super(messageOf(cause), { cause });
    this.object = object;
    this.showRefusal = showRefusal;
  }
}

/** Whether a field says anything. The API server leaves some behind as `false`, `0`, `""` or `[]`. */
function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : !!value;
}

/**
 * The fields in `passed`, as they are. Those in `handled` are the caller's to translate.
 * Any other that is set is refused: a field that we do not know may grant something on the host.
 */
export function allowOnly<T extends object, Key extends keyof T & string>(
  path: string,
  object: T,
  passed: readonly Key[],
  handled: readonly string[] = [],
): Pick<T, Key> {
  const kept: [string, unknown][] = [];
  for (const [key, value] of Object.entries(object)) {
    if (passed.includes(key as Key)) kept.push([key, value]);
    else if (!handled.includes(key) && isSet(value)) throw unsupported(`${path}.${key}`);
  }
  return Object.fromEntries(kept) as Pick<T, Key>;
}
