import { expect, test } from '@jest/globals';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { CLUSTER_FIELDS, CONTROL_PLANE_FIELDS, copyFields, type Fates } from './fields.js';

interface Schema {
  readonly properties?: Record<string, Schema>;
}

// Kubernetes defines what is in these.
const COPIED_WHOLE = ['selector', 'placement', 'resources', 'audit'];

function unclassified({ properties = {} }: Schema, fates: Fates): string[] {
  return Object.entries(properties).flatMap(([field, schema]) => {
    const fate = fates[field];
    if (typeof fate === 'object') return unclassified(schema, fate).map((path) => `${field}.${path}`);
    const hidesFields = fate !== 'never' && schema.properties && !COPIED_WHOLE.includes(field);
    return !fate || hidesFields ? field : [];
  });
}

test.each([
  ['NestedCluster', NESTED_CLUSTERS.spec, CLUSTER_FIELDS],
  ['NestedControlPlane', NESTED_CONTROL_PLANES.spec, CONTROL_PLANE_FIELDS],
])('every field of a %s is either copied or left out by name', (_kind, spec, fates) => {
  expect(unclassified(spec as Schema, fates)).toEqual([]);
  expect(unclassified(spec as Schema, {})).not.toEqual([]);
});

test('a field of a newer provider is left out and named, and an empty one is not named', () => {
  const source = { novel: 1, pods: { novel: true, allowedTaints: ['gpu'] }, imports: [] };
  expect(copyFields(source, CLUSTER_FIELDS, true)).toEqual({
    spec: { pods: { allowedTaints: ['gpu'] } },
    leftOut: ['novel', 'pods.novel'],
  });
});
