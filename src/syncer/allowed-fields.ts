import { unsupported } from './refusal.js';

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
