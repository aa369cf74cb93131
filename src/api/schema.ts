import type { V1ValidationRule } from '@kubernetes/client-node';
import * as Type from 'typebox/type';

// The subset of JSON Schema that a CRD accepts as structural. A plain union, literal or record is not in it.

export type Rule = Pick<V1ValidationRule, 'rule' | 'message' | 'fieldPath'>;

export const rules = (...list: readonly Rule[]): { 'x-kubernetes-validations': readonly Rule[] } => ({
  'x-kubernetes-validations': list,
});

/** CEL for a string that may be absent at any level. With `.?` the host cannot bound a rule's cost, and refuses it. */
export function valueOr(root: string, path: string, fallback: string): string {
  const steps = path.split('.');
  const present = steps.map((_, index) => `has(${root}.${steps.slice(0, index + 1).join('.')})`);
  return `(${present.join(' && ')} ? ${root}.${path} : '${fallback}')`;
}

/** An object whose fields are all optional. */
export function fields<Properties extends Type.TProperties>(
  properties: Properties,
  options: Type.TSchemaOptions = {},
): Type.TUnsafe<{ [Key in keyof Properties]?: Type.Static<Properties[Key]> }> {
  return Type.Unsafe({ type: 'object', properties, ...options });
}

/** A described group of optional fields. */
export function section<Properties extends Type.TProperties>(
  description: string,
  properties: Properties,
  options: Type.TSchemaOptions = {},
): ReturnType<typeof fields<Properties>> {
  return fields(properties, { description, ...options });
}

/** For an object that also has required fields. */
export const optional = <Properties extends Type.TProperties>(
  properties: Properties,
): { [Key in keyof Properties]: Type.TOptional<Properties[Key]> } =>
  Type.Partial(Type.Object(properties)).properties as never;

export const described = <Schema extends Type.TSchema>(schema: Schema, description: string): Schema => ({
  ...schema,
  description,
});

export const flag = (description: string): Type.TBoolean => Type.Boolean({ description });

export function text(description: string, options: Type.TStringOptions = {}): Type.TString {
  return Type.String({ description, minLength: 1, maxLength: 253, ...options });
}

export function time(description: string): Type.TString {
  return text(description, { format: 'date-time' });
}

export function withRule<Schema extends Type.TSchema>(schema: Schema, rule: Rule): Schema {
  const earlier = (schema as Partial<ReturnType<typeof rules>>)['x-kubernetes-validations'] ?? [];
  return { ...schema, ...rules(...earlier, rule) };
}

/** For an object that records one act. */
export const fixed = <Schema extends Type.TSchema>(schema: Schema): Schema =>
  withRule(schema, { rule: 'self == oldSelf', message: 'cannot change: make a new object' });

export function clusterName(): Type.TString {
  return fixed(
    text('This names the Cluster, which must be in the same namespace.', { maxLength: 63, pattern: DNS_NAME_PATTERN }),
  );
}

export function choice<const Value extends string>(values: readonly Value[], description: string): Type.TUnsafe<Value> {
  return Type.Unsafe({ type: 'string', enum: values, description });
}

export function mapOf<Value extends Type.TSchema>(
  value: Value,
  options: Type.TSchemaOptions,
): Type.TUnsafe<Record<string, Type.Static<Value>>> {
  return Type.Unsafe({ type: 'object', additionalProperties: value, ...options });
}

export function textMap(description: string): Type.TUnsafe<Record<string, string>> {
  return mapOf(Type.String(), { description });
}

const LABEL_NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const DNS_NAME = `${DNS_LABEL}([.]${DNS_LABEL})*`;
export const DNS_LABEL_PATTERN = `^${DNS_LABEL}$`;
export const LABEL_KEY_PATTERN = `^(${DNS_NAME}/)?${LABEL_NAME}$`;
export const LABEL_VALUE_PATTERN = `^(${LABEL_NAME})?$`;
export const DNS_NAME_PATTERN = `^${DNS_NAME}$`;

/** A CRD's schema has no pattern for keys. */
const keyRule = (pattern: string, message: string): ReturnType<typeof rules> =>
  rules({ rule: `self.all(key, key.matches('${pattern}'))`, message });

/** For a place within lists of any length, where the host cannot bound the cost of a rule for the keys. */
export function labelValues(description: string): Type.TUnsafe<Record<string, string>> {
  return mapOf(Type.String({ maxLength: 63, pattern: LABEL_VALUE_PATTERN }), { description, maxProperties: 64 });
}

export function labelMap(description: string): Type.TUnsafe<Record<string, string>> {
  const keys = keyRule(LABEL_KEY_PATTERN, 'each key must be a label key, such as tier or example.com/tier');
  return { ...labelValues(description), ...keys };
}

const Requirement = Type.Object(
  {
    key: text('The test is about the label with this key.', {
      maxLength: 317,
      pattern: LABEL_KEY_PATTERN,
    }),
    operator: choice(['In', 'NotIn', 'Exists', 'DoesNotExist'], 'The operator says how the label is tested.'),
    values: Type.Optional(
      listOf(Type.String({ maxLength: 63 }), 'The operators In and NotIn compare the label with these values.'),
    ),
  },
  rules({
    rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    message: 'In and NotIn need values, and the other operators take none',
  }),
);

