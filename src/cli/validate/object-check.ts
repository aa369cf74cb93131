import { Environment } from '@marcbachmann/cel-js';
import { parseQuantity } from '../../kube/quantity.js';
import { addressFamily, cidrFamily } from '../../kube/ranges.js';
import { nearest } from './advice.js';
import { fieldName, type Path, type Problem, shorten } from './problems.js';
import { schemaProblems } from './schema-check.js';
import { fieldSchema, type Schema, type SchemaValue, valuesIn, withDefaults } from './structure.js';
import { isRecord, type Tree, treeAt } from './tree.js';

/** With the functions of Kubernetes' CEL library that our rules call. */
const CEL = new Environment({ enableOptionalTypes: true })
  .registerVariable('self', 'dyn')
  .registerFunction('isIP(string): bool', (text: string) => addressFamily(text) !== 0)
  .registerFunction('isCIDR(string): bool', (text: string) => cidrFamily(text) !== 0)
  .registerFunction('quantity(string): double', parseQuantity)
  .registerFunction('double.isLessThan(double): bool', (amount: number, other: number) => amount < other);

/** CEL's int is a bigint here; a number would be its double. */
function toCel(value: unknown): unknown {
  if (Number.isInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? new Map(Object.entries(value).map(([name, field]) => [name, toCel(field)])) : value;
}

/** Runs the CEL rules that the host runs on a new object. Those that read `oldSelf` apply only to a change. */
export function ruleProblems({ schema, value, path }: SchemaValue): Problem[] {
  return (schema['x-kubernetes-validations'] ?? [])
    .filter(({ rule }) => !rule.includes('oldSelf') && CEL.evaluate(rule, { self: toCel(value) }) !== true)
    .map(({ rule, message = `must satisfy ${rule}`, fieldPath = '' }) => ({
      path: [...path, ...fieldPath.split('.').slice(1)],
      message,
    }));
}

/** The host refuses two items with one key in a list of type `map`, and two equal ones in a `set`. */
function repeatedItems({ schema, value, path }: SchemaValue): Problem[] {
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

const keyOf = (path: Path): string => JSON.stringify(path);
const withParents = (path: Path): Path[] => [[], ...path.map((_, index) => path.slice(0, index + 1))];

function namingVariable(problem: Problem, tree: Tree): Problem {
  const variable = /\$\{\w{1,64}/.exec(treeAt(tree, problem.path)?.source ?? '')?.[0];
  return variable
    ? { ...problem, message: `${variable}} is not filled in: pipe clusterctl generate to -f -` }
    : problem;
}

/** Checks one object of ours, and reports each mistake once. */
export function objectProblems(schema: Schema, tree: Tree): Problem[] {
  const value = withDefaults(schema, tree.value);
  const values = [...valuesIn(schema, value)];
  const unknown = values.flatMap((one) => unknownFields(one, schema));
  const invalid = schemaProblems(schema, value, tree);
  // A rule takes for granted that all below it fits the schema.
  const unfit = new Set(invalid.flatMap(({ path }) => withParents(path).map(keyOf)));
  const refused = values.filter(({ path }) => !unfit.has(keyOf(path))).flatMap(ruleProblems);

  // A field that is mistyped or misplaced is not also missing.
  const meant = unknown.flatMap((field) => withParents(field.meant ?? []));
  const reported = new Set(meant.filter((path) => (treeAt(tree, path)?.value ?? null) === null).map(keyOf));
  const others: Problem[] = [];
  for (const problem of [...invalid, ...refused, ...values.flatMap(repeatedItems)]) {
    if (!reported.has(keyOf(problem.path))) others.push(namingVariable(problem, tree));
    reported.add(keyOf(problem.path));
  }
  return [...unknown, ...others];
}

interface UnknownField extends Problem {
  /** The field that it seems to stand for. */
  readonly meant?: Path;
}

/** The fields of that name where the value would lack nothing. */
function pathsTo(name: string, value: unknown, schema: Schema, path: Path = []): Path[] {
  const fits = ({ required = [] }: Schema): boolean => !isRecord(value) || required.every((key) => key in value);
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    key === name && fits(field) ? [[...path, key]] : pathsTo(name, value, field, [...path, key]),
  );
}

/** A field that is indented wrongly is spelled right, and belongs at the nearest path with that name, unless two are as near. */
function likelyPath(name: string, value: unknown, from: Path, root: Schema): Path | undefined {
  const stepsTo = (elsewhere: Path): number => {
    const parting = elsewhere.findIndex((step, index) => step !== from[index]);
    return from.length + elsewhere.length - 2 * (parting < 0 ? elsewhere.length : parting);
  };
  const [first, second] = pathsTo(name, value, root).sort((a, b) => stepsTo(a) - stepsTo(b));
  return first && (!second || stepsTo(first) < stepsTo(second)) ? first : undefined;
}

function unknownFields({ schema, value, path }: SchemaValue, root: Schema): UnknownField[] {
  if (schema.type !== 'object' || schema['x-kubernetes-preserve-unknown-fields'] || !isRecord(value)) return [];
  const known = Object.keys(schema.properties ?? {});
  return Object.keys(value)
    .filter((name) => !fieldSchema(schema, name))
    .map((name) => {
      const [alike, elsewhere] = [nearest(name, known), likelyPath(name, value[name], path, root)];
      // A stray `version` is not the `apiVersion` that stands beside it.
      const near = alike && !(elsewhere && Object.hasOwn(value, alike)) ? alike : undefined;
      const meant = near ? [...path, near] : elsewhere;
      const advice = meant ? `did you mean "${near ?? fieldName(meant)}"?` : `the fields here are ${known.join(', ')}`;
      return { path: [...path, name], meant, message: `unknown field: ${advice}` };
    });
}
