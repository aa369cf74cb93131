import type { Path, Problem } from './finding.js';
import { repeatedItems } from './repeated-items.js';
import { ruleCheck } from './rule-check.js';
import { schemaCheck } from './schema-check.js';
import { placesIn, type Schema, withDefaults } from './structure.js';
import { type Tree, treeAt } from './tree.js';
import { unknownFields } from './unknown-fields.js';

export type ObjectCheck = (schema: Schema, tree: Tree) => Problem[];

const keyOf = (path: Path): string => JSON.stringify(path);
const withParents = (path: Path): Path[] => [[], ...path.map((_, index) => path.slice(0, index + 1))];

function namingVariable(problem: Problem, tree: Tree): Problem {
  const variable = /\$\{\w{1,64}/.exec(treeAt(tree, problem.path)?.source ?? '')?.[0];
  return variable
    ? { ...problem, message: `${variable}} is not filled in: pipe clusterctl generate to -f -` }
    : problem;
}

/** Checks one object of ours, and reports each mistake once. */
export function objectCheck(): ObjectCheck {
  const checkSchema = schemaCheck();
  const checkRules = ruleCheck();
  return (schema, tree) => {
    const value = withDefaults(schema, tree.value);
    const places = [...placesIn(schema, value)];
    const unknown = places.flatMap((place) => unknownFields(place, schema));
    const invalid = checkSchema(schema, value, tree);
    // A rule takes for granted that all below it fits the schema.
    const unfit = new Set(invalid.flatMap(({ path }) => withParents(path).map(keyOf)));
    const refused = places.filter(({ path }) => !unfit.has(keyOf(path))).flatMap(checkRules);

    // A field that is mistyped or misplaced is not also missing.
    const meant = unknown.flatMap((field) => withParents(field.meant ?? []));
    const told = new Set(meant.filter((path) => (treeAt(tree, path)?.value ?? null) === null).map(keyOf));
    const others: Problem[] = [];
    for (const problem of [...invalid, ...refused, ...places.flatMap(repeatedItems)]) {
      if (!told.has(keyOf(problem.path))) others.push(namingVariable(problem, tree));
      told.add(keyOf(problem.path));
    }
    return [...unknown, ...others];
  };
}
