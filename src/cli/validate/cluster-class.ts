import type { ServedKind } from './kinds.js';
import { fieldSchema, type Schema } from './structure.js';
import { isRecord } from './tree.js';

/** A field of one of our templates, which a patch fills from a variable. */
export interface VariableTarget {
  readonly variable: string;
  /** The part of the variable's value that goes there. Empty for all of it. */
  readonly within: readonly string[];
  readonly schema: Schema;
}

/** What a ClusterClass of our templates asks of its Clusters. */
export interface ClassRules {
  readonly name: string;
  /** Undefined if an extension can declare more. */
  readonly variables: readonly string[] | undefined;
  readonly required: readonly string[];
  readonly targets: readonly VariableTarget[];
  readonly workerClasses: readonly string[];
}

// The class comes from a user's file, so any part of it may have any shape.
const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((parent, step) => (isRecord(parent) ? parent[step] : undefined), value);
const itemsAt = (value: unknown, ...path: string[]): unknown[] => [at(value, ...path)].filter(Array.isArray).flat();
const textsOf = (items: readonly unknown[], field: string): string[] =>
  items.map((item) => at(item, field)).filter((text) => typeof text === 'string');

/** @param pointer As in a JSON patch. */
export function schemaAt(root: Schema | undefined, pointer: string): Schema | undefined {
  const step = (schema: Schema | undefined, name: string): Schema | undefined =>
    schema && (schema.items ?? fieldSchema(schema, name));
  return pointer.split('/').slice(1).reduce(step, root);
}

/** A quantity has no type, and takes a text too. */
export const takesText = ({ type = 'string' }: Schema): boolean => type === 'string';

/** Cluster API patches a template in memory, so a patch can also fill a field that only the object made from it has. */
function patchedSchema(kind: unknown, pointer: string, kinds: readonly ServedKind[]): Schema | undefined {
  const template = kinds.find((one) => one.kind === kind);
  const object = kinds.find((one) => `${one.kind}Template` === kind);
  return schemaAt(template?.schema, pointer) ?? schemaAt(object?.schema, pointer.replace(/^\/spec\/template/, ''));
}

/** Cluster API refuses a field that the variable does not declare, even if the template has it. */
function narrowed(schema: Schema, declared: unknown): Schema {
  const properties = at(declared, 'properties');
  if (!schema.properties || !isRecord(properties) || at(declared, 'x-kubernetes-preserve-unknown-fields'))
    return schema;
  const kept = Object.entries(schema.properties).filter(([name]) => Object.hasOwn(properties, name));
  return {
    ...schema,
    properties: Object.fromEntries(kept.map(([name, one]) => [name, narrowed(one, properties[name])])),
  };
}

function targetsOf(definition: unknown, variables: readonly unknown[], kinds: readonly ServedKind[]): VariableTarget[] {
  return itemsAt(definition, 'jsonPatches').flatMap((patch) => {
    const [source, pointer] = [at(patch, 'valueFrom', 'variable'), at(patch, 'path')];
    if (typeof source !== 'string' || typeof pointer !== 'string') return [];
    const [variable = '', ...within] = source.split('.');
    const schema = patchedSchema(at(definition, 'selector', 'kind'), pointer, kinds);
    const declaration = variables.find((one) => at(one, 'name') === variable);
    const declared = at(declaration, 'schema', 'openAPIV3Schema', ...within.flatMap((name) => ['properties', name]));
    return schema ? { variable, within, schema: narrowed(schema, declared) } : [];
  });
}

/** Undefined for anything but a ClusterClass whose control plane is ours. */
export function classRules(object: unknown, kinds: readonly ServedKind[]): ClassRules | undefined {
  const [name, spec] = [at(object, 'metadata', 'name'), at(object, 'spec')];
  // v1beta1 calls it `ref`.
  const templates = ['templateRef', 'ref'].map((field) => at(spec, 'controlPlane', field, 'kind'));
  const isOurs = at(object, 'kind') === 'ClusterClass' && templates.includes('NestedControlPlaneTemplate');
  if (!isOurs || typeof name !== 'string') return undefined;
  const [variables, patches] = [itemsAt(spec, 'variables'), itemsAt(spec, 'patches')];
  const isRequired = (variable: unknown): boolean =>
    at(variable, 'required') === true && at(variable, 'schema', 'openAPIV3Schema', 'default') === undefined;
  return {
    name,
    variables: patches.some((patch) => at(patch, 'external')) ? undefined : textsOf(variables, 'name'),
    required: textsOf(variables.filter(isRequired), 'name'),
    targets: patches
      .flatMap((patch) => itemsAt(patch, 'definitions'))
      .flatMap((one) => targetsOf(one, variables, kinds)),
    workerClasses: textsOf(itemsAt(spec, 'workers', 'machineDeployments'), 'class'),
  };
}
