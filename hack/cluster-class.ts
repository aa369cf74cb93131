import { readFileSync } from 'node:fs';
import { Document, isCollection, parseAllDocuments, visit } from 'yaml';
import type { Rule } from '../src/api/schema.js';
import { classRules } from '../src/cli/validate/cluster-class.js';
import { servedKinds } from '../src/cli/validate/kinds.js';
import type { Schema } from '../src/cli/validate/structure.js';

const PATH = 'templates/clusterclass-nested.yaml';
const MARKER = '  # Written by `make generate`: each variable has the schema of the field that its patch fills.\n';

type Full = Schema & { readonly description?: string; readonly pattern?: string; readonly minLength?: number };

/** A variable's schema has no list types, so a rule has to refuse the same repeats. */
function uniqueRule(keys: readonly string[]): Rule {
  const same = keys.map((key) => `one.${key} == other.${key}`).join(' && ');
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

/** An empty text leaves the field unset, because the patch is then not enabled. */
function orEmpty(schema: Full): Full {
  if (schema.type === 'object' || schema.type === 'integer') return schema;
  return {
    ...schema,
    minLength: undefined,
    pattern: schema.pattern && `^$|${schema.pattern}`,
    'x-kubernetes-validations': schema['x-kubernetes-validations']?.map((one) => ({
      ...one,
      rule: `self == '' || (${one.rule})`,
    })),
  };
}

/** The ClusterClass, with its variables written anew from its patches. They are the last thing in the file. */
export function clusterClassFile(): [string, string] {
  const text = readFileSync(PATH, 'utf8');
  const written = text.slice(0, text.indexOf(MARKER) + MARKER.length);
  const targets = classRules(parseAllDocuments(written).at(-1)?.toJS(), servedKinds())?.targets;
  if (!targets) throw new Error(`${PATH} must end with the ClusterClass, and that with this line:\n${MARKER}`);
  const variables = targets.map(({ variable, schema }) => ({
    name: variable,
    required: false,
    schema: { openAPIV3Schema: orEmpty(variableSchema(schema)) },
  }));
  const document = new Document(JSON.parse(JSON.stringify({ variables })), { version: '1.1' });
  visit(document, {
    Map: (_, map) => void (map.flow = !map.items.some(({ value }) => isCollection(value))),
    Seq: (_, list) => void (list.flow = !list.items.some(isCollection)),
  });
  const yaml = document.toString({ lineWidth: 0, directives: false, flowCollectionPadding: false });
  return [PATH, written + yaml.replace(/^(?=.)/gm, '  ')];
}
