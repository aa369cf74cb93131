import { hasCode } from '../kube/errors.js';

/** Why a tenant's object is not on the host as written. It becomes an event on that object, and holds up no other. */
export class Refusal extends Error {
  readonly reason: 'NotSupported' | 'RefusedByHost' | 'Waiting';

  constructor(reason: Refusal['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

export const unsupported = (path: string, why = 'it is not supported in a nested cluster'): Refusal =>
  new Refusal('NotSupported', `${path} is refused: ${why}`);

/** Runs a write to the host, and turns its no into a refusal. */
export async function onHost<Value>(write: Promise<Value>): Promise<Value> {
  try {
    return await write;
  } catch (error) {
    // 500 is what a webhook that cannot be reached gives.
    if (!hasCode(error, 400, 403, 413, 422, 500)) throw error;
    throw new Refusal('RefusedByHost', `The host refused it: ${error.message.replace(/^cannot \S+ \S+ \S+: /, '')}`);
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
