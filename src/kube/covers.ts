import { parseQuantity } from './quantity.js';

const QUANTITY_FIELDS = new Set([
  'requests',
  'limits',
  'sizeLimit',
  'capacity',
  'allocatable',
  'hard',
  'default',
  'defaultRequest',
]);

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isEmpty) : !value;
}

/**
 * Whether a live object already has all that is desired. It may have more: defaults, and what others added.
 * The API server drops empty values and respells quantities, so neither counts as a difference.
 */
export function covers(live: unknown, desired: unknown, inQuantity = false): boolean {
  if (desired === undefined) return true;
  if (live === undefined || live === null) return isEmpty(desired);
  if (Array.isArray(desired)) {
    if (!Array.isArray(live)) return false;
    // In its own place first, which keeps a long list that has not changed from taking quadratic time.
    return desired.every(
      (wanted, index) =>
        (index < live.length && covers(live[index], wanted, inQuantity)) ||
        live.some((item) => covers(item, wanted, inQuantity)),
    );
  }
  if (typeof desired === 'object' && desired !== null) {
    return Object.entries(desired).every(([key, wanted]) =>
      covers((live as Record<string, unknown>)[key], wanted, inQuantity || QUANTITY_FIELDS.has(key)),
    );
  }
  return live === desired || (inQuantity && parseQuantity(live as string) === parseQuantity(desired as string));
}
