import * as Type from 'typebox/type';
import { customResourceDefinitions } from '../../api/crd.js';
import { fields, LABEL_KEY_PATTERN, labelMap, objectName, passedOn, rules, text, textMap } from '../../api/schema.js';
import type { Schema } from './structure.js';

/** One of our kinds, as the host serves it. */
export interface Served {
  readonly kind: string;
  readonly apiVersion: string;
  readonly schema: Schema;
}

interface DefinitionSpec {
  readonly group: string;
  readonly names: { readonly kind: string };
  readonly versions: readonly { readonly name: string; readonly schema: { readonly openAPIV3Schema: Schema } }[];
}

const LABEL_KEYS = { propertyNames: { pattern: LABEL_KEY_PATTERN } };
const SET_BY_THE_HOST = [
  'uid',
  'resourceVersion',
  'generation',
  'selfLink',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
];

/** A CRD says only that metadata is an object: the host knows the rest by itself. */
const METADATA = fields(
  {
    name: objectName('The name.'),
    generateName: Type.String(),
    namespace: text('The namespace.', { minLength: 0, maxLength: 63, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$' }),
    labels: { ...labelMap('The labels.'), ...LABEL_KEYS, maxProperties: undefined },
    annotations: textMap('The annotations.'),
    finalizers: Type.Array(Type.String()),
    ownerReferences: Type.Array(passedOn('An owner.')),
    managedFields: Type.Array(passedOn('The fields of one manager.')),
    ...Object.fromEntries(SET_BY_THE_HOST.map((name) => [name, {}])),
  },
  {
    default: {},
    ...rules({ rule: 'has(self.name) || has(self.generateName)', message: 'required', fieldPath: '.name' }),
  },
);

export function servedKinds(): Served[] {
  return customResourceDefinitions().flatMap(({ spec }) => {
    const { group, names, versions } = spec as DefinitionSpec;
    return versions.map(({ name, schema: { openAPIV3Schema: root } }) => {
      // The host drops the status of an object that is applied, so a saved one does no harm.
      const properties = { ...root.properties, metadata: METADATA, status: passedOn('Ignored.') };
      // Through JSON, as config/crd is written, which leaves out what is undefined.
      const schema = JSON.parse(JSON.stringify({ ...root, properties })) as Schema;
      return { kind: names.kind, apiVersion: `${group}/${name}`, schema };
    });
  });
}
