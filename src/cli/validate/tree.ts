import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import * as problems from './problems.js';

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const WITH_BASE = /^0(x[\da-f]+|o[0-7]+|b[01]+)$/i;
const DECIMAL = /^(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

function magnitude(digits: string): number {
  if (/^0[0-7]+$/.test(digits)) return Number.parseInt(digits, 8);
  return WITH_BASE.test(digits) || DECIMAL.test(digits) ? Number(digits) : Number.NaN;
}

/**
 * What Kubernetes makes of unquoted text. That is YAML 1.1 as go-yaml reads it, which neither of our parser's schemas
 * matches: `no` is false and `0644` is octal, but a date and `1:30` stay strings.
 */
export function plainValue(text: string): string | number | boolean | null {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return Number.NaN;
  if (!/^[-+.\d]/.test(text)) return text;
  const number = magnitude(text.replaceAll('_', '').replace(/^[-+]/, ''));
  if (!Number.isFinite(number)) return text;
  return text.startsWith('-') ? 0 - number : number;
}

/** A value as Kubernetes reads it, and where it is written. A field's position is that of its key. */
export interface Tree extends problems.Position {
  readonly value: unknown;
  /** A scalar as it was typed: `1.30`, where the value is 1.3. */
  readonly source?: string;
  readonly children?: ReadonlyMap<string | number, Tree>;
  /** About how many bytes it takes with its aliases written out. */
  readonly size: number;
}

export type PositionAt = (offset: number) => problems.Position;

/** What the reading of one document keeps. */
export interface DocumentState {
  readonly positionAt: PositionAt;
  /** How many maps and lists enclose the node. */
  readonly depth: number;
  readonly anchors: Map<string, Tree>;
  readonly diagnostics: problems.Diagnostic[];
  /** For the whole file, or many small bombs would pass. */
  readonly aliased: { bytes: number };
}

const BYTES_PER_VALUE = 16;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const treeAt = (tree: Tree, path: problems.Path): Tree | undefined =>
  path.reduce<Tree | undefined>((parent, step) => parent?.children?.get(step), tree);

/** Of the field, or for a missing one, of what should hold it. */
export function positionOf(tree: Tree, path: problems.Path): problems.Position {
  const found = treeAt(tree, path);
  return found ? { line: found.line, column: found.column } : positionOf(tree, path.slice(0, -1));
}

function collection(at: problems.Position, children: Map<string | number, Tree>, value: unknown): Tree {
  let size = BYTES_PER_VALUE;
  for (const [key, child] of children) size += String(key).length + child.size;
  return { ...at, value, children, size };
}

function readScalar({ source = '', type, tag }: Scalar, at: problems.Position, state: DocumentState): Tree {
  const resolved = tag ? /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag) : type === 'PLAIN';
  const value = resolved ? plainValue(source) : source;
  if (Number.isNaN(value)) state.diagnostics.push({ ...at, message: `JSON has no number ${source}: put it in quotes` });
  return { ...at, value, source, size: BYTES_PER_VALUE + source.length };
}

/**
 * Shares the anchor's value and only counts its size, so a bomb is refused without being built.
 * yaml's `maxAliasCount` counts uses instead, and so cannot distinguish ten of a huge anchor from a thousand of a small one.
 */
function readAlias(name: string, at: problems.Position, { anchors, aliased, diagnostics }: DocumentState): Tree {
  const target = anchors.get(name);
  if (!target) {
    const message = `no anchor &${problems.shorten(name)} is complete before here in this document; if this is text, put it in quotes`;
    diagnostics.push({ ...at, message });
    return { ...at, value: null, size: 0 };
  }
  aliased.bytes += target.size;
  if (aliased.bytes > problems.MAX_BYTES)
    throw new problems.UnreadableError(`aliases expand to more than ${problems.MAX_BYTES / 2 ** 20} MiB`, at);
  return { ...target, ...at };
}

/** Of several maps the first wins, so it comes last. */
function mergedFields(merged: Tree, at: problems.Position, state: DocumentState): [string | number, Tree][] {
  const maps = Array.isArray(merged.value) ? [...(merged.children?.values() ?? [])].reverse() : [merged];
  if (maps.every(({ value }) => isRecord(value))) return maps.flatMap(({ children }) => [...(children ?? [])]);
  state.diagnostics.push({ ...at, message: '<< takes a map, or a list of maps' });
  return [];
}

function readMap({ items }: YAMLMap.Parsed, start: problems.Position, state: DocumentState): Tree {
  const children = new Map<string | number, Tree>();
  const firstLines = new Map<string, number>();
  for (const pair of items) {
    const key = readTree(pair.key, state);
    const at = { line: key.line, column: key.column };
    const child = pair.value ? readTree(pair.value, state) : { value: null, size: 0, ...at };
    if (isScalar(pair.key) && pair.key.type === 'PLAIN' && key.value === '<<') {
      // Against the YAML specification, kubectl lets a merge replace the keys above it.
      for (const [name, field] of mergedFields(child, at, state)) children.set(name, field);
    } else if (typeof key.value === 'object') {
      state.diagnostics.push({ ...at, message: 'a key must be a string; if this is a template, render it first' });
    } else {
      const name = `${key.value as string | number | boolean}`;
      const first = firstLines.get(name);
      if (first === undefined) firstLines.set(name, at.line);
      else state.diagnostics.push({ ...at, message: duplicate(name, first) });
      children.set(name, { ...child, ...at });
    }
  }
  return collection(start, children, Object.fromEntries([...children].map(([name, { value }]) => [name, value])));
}

function duplicate(name: string, first: number): string {
  const advice = name === 'apiVersion' || name === 'kind' ? 'is a --- missing between two objects?' : 'keep one';
  return `duplicate key "${problems.shorten(name)}", first on line ${first}: ${advice}`;
}

function readNode(node: ParsedNode, state: DocumentState): Tree {
  const at = state.positionAt(node.range[0]);
  if (isAlias(node)) return readAlias(node.source, at, state);
  if (isScalar(node)) return readScalar(node, at, state);
  if (state.depth >= problems.MAX_DEPTH) throw new problems.UnreadableError(problems.TOO_DEEP, at);
  const inside = { ...state, depth: state.depth + 1 };
  if (isMap(node)) return readMap(node, at, inside);
  const items = node.items.map((item) => readTree(item, inside));
  const values = items.map(({ value }) => value);
  return collection(at, new Map(items.entries()), values);
}

export function readTree(node: ParsedNode, state: DocumentState): Tree {
  const tree = readNode(node, state);
  if (node.anchor) state.anchors.set(node.anchor, tree);
  return tree;
}
