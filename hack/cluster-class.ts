import { readFileSync } from 'node:fs';
import { Document, isCollection, visit } from 'yaml';
import type { Rule } from '../src/api/schema.js';
import { takesText } from '../src/cli/validate/cluster-class.js';
import type { Schema } from '../src/cli/validate/structure.js';
import { type ClassVariable, classVariables } from './class-variables.js';

const PATH = 'templates/clusterclass-nested.yaml';
const MARKER = '  # Written by `make generate`: each variable has the schema of the field that its patch fills.\n';
const PAGE = 'docs/how-to/cluster-class.md';
const TABLE = /(?<=\| Variable \| What it sets \|\n\|---\|---\|\n)(\|.*\n)+/;

type Full = Schema & {
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly pattern?: string;
  readonly minLength?: number;
};

/** A variable's schema has no list types, so a rule has to refuse the same repeats. */
function uniqueRule(keys: readonly string[]): Rule {
  // Cluster API cannot bound the cost of a rule that has this reserved word unescaped.
  const fields = keys.map((key) => (key === 'namespace' ? '__namespace__' : key));
  const same = fields.map((key) => `one.${key} == other.${key}`).join(' && ');
  return {
    rule: `self.all(one, self.exists_one(other, ${same}))`,
    message: `no two items may have the same ${keys.join(' and ')}`,
  };
}

/** Without descriptions, since Cluster API copies the whole schema into the status. Without defaults, too: ours apply. */
function variableSchema(schema: Full): Full {
  const { description: _, default: _default, 'x-kubernetes-list-type': _type, ...rest } = schema;
  const { 'x-kubernetes-list-map-keys': keys, ...kept } = rest;
  const { properties, additionalProperties, items } = kept;
  const rules = [...(kept['x-kubernetes-validations'] ?? []), ...(keys ? [uniqueRule(keys)] : [])];
  return {
    ...kept,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, variableSchema(one)])),
    additionalProperties: additionalProperties && variableSchema(additionalProperties),
    items: items && variableSchema(items),
    'x-kubernetes-validations': rules.length > 0 ? rules : undefined,
  };
}

/** Cluster API cannot compile a rule of a variable that is itself a list. The field's own schema still refuses repeats. */
const withoutListRules = (schema: Full): Full =>
  schema.type === 'array' ? { ...schema, 'x-kubernetes-validations': undefined } : schema;

/** An empty text leaves the field unset, because the patch is then not enabled. */
function orEmpty(schema: Full): Full {
  if (!takesText(schema)) return schema;
  return {
    ...schema,
    minLength: undefined,
    enum: schema.enum && [...schema.enum, ''],
    pattern: schema.pattern && `^$|${schema.pattern}`,
    'x-kubernetes-validations': schema['x-kubernetes-validations']?.map((one) => ({
      ...one,
      rule: `self == '' || (${one.rule})`,
    })),
  };
}

/** A template's `if` also passes over false, 0 and an empty list, and each of those can differ from a field's default. */
const enabledIf = ({ name, schema }: ClassVariable): string =>
  schema.type === 'object' ? `{{ if .${name} }}true{{ end }}` : `{{ ne (toString (get . "${name}")) "" }}`;

function patchOf(variable: ClassVariable): object {
  const { name, kind, matchResources, path } = variable;
  const selector = { apiVersion: kind.apiVersion, kind: `${kind.kind}Template`, matchResources };
  const jsonPatches = [{ op: 'add', path: `/spec/template/spec/${path.join('/')}`, valueFrom: { variable: name } }];
  return { name, enabledIf: enabledIf(variable), definitions: [{ selector, jsonPatches }] };
}

/** The ClusterClass, with its patches and its variables written anew. They are the last thing in the file. */
export function clusterClassFile(): [string, string] {
  const text = readFileSync(PATH, 'utf8');
  if (!text.includes(MARKER))
    throw new Error(`${PATH} must end with the ClusterClass, and that with this line:\n${MARKER}`);
  const all = classVariables();
  const variables = all.map(({ name, schema }) => ({
    name,
    required: false,
    schema: { openAPIV3Schema: orEmpty(withoutListRules(variableSchema(schema))) },
  }));
  const document = new Document(JSON.parse(JSON.stringify({ patches: all.map(patchOf), variables })), {
    version: '1.1',
  });
  visit(document, {
    Map: (_, map) => void (map.flow = !map.items.some(({ value }) => isCollection(value)) || map.has('op')),
    // Go's YAML parser takes a question mark between braces for syntax.
    Scalar: (_, scalar) => void (scalar.type = String(scalar.value).includes('?') ? 'QUOTE_DOUBLE' : undefined),
    Seq: (_, list) => void (list.flow = !list.items.some(isCollection)),
  });
  const yaml = document.toString({ lineWidth: 0, directives: false, flowCollectionPadding: false });
  return [PATH, text.slice(0, text.indexOf(MARKER) + MARKER.length) + yaml.replace(/^(?=.)/gm, '  ')];
}

/** The table of the variables in the manual. */
export function variableTableFile(): [string, string] {
  const rows = classVariables().map(
    ({ name, kind, path }) => `| \`${name}\` | \`${kind.kind}.spec.${path.join('.')}\` |\n`,
  );
  const text = readFileSync(PAGE, 'utf8');
  if (!TABLE.test(text)) throw new Error(`${PAGE} has lost its table of variables`);
  return [PAGE, text.replace(TABLE, rows.join(''))];
}
