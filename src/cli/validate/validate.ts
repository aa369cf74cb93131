import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTERS } from '../../api/cluster-api.js';
import { NESTED_CLUSTER_POOLS } from '../../api/nested-cluster-pool.js';
import { messageOf } from '../../kube/errors.js';
import { groupOf } from '../../kube/objects.js';
import { packageRoot } from '../local-files.js';
import { nearest, wrongType } from './advice.js';
import { type ClassRules, classRules } from './cluster-class.js';
import { readDocuments } from './documents.js';
import { clusterApiVersionProblems, headerProblems, identify, type ServedKind, servedKinds } from './kinds.js';
import { objectProblems } from './object-check.js';
import { fieldName, type Diagnostic, type Problem, shorten, UnreadableError } from './problems.js';
import { classNameOf, layoutProblems, topologyProblems } from './topology.js';
import { isRecord, positionOf, type Tree, treeAt } from './tree.js';

export interface ValidationResult {
  readonly diagnostics: readonly Diagnostic[];
  /** How many objects of our kinds there were, and Clusters of our classes. */
  readonly checked: number;
  /** The kind of each object that is not ours. */
  readonly skipped: readonly string[];
}

const NOTHING: ValidationResult = { diagnostics: [], checked: 0, skipped: [] };

const combined = (results: readonly ValidationResult[]): ValidationResult => ({
  diagnostics: results.flatMap(({ diagnostics }) => diagnostics),
  checked: results.reduce((sum, { checked }) => sum + checked, 0),
  skipped: results.flatMap(({ skipped }) => skipped),
});

/** The result for a text that could not be read to its end. */
export function unreadable(error: unknown): ValidationResult {
  const { diagnostic } =
    error instanceof UnreadableError ? error : new UnreadableError(`cannot be read: ${messageOf(error)}`);
  return { ...NOTHING, diagnostics: [diagnostic] };
}

function diagnosticsOf(tree: Tree, problems: readonly Problem[]): Diagnostic[] {
  const [kind, name] = [treeAt(tree, ['kind'])?.source, treeAt(tree, ['metadata', 'name'])?.source];
  return problems.map(({ path, message }) => ({
    ...positionOf(tree, path),
    ...(kind && { object: shorten(name ? `${kind}/${name}` : kind) }),
    ...(path.length > 0 && { field: fieldName(path) }),
    message,
  }));
}

interface Known {
  readonly kinds: readonly ServedKind[];
  readonly classNamed: (name: string) => ClassRules | undefined;
}

function clusterResult(tree: Tree, { kinds, classNamed }: Known, others: readonly Problem[]): ValidationResult {
  const name = classNameOf(tree);
  const rules = name === undefined ? undefined : classNamed(name);
  const problems = [...others, ...layoutProblems(tree), ...(rules ? topologyProblems(tree, rules, kinds) : [])];
  const skipped = rules ? [] : [name ? `Cluster of ClusterClass ${name}` : CLUSTERS.kind];
  return { diagnostics: diagnosticsOf(tree, problems), checked: rules ? 1 : 0, skipped };
}

/** A pool's template has the shape of a Cluster. */
function memberProblems(pool: Tree, { kinds, classNamed }: Known): Problem[] {
  const at = ['spec', 'template'];
  const template = treeAt(pool, at);
  const rules = template && classNamed(classNameOf(template) ?? '');
  const problems = template
    ? [...layoutProblems(template), ...(rules ? topologyProblems(template, rules, kinds) : [])]
    : [];
  return problems.map((problem) => ({ ...problem, path: [...at, ...problem.path] }));
}

/** `implied` is the header that the items of a typed list, such as a NestedClusterList, may leave out. */
function resultOf(tree: Tree, known: Known, implied: object = {}): ValidationResult {
  const found = (problems: Problem[]): ValidationResult => ({ ...NOTHING, diagnostics: diagnosticsOf(tree, problems) });
  if (!isRecord(tree.value)) return found([{ path: [], message: wrongType('a Kubernetes object', [], tree) }]);
  const object: Record<string, unknown> = { ...implied, ...tree.value };
  const missing = headerProblems(object);
  if (missing.length > 0) return found(missing);

  const { apiVersion, kind } = object as { apiVersion: string; kind: string };
  const items = treeAt(tree, ['items']);
  if (kind === 'List' || (kind.endsWith('List') && items)) {
    if (!items) return found([{ path: ['items'], message: 'required' }]);
    if (!Array.isArray(items.value ?? [])) return found([{ path: ['items'], message: wrongType('array', [], items) }]);
    const header = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return combined([...(items.children?.values() ?? [])].map((item) => resultOf(item, known, header)));
  }

  const { served, problems } = identify(apiVersion, kind, known.kinds);
  if (served) {
    const own = [...problems, ...objectProblems(served.schema, tree)];
    const isSoundPool = own.length === 0 && served.kind === NESTED_CLUSTER_POOLS.kind;
    return { ...found(isSoundPool ? memberProblems(tree, known) : own), checked: 1 };
  }
  if (problems.length > 0) return found(problems);
  const versions = clusterApiVersionProblems(apiVersion, kind, tree);
  const isCluster = groupOf(apiVersion) === groupOf(CLUSTERS.apiVersion) && nearest(kind, [CLUSTERS.kind]);
  if (!isCluster) return { ...found(versions), skipped: [kind] };
  if (kind === CLUSTERS.kind) return clusterResult(tree, known, versions);
  return found([{ path: ['kind'], message: `unknown kind "${shorten(kind)}": did you mean "${CLUSTERS.kind}"?` }]);
}

/** A text that cannot be read is reported when its turn comes. */
function objectsIn(text: string): unknown[] {
  try {
    const values = readDocuments(text).flatMap((read) => ('tree' in read ? [read.tree.value] : []));
    return values.flatMap((value): unknown[] =>
      isRecord(value) && Array.isArray(value.items) ? value.items : [value],
    );
  } catch (error) {
    if (error instanceof UnreadableError) return [];
    throw error;
  }
}

/**
 * Returns a function that checks the manifests in a text.
 * @param allTexts Where to look for a Cluster's ClusterClass, before the one that comes with the provider.
 */
export function validator(allTexts: readonly string[] = []): (text: string) => ValidationResult {
  const kinds = servedKinds();
  let classes: unknown[] | undefined;
  const classNamed: Known['classNamed'] = (name) => {
    classes ??= [...allTexts, readFileSync(join(packageRoot(), 'templates/clusterclass-nested.yaml'), 'utf8')]
      .filter((text) => text.includes('ClusterClass'))
      .flatMap(objectsIn)
      .filter((object) => isRecord(object) && object.kind === 'ClusterClass');
    return classRules(
      classes.find((one) => (one as { metadata?: { name?: unknown } }).metadata?.name === name),
      kinds,
    );
  };
  return (text) => {
    try {
      const result = combined(
        readDocuments(text).map((read) =>
          'tree' in read ? resultOf(read.tree, { kinds, classNamed }) : { ...NOTHING, ...read },
        ),
      );
      return { ...result, diagnostics: result.diagnostics.toSorted((a, b) => a.line - b.line || a.column - b.column) };
    } catch (error) {
      if (error instanceof UnreadableError) return unreadable(error);
      throw error;
    }
  };
}
