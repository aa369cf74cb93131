import * as Type from 'typebox/type';
import { CLUSTERS } from '../../api/cluster-api.js';
import { customResourceDefinitions } from '../../api/crd.js';
import {
  fields,
  LABEL_KEY_PATTERN,
  labelValues,
  objectName,
  passedOn,
  rules,
  text,
  textMap,
} from '../../api/schema.js';
import { groupOf } from '../../kube/objects.js';
import { distance, nearest, wrongType } from './advice.js';
import { type Path, type Problem, shorten } from './problems.js';
import type { Schema } from './structure.js';
import { type Tree, treeAt } from './tree.js';

/** One of our kinds, as the host serves it. */
export interface ServedKind {
  readonly kind: string;
  readonly apiVersion: string;
  readonly schema: Schema;
}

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
    labels: {
      ...labelValues('The labels.'),
      propertyNames: { pattern: LABEL_KEY_PATTERN },
      maxProperties: undefined,
    },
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

export function servedKinds(): ServedKind[] {
  // Through JSON, as config/crd is written, which leaves out what is undefined.
  const asWritten = (schema: object): Schema => JSON.parse(JSON.stringify(schema)) as Schema;
  return customResourceDefinitions().flatMap(({ spec: { group, names, versions } }) =>
    versions.map(({ name, schema }) => {
      const root = schema?.openAPIV3Schema;
      // The host drops the status of an object that is applied, so a saved one does no harm.
      const properties = { ...root?.properties, metadata: METADATA, status: passedOn('Ignored.') };
      return { kind: names.kind, apiVersion: `${group}/${name}`, schema: asWritten({ ...root, properties }) };
    }),
  );
}

/** Other projects have kinds a letter or two from ours, such as HostedCluster, and those are no typing mistakes. */
function resemblesOurs(apiVersion: string, kind: string): boolean {
  const group = groupOf(apiVersion);
  const foreign = group.includes('.') && !/cluster|k8s/i.test(group);
  return !foreign && [5, 6, 7].some((length) => distance(kind.slice(0, length), 'Nested') <= 1);
}

/** The kind of ours that a header names or nearly names, if any, and what is wrong with the header. */
export function identify(
  apiVersion: string,
  kind: string,
  kinds: readonly ServedKind[],
): { served?: ServedKind; problems: Problem[] } {
  if (!resemblesOurs(apiVersion, kind)) return { problems: [] };
  const names = kinds.map((one) => one.kind);
  const meant = nearest(kind, names);
  const served = kinds.find((one) => one.kind === meant);
  const problems: Problem[] = [];
  if (served && apiVersion !== served.apiVersion) {
    problems.push({ path: ['apiVersion'], message: `must be ${served.apiVersion} for a ${served.kind}` });
  }
  const claimsToBeOurs = kind.startsWith('Nested') && groupOf(apiVersion).endsWith('cluster.x-k8s.io');
  if (kind !== meant && (served || claimsToBeOurs)) {
    const advice = served ? `did you mean "${meant}"?` : `this provider has ${names.join(', ')}`;
    problems.push({ path: ['kind'], message: `unknown kind "${shorten(kind)}": ${advice}` });
  }
  return { served, problems };
}

export function headerProblems(object: Record<string, unknown>): Problem[] {
  return ['apiVersion', 'kind']
    .filter((name) => typeof object[name] !== 'string' || object[name] === '')
    .map((name) => {
      const typed = Object.keys(object).find((key) => key !== name && nearest(key, [name]));
      return typed
        ? { path: [typed], message: `unknown field: did you mean "${name}"?` }
        : { path: [name], message: object[name] ? 'must be a string' : 'required in every Kubernetes object' };
    });
}

const IN_TEMPLATE: Path = ['spec', 'template', 'spec', 'version'];
const VERSIONS: ReadonlyMap<string, Path> = new Map([
  ['Cluster', ['spec', 'topology', 'version']],
  ['Machine', ['spec', 'version']],
  ['MachineDeployment', IN_TEMPLATE],
  ['MachinePool', IN_TEMPLATE],
  ['MachineSet', IN_TEMPLATE],
]);

/** We have no schemas for Cluster API's own kinds, but this one mistake is made in them as often as in ours. */
export function clusterApiVersionProblems(apiVersion: string, kind: string, tree: Tree): Problem[] {
  const path = groupOf(apiVersion) === groupOf(CLUSTERS.apiVersion) ? VERSIONS.get(kind) : undefined;
  const version = path && treeAt(tree, path);
  return path && typeof version?.value === 'number' ? [{ path, message: wrongType('string', path, version) }] : [];
}
