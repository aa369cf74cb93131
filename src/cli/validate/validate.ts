import { messageOf } from '../../kube/errors.js';
import { wrongType } from './advice.js';
import { readDocuments } from './documents.js';
import { clusterApiVersionProblems, headerProblems, identify, type ServedKind, servedKinds } from './kinds.js';
import { objectProblems } from './object-check.js';
import { fieldName, type Diagnostic, type Problem, shorten, UnreadableError } from './problems.js';
import { isRecord, positionOf, type Tree, treeAt } from './tree.js';

export interface ValidationResult {
  readonly diagnostics: readonly Diagnostic[];
  /** How many objects of our kinds there were. */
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

/** `implied` is the header that the items of a typed list, such as a NestedClusterList, may leave out. */
function resultOf(tree: Tree, kinds: readonly ServedKind[], implied: object = {}): ValidationResult {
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
    return combined([...(items.children?.values() ?? [])].map((item) => resultOf(item, kinds, header)));
  }

  const { served, problems } = identify(apiVersion, kind, kinds);
  if (served) return { ...found([...problems, ...objectProblems(served.schema, tree)]), checked: 1 };
  if (problems.length > 0) return found(problems);
  return { ...found(clusterApiVersionProblems(apiVersion, kind, tree)), skipped: [kind] };
}

/** Returns a function that checks the manifests in a text, with no I/O. */
export function validator(): (text: string) => ValidationResult {
  const kinds = servedKinds();
  return (text) => {
    try {
      const result = combined(
        readDocuments(text).map((read) => ('tree' in read ? resultOf(read.tree, kinds) : { ...NOTHING, ...read })),
      );
      return { ...result, diagnostics: result.diagnostics.toSorted((a, b) => a.line - b.line || a.column - b.column) };
    } catch (error) {
      if (error instanceof UnreadableError) return unreadable(error);
      throw error;
    }
  };
}
