import { NEWEST_MINOR, OLDEST_MINOR } from '../../api/version.js';
import { type Path, shorten } from './problems.js';
import type { Tree } from './tree.js';

/** The fewest letters to add, drop, change or swap with a neighbour. Case is ignored. */
export function distance(left: string, right: string): number {
  const [a, b] = [left.toLowerCase(), right.toLowerCase()];
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  const cost = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const changed = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(i - 2, j - 2) + 1 : changed;
      row.push(Math.min(cost(i - 1, j) + 1, cost(i, j - 1) + 1, changed, swapped));
    }
  }
  return cost(a.length, b.length);
}

/** The name that was most likely meant, if any is near enough. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const reach = (name: string): number => Math.min(3, Math.ceil(name.length / 4));
  return names
    .filter((name) => Math.abs(name.length - typed.length) <= reach(name))
    .map((name) => ({ name, edits: distance(typed, name) }))
    .filter(({ name, edits }) => edits <= reach(name))
    .sort((a, b) => a.edits - b.edits)[0]?.name;
}

const NAMES: Readonly<Record<string, string>> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'a map',
  string: 'a string',
};

function described(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return `the ${typeof value} ${shorten(JSON.stringify(value))}`;
}

/** Quotes alone would only lead to the next refusal, since a version needs its patch number too. */
function versionAdvice(source: string): string {
  const minor = Number(/^1\.(\d+)$/.exec(source)?.[1]);
  return minor >= OLDEST_MINOR && minor <= NEWEST_MINOR
    ? `write the whole version, such as v${source}.0`
    : `write a whole version, such as v1.${OLDEST_MINOR}.0 (tenants may be 1.${OLDEST_MINOR} to 1.${NEWEST_MINOR})`;
}

export function wrongType(
  expected: string,
  path: Path,
  { value, source = '' }: Pick<Tree, 'value' | 'source'>,
): string {
  const wanted = `must be ${NAMES[expected] ?? expected}`;
  if (expected === 'string' && (typeof value === 'number' || typeof value === 'boolean')) {
    const isVersion =
      typeof value === 'number' && path.at(-1) === 'version' && /^(spec|topology)$/.test(`${path.at(-2)}`);
    const advice = isVersion ? versionAdvice(source) : `put it in quotes, "${shorten(source)}"`;
    return `${wanted}, but YAML reads ${shorten(source)} as ${described(value)}: ${advice}`;
  }
  const quoted =
    typeof value === 'string' &&
    ((expected === 'integer' && /^-?\d+$/.test(value)) || (expected === 'boolean' && /^(true|false)$/.test(value)));
  if (quoted) return `${wanted}, not ${described(value)}: remove the quotes`;
  return `${wanted}, not ${described(value)}${expected === 'array' ? ': start each item with "- "' : ''}`;
}
