import type { Rule } from '../../api/schema.js';
import type { Path } from './problems.js';
import { isRecord } from './tree.js';

/** The parts of a CRD's schema that ajv does not act on as the host does. */
export interface Schema {
  readonly type?: string;
  readonly default?: unknown;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly items?: Schema;
  readonly required?: readonly string[];
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-validations'?: readonly Rule[];
}

/** A value, with the schema that governs it. */
export interface SchemaValue {
  readonly schema: Schema;
  readonly value: unknown;
  readonly path: Path;
}

export function fieldSchema({ properties = {}, additionalProperties }: Schema, name: string): Schema | undefined {
  return Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
}

/** What the host validates: a known field that is null counts as absent, and an absent one gets its default. */
export function withDefaults(schema: Schema | undefined, value: unknown): unknown {
  if (!schema) return value;
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items, item));
  if (!isRecord(value)) return value;
  const defaults = Object.entries(schema.properties ?? {})
    .map(([name, field]) => [name, field.default] as const)
    .filter(([, fallback]) => fallback !== undefined);
  const given = Object.entries(value).filter(([name, field]) => field !== null || !fieldSchema(schema, name));
  return Object.fromEntries(
    [...defaults, ...given].map(([name, field]) => [name, withDefaults(fieldSchema(schema, name), field)]),
  );
}

export function* valuesIn(schema: Schema | undefined, value: unknown, path: Path = []): Generator<SchemaValue> {
  if (!schema) return;
  yield { schema, value, path };
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* valuesIn(schema.items, item, [...path, index]);
  } else if (isRecord(value)) {
    for (const [name, field] of Object.entries(value))
      yield* valuesIn(fieldSchema(schema, name), field, [...path, name]);
  }
}
