import { NEWEST_MINOR, OLDEST_MINOR } from '../../api/version.js';
import { type Path, shorten } from './finding.js';
import type { Tree } from './tree.js';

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
