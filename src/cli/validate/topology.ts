import { nearest, wrongType } from './advice.js';
import { type ClassRules, schemaAt, takesText } from './cluster-class.js';
import type { ServedKind } from './kinds.js';
import { objectProblems } from './object-check.js';
import { type Path, type Problem, shorten } from './problems.js';
import type { Schema } from './structure.js';
import { isRecord, type Tree, treeAt } from './tree.js';

const TOPOLOGY: Path = ['spec', 'topology'];
const CONTROL_PLANE: Path = [...TOPOLOGY, 'controlPlane'];
const WORKERS: Path = [...TOPOLOGY, 'workers', 'machineDeployments'];

/** v1beta1 has the name in `class`. */
export function classNameOf(cluster: Tree): string | undefined {
  return (treeAt(cluster, [...TOPOLOGY, 'classRef', 'name']) ?? treeAt(cluster, [...TOPOLOGY, 'class']))?.source;
}

function itemsOf(cluster: Tree, list: Path): Path[] {
  const { value } = treeAt(cluster, list) ?? {};
  return Array.isArray(value) ? value.map((_, index) => [...list, index]) : [];
}

function shapeProblems(cluster: Tree, path: Path, type: 'array' | 'object'): Problem[] {
  const found = treeAt(cluster, path);
  const fits = !found || found.value === null || (type === 'array' ? Array.isArray : isRecord)(found.value);
  return fits ? [] : [{ path, message: wrongType(type, path, found) }];
}

/** Cluster API adds fields from release to release, so only what is nearly a field that we read counts as a mistake. */
function mistypedFields(cluster: Tree, path: Path, read: readonly string[]): Problem[] {
  const { value } = treeAt(cluster, path) ?? {};
  if (!isRecord(value)) return shapeProblems(cluster, path, 'object');
  return Object.keys(value).flatMap((name) => {
    const meant = nearest(name, read);
    return meant && meant !== name ? { path: [...path, name], message: `unknown field: did you mean "${meant}"?` } : [];
  });
}

/** Typing mistakes that would hide a part of the topology from the other checks. They need no class. */
export function layoutProblems(cluster: Tree): Problem[] {
  const overriders = [CONTROL_PLANE, ...itemsOf(cluster, WORKERS)];
  const misplaced = treeAt(cluster, ['spec', 'variables']) ? [['spec', 'variables']] : [];
  return [
    ...misplaced.map((path) => ({ path, message: 'unknown field: did you mean "spec.topology.variables"?' })),
    ...mistypedFields(cluster, ['spec'], ['topology']),
    ...mistypedFields(cluster, TOPOLOGY, ['class', 'classRef', 'version', 'controlPlane', 'workers', 'variables']),
    ...mistypedFields(cluster, [...TOPOLOGY, 'workers'], ['machineDeployments']),
    ...shapeProblems(cluster, WORKERS, 'array'),
    ...overriders.flatMap((path) => [
      ...mistypedFields(cluster, path, ['class', 'name', 'replicas', 'variables']),
      ...mistypedFields(cluster, [...path, 'variables'], ['overrides']),
    ]),
  ];
}

function valueProblems(cluster: Tree, path: Path, schema: Schema | undefined): Problem[] {
  const value = treeAt(cluster, path);
  if (!value || !schema) return [];
  return objectProblems(schema, value).map((problem) => ({ ...problem, path: [...path, ...problem.path] }));
}

function unknownName(what: string, typed: string, known: readonly string[], { name }: ClassRules): string {
  const meant = nearest(typed, known);
  const advice = meant ? `did you mean "${meant}"?` : `it has ${known.join(', ') || 'none'}`;
  return `ClusterClass ${shorten(name)} has no ${what} "${shorten(typed)}": ${advice}`;
}

function variableProblems(cluster: Tree, item: Path, rules: ClassRules): Problem[] {
  const mistyped = mistypedFields(cluster, item, ['name', 'value']);
  if (mistyped.length > 0) return mistyped;
  const [name, value] = ['name', 'value'].map((field) => treeAt(cluster, [...item, field]));
  if (!name?.source || !value) return [{ path: [...item, name?.source ? 'value' : 'name'], message: 'required' }];
  if (rules.variables && !rules.variables.includes(name.source))
    return [{ path: [...item, 'name'], message: unknownName('variable', name.source, rules.variables, rules) }];
  return rules.targets
    .filter(({ variable }) => variable === name.source)
    .flatMap(({ within, schema }) => {
      // A class skips the patch of a text that is empty.
      const isUnset = takesText(schema) && treeAt(value, within)?.value === '';
      return isUnset ? [] : valueProblems(cluster, [...item, 'value', ...within], schema);
    });
}

function listProblems(cluster: Tree, list: Path, rules: ClassRules, required: readonly string[] = []): Problem[] {
  const items = itemsOf(cluster, list);
  const names = items.map((item) => treeAt(cluster, [...item, 'name'])?.source);
  return [
    ...shapeProblems(cluster, list, 'array'),
    ...required.flatMap((name) =>
      names.includes(name) ? [] : { path: list, message: `needs the variable "${name}"` },
    ),
    ...items.flatMap((item, index) => {
      const first = names.indexOf(names[index]);
      const isRepeat = names[index] && first !== index;
      return isRepeat ? { path: item, message: `repeats item ${first}` } : variableProblems(cluster, item, rules);
    }),
  ];
}

/** Checks what the class puts into our objects: the version, the number of API servers, and every variable. */
export function topologyProblems(cluster: Tree, rules: ClassRules, kinds: readonly ServedKind[]): Problem[] {
  const controlPlane = kinds.find(({ kind }) => kind === 'NestedControlPlane')?.schema;
  const [version, replicas] = [
    [...TOPOLOGY, 'version'],
    [...CONTROL_PLANE, 'replicas'],
  ];
  const isSet = (path: Path): boolean => (treeAt(cluster, path)?.value ?? null) !== null;
  const workers = itemsOf(cluster, WORKERS);
  return [
    // A number there has advice of its own.
    ...(typeof treeAt(cluster, version)?.value === 'number'
      ? []
      : valueProblems(cluster, version, schemaAt(controlPlane, '/spec/version'))),
    ...(isSet(replicas) ? valueProblems(cluster, replicas, schemaAt(controlPlane, '/spec/replicas')) : []),
    ...listProblems(cluster, [...TOPOLOGY, 'variables'], rules, rules.required),
    ...[CONTROL_PLANE, ...workers].flatMap((path) => listProblems(cluster, [...path, 'variables', 'overrides'], rules)),
    ...workers.flatMap((worker) => {
      const typed = treeAt(cluster, [...worker, 'class'])?.source;
      if (typed === undefined || rules.workerClasses.includes(typed)) return [];
      return { path: [...worker, 'class'], message: unknownName('worker class', typed, rules.workerClasses, rules) };
    }),
  ];
}
