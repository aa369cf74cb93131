import { notAllowed, unsupported } from './refusal.js';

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

/** The given fields, which reach into the host's node. One that is set is refused unless the tenant may do that. */
export function ifPrivileged<T extends object, Key extends keyof T & string>(
  path: string,
  object: T,
  fields: readonly Key[],
  privileged: boolean,
): Partial<Pick<T, Key>> {
  const set = fields.filter((field) => isSet(object[field]));
  if (set.length > 0 && !privileged) throw notAllowed(`${path}.${set[0]}`, 'pods.allowPrivileged');
  return Object.fromEntries(set.map((field) => [field, object[field]])) as Partial<Pick<T, Key>>;
}