const SELECTOR_FIELDS = {
  matchLabels: labelMap('An object must have all of these labels.'),
  matchExpressions: Type.Array(Requirement, { description: 'An object must pass all of these tests.', maxItems: 64 }),
};

export function labelSelector(description: string): ReturnType<typeof fields<typeof SELECTOR_FIELDS>> {
  return section(description, SELECTOR_FIELDS);
}

export function objectName(description: string): Type.TString {
  return text(description, { pattern: DNS_NAME_PATTERN });
}

export function namespaceName(description: string): Type.TString {
  return text(description, { maxLength: 63, pattern: DNS_LABEL_PATTERN });
}

export function listOf<Item extends Type.TSchema>(item: Item, description: string, options = {}): Type.TArray<Item> {
  return Type.Array(item, { description, maxItems: 256, ...options });
}

/** The options of a list whose items are identified, and merged, by these fields. */
export function keyedBy(...keys: readonly string[]): Type.TSchemaOptions {
  return { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys };
}

/** A name or a key, or the start of some followed by `*`. */
export function namePattern(): Type.TString {
  return text('This is a whole name, or a prefix followed by *.', {
    maxLength: 317,
    pattern: '^[-A-Za-z0-9_./]*[*]?$',
  });
}

export function hostnamePattern(): Type.TString {
  return text('This is a DNS name, or a wildcard such as *.example.com.', { pattern: `^([*][.])?${DNS_NAME}$` });
}

export function cidr(): Type.TString {
  return text('This is an address range in CIDR form.', {
    maxLength: 64,
    ...rules({ rule: 'isCIDR(self)', message: 'must be a CIDR, such as 192.0.2.0/24' }),
  });
}

export function imageName(description: string): Type.TString {
  return text(description, { maxLength: 512, pattern: '^[^\\s]+$' });
}

export function port(description: string): Type.TInteger {
  return Type.Integer({ description, format: 'int32', minimum: 1, maximum: 65535 });
}

export function count(description: string, options: Type.TNumberOptions = {}): Type.TInteger {
  return Type.Integer({ description, format: 'int32', minimum: 0, ...options });
}

export function quantity(description: string, options: Type.TSchemaOptions = {}): Type.TUnsafe<string | number> {
  return Type.Unsafe({
    description,
    anyOf: [{ type: 'integer' }, { type: 'string' }],
    'x-kubernetes-int-or-string': true,
    minimum: 0,
    maxLength: 32,
    // A longer exponent may not parse, and a rule that reads the amount would then refuse every update.
    pattern: '^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$',
    ...options,
  });
}

export function quantityMap(
  description: string,
  maxProperties?: number,
): Type.TUnsafe<Record<string, string | number>> {
  const amount = quantity('The amount is a Kubernetes quantity, such as 2, 500m or 1Gi.');
  return mapOf(amount, { description, ...(maxProperties && { maxProperties }) });
}

/** The amounts of a Node or a container. A misspelt name would otherwise leave the default in place. */
export function resourceList(description: string): Type.TUnsafe<Record<string, string | number>> {
  const names = `^(cpu|memory|ephemeral-storage|pods|hugepages-.+|${DNS_NAME}/${LABEL_NAME})$`;
  const message =
    'each key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as example.com/gpu';
  return { ...quantityMap(description, 32), ...keyRule(names, message) };
}

/** A piece of a core type that we pass on unread. The host checks it when we use it. */
export function passedOn<Shape>(description: string): Type.TUnsafe<Shape> {
  return Type.Unsafe({ type: 'object', description, 'x-kubernetes-preserve-unknown-fields': true });
}

const HOST_PATTERN = '^[A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?([.][A-Za-z0-9_]([-A-Za-z0-9_]*[A-Za-z0-9_])?)*[.]?$';

export function hostOrAddress(description: string, { wildcard = false } = {}): Type.TString {
  const pattern = wildcard ? HOST_PATTERN.replace('^', '^([*][.])?') : HOST_PATTERN;
  return text(
    description,
    rules({
      rule: `isIP(self) || self.matches('${pattern}')`,
      message: 'must be a DNS name or an IP address, with no scheme, port or brackets',
    }),
  );
}

const Conditions = Type.Array(
  Type.Object({
    type: Type.String({ maxLength: 316 }),
    status: choice(['True', 'False', 'Unknown'], 'The status says whether the condition is true.'),
    reason: Type.String({ maxLength: 1024 }),
    message: Type.String({ maxLength: 32768 }),
    lastTransitionTime: Type.String({ format: 'date-time' }),
    observedGeneration: Type.Optional(Type.Integer({ format: 'int64' })),
  }),
  {
    description: 'The conditions describe the state of the object, and the reasons for it.',
    maxItems: 32,
    ...keyedBy('type'),
  },
);

/** The status fields that every kind has. */
export const commonStatus = {
  conditions: Conditions,
  observedGeneration: Type.Integer({
    format: 'int64',
    description: 'The status describes this generation of the object.',
  }),
};
