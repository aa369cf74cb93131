import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { KINDS } from '../src/api/crd.js';
import type { Kind } from '../src/api/kind.js';
import { NESTED_CLUSTERS } from '../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../src/api/nested-control-plane.js';
import { fields, flag } from '../src/api/schema.js';
import { classRules } from '../src/cli/validate/cluster-class.js';
import { servedKinds } from '../src/cli/validate/kinds.js';
import type { Schema } from '../src/cli/validate/structure.js';
import { classVariables, WITHOUT_VARIABLE } from './class-variables.js';

interface Patch {
  definitions: { selector: { kind: string }; jsonPatches: { path: string; valueFrom: { variable: string } }[] }[];
}

const objects = parseAllDocuments(readFileSync('templates/clusterclass-nested.yaml', 'utf8')).map((one) => one.toJS());
const clusterClass = objects.at(-1) as {
  spec: { patches: Patch[]; variables: { name: string; schema: { openAPIV3Schema: Schema } }[] };
};

/** The field that each variable fills in the file, as `Kind.path`. */
const filled = new Map(
  clusterClass.spec.patches
    .flatMap(({ definitions }) => definitions)
    .flatMap(({ selector, jsonPatches }) =>
      jsonPatches.map(({ path, valueFrom }) => [
        valueFrom.variable,
        [selector.kind.replace(/Template$/, ''), ...path.split('/').slice(4)].join('.'),
      ]),
    ),
);

const leavesOf = (id: string, { properties }: Schema): string[] =>
  properties ? Object.entries(properties).flatMap(([name, one]) => leavesOf(`${id}.${name}`, one)) : [id];
const isWithin = (leaf: string, id: string): boolean => `${leaf}.`.startsWith(`${id}.`);
const leaves = KINDS.filter(({ templateSpec }) => templateSpec).flatMap(({ kind, spec }) => leavesOf(kind, spec));

test('every field has just one variable, or else a reason for having none', () => {
  const settable = clusterClass.spec.variables.flatMap(({ name, schema }) =>
    leavesOf(filled.get(name) ?? name, schema.openAPIV3Schema),
  );
  const excused = leaves.filter((leaf) => Object.keys(WITHOUT_VARIABLE).some((id) => isWithin(leaf, id)));
  expect([...settable, ...excused].sort()).toEqual([...leaves].sort());
});

test('no reason is left over from a field that is gone', () => {
  expect(Object.keys(WITHOUT_VARIABLE).filter((id) => !leaves.some((leaf) => isWithin(leaf, id)))).toEqual([]);
});

test('capn validate knows the field of every variable', () => {
  expect(classRules(clusterClass, servedKinds())?.targets.map(({ variable }) => variable)).toEqual([...filled.keys()]);
});

// A change to either of these would restart the tenants of the class, or replace their Machines.
test('the released variables fill the fields that they always have', () => {
  expect(Object.fromEntries(filled)).toMatchObject({
    etcdMembers: 'NestedControlPlane.etcd.members',
    storageClass: 'NestedControlPlane.etcd.storage.className',
    storageSize: 'NestedControlPlane.etcd.storage.size',
    imageRegistry: 'NestedControlPlane.imageRegistry',
    exposure: 'NestedControlPlane.exposure',
    apiServer: 'NestedControlPlane.apiServer',
    workerCapacity: 'NestedMachine.capacity',
    workerLabels: 'NestedBootstrapConfig.nodeLabels',
  });
});

test('the templates are as they were released', () => {
  const specs = objects.slice(0, -1).map(({ spec }) => spec.template.spec);
  expect(specs).toEqual([{}, { etcd: { storage: { type: 'Persistent' } } }, {}, {}]);
});

test('the class fits the annotation of kubectl apply, which may have 256 KiB, with a fifth to spare', () => {
  expect(JSON.stringify(clusterClass).length).toBeLessThan(0.8 * 256 * 1024);
});

test('two fields cannot share a variable', () => {
  const withField = (kind: Kind): Kind => ({ ...kind, spec: fields({ twice: flag('') }) });
  expect(() => classVariables([NESTED_CLUSTERS, NESTED_CONTROL_PLANES].map(withField))).toThrow(
    'give NestedControlPlane.twice another name',
  );
});
