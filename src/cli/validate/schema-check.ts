import { Ajv, type DefinedError, type Format } from 'ajv';
import { DNS_NAME_PATTERN, LABEL_VALUE_PATTERN } from '../../api/schema.js';
import { nearest, wrongType } from './advice.js';
import { type Path, type Problem, shorten } from './problems.js';
import type { Schema } from './structure.js';
import { type Tree, treeAt } from './tree.js';

const PATTERNS: ReadonlyMap<string, string> = new Map([
  [DNS_NAME_PATTERN, 'lower-case letters, digits, "-" and ".", with a letter or digit at each end'],
  [LABEL_VALUE_PATTERN, 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end'],
]);
const QUANTITY = 'a quantity, such as 2, 500m or 4Gi';

function isDateTime(text: string): boolean {
  const day = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/i.exec(text)?.[1];
  // Date moves 30 February into March.
  return day !== undefined && !Number.isNaN(Date.parse(day)) && new Date(day).toISOString().startsWith(day);
}

/** A JSON pointer writes an index and a key of digits alike, so the tree decides. */
function pathOf(pointer: string, tree: Tree): Path {
  const steps = pointer.split('/').slice(1);
  return steps.reduce<Path>((path, step) => {
    const inList = Array.isArray(treeAt(tree, path)?.value);
    return [...path, inList ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')];
  }, []);
}

function explain(error: DefinedError, path: Path, written: Pick<Tree, 'value' | 'source'>): string {
  switch (error.keyword) {
    case 'type':
      return wrongType(error.params.type, path, written);
    case 'anyOf':
      return typeof written.value === 'number'
        ? `a fraction must be a string: put it in quotes, "${shorten(written.source ?? '')}"`
        : wrongType(QUANTITY, path, written);
    case 'enum': {
      const choices = error.params.allowedValues.map(String);
      const meant = nearest(written.source ?? '', choices);
      return `must be one of ${choices.join(', ')}${meant ? `: did you mean "${meant}"?` : ''}`;
    }
    case 'pattern': {
      const words = error.parentSchema?.['x-kubernetes-int-or-string'] ? QUANTITY : PATTERNS.get(error.params.pattern);
      return words ? `must be ${words}` : `must match ${error.params.pattern}`;
    }
    case 'minLength':
      return error.params.limit === 1 ? 'must not be empty' : `must have ${error.params.limit} characters or more`;
    case 'format':
      return error.params.format === 'date-time'
        ? 'must be a date-time, such as 2030-01-01T00:00:00Z'
        : `is too large for an ${error.params.format}`;
    default:
      return error.message ?? 'is not valid';
  }
}

function problemOf(error: DefinedError, tree: Tree): Problem {
  const path = pathOf(error.instancePath, tree);
  if (error.keyword === 'required') return { path: [...path, error.params.missingProperty], message: 'required' };
  if (error.keyword === 'propertyNames') {
    const message = 'must be a label key, such as team or example.com/team';
    return { path: [...path, error.params.propertyName], message };
  }
  return { path, message: explain(error, path, treeAt(tree, path) ?? { value: error.data }) };
}

/** The error of the keyword around it says the same. */
const isInner = ({ schemaPath }: DefinedError): boolean => /\/(anyOf|propertyNames)\//.test(schemaPath);

const fitsIn = (bits: number): Format => ({
  type: 'number',
  validate: (value: number) => value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1),
});

const AJV = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  ownProperties: true,
  // Start-up time: the host has accepted these schemas, and each is run only a few times.
  validateSchema: false,
  meta: false,
  code: { optimize: false },
  formats: { int32: fitsIn(32), int64: fitsIn(64), 'date-time': isDateTime },
});

/** `value` is the tree's, with its defaults. ajv compiles each schema once. */
export function schemaProblems(schema: Schema, value: unknown, tree: Tree): Problem[] {
  if (AJV.validate(schema, value)) return [];
  return (AJV.errors as DefinedError[]).filter((error) => !isInner(error)).map((error) => problemOf(error, tree));
}
