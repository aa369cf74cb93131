import { fieldName, type Path, type Problem } from './finding.js';
import { nearest } from './spelling.js';
import { fieldSchema, type Place, type Schema } from './structure.js';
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

/** A field that is indented wrongly is spelled right, and has one home that is closer than any other. */
function homeOf(name: string, value: unknown, from: Path, root: Schema): Path | undefined {
  const stepsTo = (home: Path): number => {
    const parting = home.findIndex((step, index) => step !== from[index]);
    return from.length + home.length - 2 * (parting < 0 ? home.length : parting);
  };
  const [first, second] = pathsTo(name, value, root).sort((a, b) => stepsTo(a) - stepsTo(b));
  return first && (!second || stepsTo(first) < stepsTo(second)) ? first : undefined;
}

export function unknownFields({ schema, value, path }: Place, root: Schema): UnknownField[] {
  if (schema.type !== 'object' || schema['x-kubernetes-preserve-unknown-fields'] || !isRecord(value)) return [];
  const known = Object.keys(schema.properties ?? {});
  return Object.keys(value)
    .filter((name) => !fieldSchema(schema, name))
    .map((name) => {
      const [alike, home] = [nearest(name, known), homeOf(name, value[name], path, root)];
      // A stray `version` is not the `apiVersion` that stands beside it.
      const near = alike && !(home && Object.hasOwn(value, alike)) ? alike : undefined;
      const meant = near ? [...path, near] : home;
      const advice = meant ? `did you mean "${near ?? fieldName(meant)}"?` : `the fields here are ${known.join(', ')}`;
      return { path: [...path, name], meant, message: `unknown field: ${advice}` };
    });
}
