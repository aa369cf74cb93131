import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { type Finding, type Path, type Position, shorten, Unreadable } from './finding.js';
import { MAX_BYTES } from './limits.js';
import { plainValue } from './scalar.js';

/** A value as Kubernetes reads it, and where it is written. A field's position is that of its key. */
export interface Tree extends Position {
  readonly value: unknown;
  /** A scalar as it was typed: `1.30`, where the value is 1.3. */
  readonly source?: string;
  readonly children?: ReadonlyMap<string | number, Tree>;
  /** About how many bytes it takes with its aliases written out. */
  readonly weight: number;
}

/** What the reading of one document keeps. */
export interface Reading {
  readonly positionAt: (offset: number) => Position;
  readonly anchors: Map<string, Tree>;
  readonly findings: Finding[];
  /** For the whole file, or many small bombs would pass. */
  readonly aliased: { bytes: number };
}

const WEIGHT_OF_A_VALUE = 16;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const treeAt = (tree: Tree, path: Path): Tree | undefined =>
  path.reduce<Tree | undefined>((parent, step) => parent?.children?.get(step), tree);

/** Of the field, or for a missing one, of what should hold it. */
export function positionOf(tree: Tree, path: Path): Position {
  const found = treeAt(tree, path);
  return found ? { line: found.line, column: found.column } : positionOf(tree, path.slice(0, -1));
}

function collection(at: Position, children: Map<string | number, Tree>, value: unknown): Tree {
  let weight = WEIGHT_OF_A_VALUE;
  for (const [key, child] of children) weight += String(key).length + child.weight;
  return { ...at, value, children, weight };
}

function readScalar({ source = '', type, tag }: Scalar, at: Position, reading: Reading): Tree {
  const resolved = tag ? /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag) : type === 'PLAIN';
  const value = resolved ? plainValue(source) : source;
  if (Number.isNaN(value)) reading.findings.push({ ...at, message: `JSON has no number ${source}: put it in quotes` });
  return { ...at, value, source, weight: WEIGHT_OF_A_VALUE + source.length };
}

/** Shares the anchor's value and only counts its weight, so a bomb is refused without being built. */
function readAlias(name: string, at: Position, { anchors, aliased, findings }: Reading): Tree {
  const target = anchors.get(name);
  if (!target) {
    const message = `no anchor &${shorten(name)} is complete before here in this document; if this is text, put it in quotes`;
    findings.push({ ...at, message });
    return { ...at, value: null, weight: 0 };
  }
  aliased.bytes += target.weight;
  if (aliased.bytes > MAX_BYTES) throw new Unreadable(`aliases expand to more than ${MAX_BYTES / 2 ** 20} MiB`, at);
  return { ...target, ...at };
}

/** Of several maps the first wins, so it comes last. */
function mergedFields(merged: Tree, at: Position, reading: Reading): [string | number, Tree][] {
  const maps = Array.isArray(merged.value) ? [...(merged.children?.values() ?? [])].reverse() : [merged];
  if (maps.every(({ value }) => isRecord(value))) return maps.flatMap(({ children }) => [...(children ?? [])]);
  reading.findings.push({ ...at, message: '<< takes a map, or a list of maps' });
  return [];
}

function readMap({ items }: YAMLMap.Parsed, start: Position, reading: Reading): Tree {
  const children = new Map<string | number, Tree>();
  const firstLines = new Map<string, number>();
  for (const pair of items) {
    const key = readTree(pair.key, reading);
    const at = { line: key.line, column: key.column };
    const child = pair.value ? readTree(pair.value, reading) : { value: null, weight: 0, ...at };
    if (isScalar(pair.key) && pair.key.type === 'PLAIN' && key.value === '<<') {
      // Against the YAML specification, kubectl lets a merge replace the keys above it.
      for (const [name, field] of mergedFields(child, at, reading)) children.set(name, field);
    } else if (typeof key.value === 'object') {
      reading.findings.push({ ...at, message: 'a key must be a string; if this is a template, render it first' });
    } else {
      const name = `${key.value as string | number | boolean}`;
      const first = firstLines.get(name);
      if (first === undefined) firstLines.set(name, at.line);
      else reading.findings.push({ ...at, message: duplicate(name, first) });
      children.set(name, { ...child, ...at });
    }
  }
  return collection(start, children, Object.fromEntries([...children].map(([name, { value }]) => [name, value])));
}

function duplicate(name: string, first: number): string {
  const advice = name === 'apiVersion' || name === 'kind' ? 'is a --- missing between two objects?' : 'keep one';
  return `duplicate key "${shorten(name)}", first on line ${first}: ${advice}`;
}

function readUnnamed(node: ParsedNode, reading: Reading): Tree {
  const at = reading.positionAt(node.range[0]);
  if (isAlias(node)) return readAlias(node.source, at, reading);
  if (isScalar(node)) return readScalar(node, at, reading);
  if (isMap(node)) return readMap(node, at, reading);
  const items = node.items.map((item) => readTree(item, reading));
  const values = items.map(({ value }) => value);
  return collection(at, new Map(items.entries()), values);
}

export function readTree(node: ParsedNode, reading: Reading): Tree {
  const tree = readUnnamed(node, reading);
  if (node.anchor) reading.anchors.set(node.anchor, tree);
  return tree;
}
