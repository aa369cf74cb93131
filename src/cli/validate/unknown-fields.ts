import { nearest } from './advice.js';
import { fieldName, type Path, type Problem } from './problems.js';
import { fieldSchema, type SchemaValue, type Schema } from './structure.js';
import { isRecord } from './tree.js';

export interface UnknownField extends Problem {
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

export function unknownFields({ schema, value, path }: SchemaValue, root: Schema): UnknownField[] {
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
