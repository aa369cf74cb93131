import { KINDS } from '../src/api/crd.js';
import { Placement } from '../src/api/placement.js';

interface Schema {
  readonly type?: string;
  readonly description?: string;
  readonly enum?: readonly string[];
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly items?: Schema;
  readonly additionalProperties?: Schema;
}

// Core types that are documented upstream, and would bury our own fields.
const NOT_EXPANDED = new Set([...Object.keys((Placement as Schema).properties ?? {}), 'conditions']);

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`;
  return schema.type ?? 'quantity';
}

/** `seen` holds the path at which each shape was first listed, so that a shared one is listed once. */
function rows(parent: Schema, path: string, seen: Map<string, string>): string[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
    const field = `${path}.${name}`;
    const inner = NOT_EXPANDED.has(name) ? undefined : (schema.items ?? schema).properties;
    const shape = JSON.stringify(inner && Object.keys(inner));
    const first = inner && Object.keys(inner).length > 1 ? seen.get(shape) : undefined;
    const notes = [
      parent.required?.includes(name) && 'Required.',
      schema.description,
      first && `Fields as in \`${first}\`.`,
    ];
    const row = `| \`${field}\` | ${typeOf(schema)} | ${notes.filter(Boolean).join(' ')} |`;
    if (!inner || first) return [row];
    seen.set(shape, field);
    return [row, ...rows(schema.items ?? schema, schema.items ? `${field}[]` : field, seen)];
  });
}

export function apiReference(): string {
  const sections = KINDS.flatMap((kind) => [
    `## ${kind.kind}`,
    '',
    `\`${kind.apiVersion}\`, short name \`${kind.shortName}\`. ${kind.description}`,
    '',
    '| Field | Type | Meaning |',
    '|---|---|---|',
    ...rows(kind.spec as Schema, 'spec', new Map()),
    ...rows((kind.status ?? {}) as Schema, 'status', new Map()),
    '',
  ]);
  return [
    '# API reference',
    '',
    '<!-- Written by `make generate` from src/api. -->',
    '',
    'Each of the first four kinds has a `...Template` kind whose `spec.template.spec` holds the same fields, less those that',
    'are about one object (`version`, `replicas`, `rollout`, `restoreFrom`, `backups`, `prepareMove`, `providerID`).',
    '',
    ...sections,
  ].join('\n');
}
