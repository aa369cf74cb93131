import { type Problem, shorten } from './finding.js';
import type { Place } from './structure.js';
import { isRecord } from './tree.js';

/** The host refuses two items with one key in a list of type `map`, and two equal ones in a `set`. */
export function repeatedItems({ schema, value, path }: Place): Problem[] {
  const { 'x-kubernetes-list-type': type = 'atomic', 'x-kubernetes-list-map-keys': keys } = schema;
  if (type === 'atomic' || !Array.isArray(value)) return [];
  const seen = new Map<string, number>();
  return value.flatMap((item: unknown, index) => {
    const identity = JSON.stringify(
      keys && isRecord(item) ? Object.fromEntries(keys.map((key) => [key, item[key]])) : item,
    );
    const first = seen.get(identity) ?? index;
    seen.set(identity, first);
    return first === index ? [] : [{ path: [...path, index], message: `repeats item ${first}: ${shorten(identity)}` }];
  });
}
