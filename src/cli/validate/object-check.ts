import { type Path, type Problem, shorten } from './problems.js';
import { ruleProblems } from './rule-check.js';
import { schemaProblems } from './schema-check.js';
import { type SchemaValue, valuesIn, type Schema, withDefaults } from './structure.js';
import { isRecord, type Tree, treeAt } from './tree.js';
import { unknownFields } from './unknown-fields.js';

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
