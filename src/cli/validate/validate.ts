import { wrongType } from './advice.js';
import { readDocuments } from './documents.js';
import { coreVersionProblems, headerProblems, identify, type ServedKind, servedKinds } from './kinds.js';
import { type ObjectCheck, objectCheck } from './object-check.js';
import { fieldName, type Diagnostic, type Problem, shorten, UnreadableError } from './problems.js';
import { isRecord, positionOf, type Tree, treeAt } from './tree.js';

export interface ValidationResult {
  readonly findings: readonly Diagnostic[];
  /** How many objects of our kinds there were. */
  readonly checked: number;
  /** The kind of each object that is not ours. */
  readonly skipped: readonly string[];
}

const NOTHING: ValidationResult = { findings: [], checked: 0, skipped: [] };

/** The result for a text whose reading was ended. Any other error is thrown on. */
export function unreadable(error: unknown): ValidationResult {
  if (error instanceof UnreadableError) return { ...NOTHING, findings: [error.diagnostic] };
  throw error;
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
function resultsOf(
  tree: Tree,
  kinds: readonly ServedKind[],
  check: ObjectCheck,
  implied: object = {},
): ValidationResult[] {
  const refused = (problems: Problem[]): ValidationResult[] => [
    { ...NOTHING, findings: diagnosticsOf(tree, problems) },
  ];
  if (!isRecord(tree.value)) return refused([{ path: [], message: wrongType('a Kubernetes object', [], tree) }]);
  const object: Record<string, unknown> = { ...implied, ...tree.value };
  const missing = headerProblems(object);
  if (missing.length > 0) return refused(missing);

  const { apiVersion, kind } = object as { apiVersion: string; kind: string };
  const items = treeAt(tree, ['items']);
  if (kind === 'List' || (kind.endsWith('List') && items)) {
    if (!items) return refused([{ path: ['items'], message: 'required' }]);
    if (!Array.isArray(items.value ?? []))
      return refused([{ path: ['items'], message: wrongType('array', [], items) }]);
    const header = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return [...(items.children?.values() ?? [])].flatMap((item) => resultsOf(item, kinds, check, header));
  }

  const { served, problems } = identify(apiVersion, kind, kinds);
  if (served)
    return [{ ...NOTHING, checked: 1, findings: diagnosticsOf(tree, [...problems, ...check(served.schema, tree)]) }];
  if (problems.length > 0) return refused([...problems]);
  return [{ ...NOTHING, skipped: [kind], findings: diagnosticsOf(tree, coreVersionProblems(apiVersion, kind, tree)) }];
}

/** For many texts: each schema is compiled once. */
export function validator(): (text: string) => ValidationResult {
  const kinds = servedKinds();
  const check = objectCheck();
  return (text) => {
    try {
      const results = readDocuments(text).flatMap((read) =>
        'tree' in read ? resultsOf(read.tree, kinds, check) : [{ ...NOTHING, findings: read.findings }],
      );
      return {
        findings: results.flatMap(({ findings }) => findings).sort((a, b) => a.line - b.line || a.column - b.column),
        checked: results.reduce((sum, { checked }) => sum + checked, 0),
        skipped: results.flatMap(({ skipped }) => skipped),
      };
    } catch (error) {
      return unreadable(error);
    }
  };
}

/** Checks the manifests in a text, with no I/O. */
export const validateText = (text: string): ValidationResult => validator()(text);
