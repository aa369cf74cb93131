import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { renderTemplate } from '../create/template.js';
import { validator } from './validate.js';

const validate = validator();
const CLASS = readFileSync('templates/clusterclass-nested.yaml', 'utf8');
const cluster = (rest: string, name = 'nested') =>
  `apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: demo}\nspec:\n  topology:\n    classRef: {name: ${name}}\n    version: v1.34.3\n    ${rest}\n`;
const variable = (name: string, value: string) => `variables: [{name: ${name}, value: ${value}}]`;
const worker = (rest: string) => `workers: {machineDeployments: [{name: a, ${rest}}]}`;
const reported = (text: string, check = validate) =>
  check(text).diagnostics.map(({ field, message }) => `${field?.replace('spec.topology.', '')}: ${message}`);

test('a mistyped field of a variable is named, with its position', () => {
  expect(validate(cluster(variable('exposure', '{tpye: LoadBalancer}')))).toEqual({
    checked: 1,
    skipped: [],
    diagnostics: [
      {
        line: 8,
        column: 42,
        object: 'Cluster/demo',
        field: 'spec.topology.variables[0].value.tpye',
        message: 'unknown field: did you mean "type"?',
      },
    ],
  });
});

test.each([
  [variable('exposure', '{type: Loadbalancer}'), 'value.type: must be one of'],
  [variable('exposure', '{type: Ingress}'), 'value.host: Ingress and TLSRoute route by name'],
  [variable('exposure', 'LoadBalancer'), 'value: must be a map'],
  [variable('apiServer', '{extraArgs: [{name: etcd-servers, value: a}]}'), 'the provider sets this flag'],
  [variable('workerCapacity', '{cpus: 2}'), 'value: each key must be cpu'],
  [variable('workerLabels', '{a b: c}'), 'value: each key must be a label key'],
  [variable('etcdMembers', '2'), 'value: must be one of 1, 3, 5'],
  [variable('etcdMembers', '"3"'), 'remove the quotes'],
  [variable('storageSize', '4GB'), 'must be a quantity'],
  [variable('storageClass', 'Fast'), 'must be lower-case letters'],
  [variable('imageRegistry', '"https://mirror.test"'), 'no scheme'],
  [variable('workerCapacity', '{cpu: lots}'), 'value.cpu: must be a quantity'],
  [variable('workerLabels', '{spot: true}'), 'put it in quotes'],
  [
    variable('storagesize', '4Gi'),
    'name: ClusterClass nested has no variable "storagesize": did you mean "storageSize"?',
  ],
  ['variables: [{name: storageSize, vaule: 4Gi}]', 'did you mean "value"?'],
  ['variables: [{name: storageSize}]', 'variables[0].value: required'],
  ['variables: [{name: etcdMembers, value: 1}, {name: etcdMembers, value: 3}]', 'variables[1]: repeats item 0'],
  ['variables: {storageSize: 4Gi}', 'variables: must be a list'],
  ['varaibles: []', 'did you mean "variables"?'],
  ['controlPlane: {replicas: 0}', 'controlPlane.replicas: must be >= 1'],
  ['controlPlane: {variables: {overrides: [{name: exposure, value: {prot: 1}}]}}', 'did you mean "port"?'],
  [worker('class: wroker'), 'has no worker class "wroker": did you mean "worker"?'],
  [worker('class: worker, variables: [{name: workerLabels, value: {}}]'), 'variables: must be a map'],
  [
    worker('class: worker, variables: {overrides: [{name: workerLabels, value: {a: "b c"}}]}'),
    'value.a: must be at most',
  ],
])('%s is reported once', (rest, words) => {
  expect(reported(cluster(rest))).toEqual([expect.stringContaining(words)]);
});

test.each(['CLUSTER', 'Cluster.', 'Clsuter'])('so is the kind %s', (kind) => {
  const text = cluster('').replace('kind: Cluster', `kind: ${kind}`);
  expect(reported(text)).toEqual([`kind: unknown kind "${kind}": did you mean "Cluster"?`]);
});

test('so is a version that no tenant can have', () => {
  expect(reported(cluster('').replace('v1.34.3', 'v1.29.0'))).toEqual([expect.stringContaining('supports Kubernetes')]);
  expect(reported(cluster('').replace('v1.34.3', '1.34'))).toEqual([expect.stringContaining('such as v1.34.0')]);
});

test.each([variable('storageClass', '""'), variable('workerCapacity', '{cpu: 2}'), 'aFieldOfALaterRelease: 1'])(
  '%s is accepted',
  (rest) => {
    expect(validate(cluster(rest))).toEqual({ diagnostics: [], checked: 1, skipped: [] });
  },
);

test.each(['topology', 'ha', 'loadbalancer'])('the flavor %s is checked, and valid', (flavor) => {
  const counts = { CONTROL_PLANE_MACHINE_COUNT: '1', WORKER_MACHINE_COUNT: '1' };
  const variables = { CLUSTER_NAME: 'demo', KUBERNETES_VERSION: 'v1.34.3', ...counts };
  const [rendered] = renderTemplate(readFileSync(`templates/cluster-template-${flavor}.yaml`, 'utf8'), variables, 'a');
  expect(validate(JSON.stringify(rendered))).toEqual({ diagnostics: [], checked: 1, skipped: [] });
});

test("a class in another file is used, also in place of the provider's", () => {
  const own = CLASS.replaceAll('exposure}', 'access.api}').replace(
    '    - name: exposure\n      required: false',
    '    - name: access\n      required: true',
  );
  const check = validator([own]);
  expect(reported(cluster(variable('access', '{api: {tpye: NodePort}, other: 1}')), check)).toEqual([
    'variables[0].value.api.tpye: unknown field: did you mean "type"?',
  ]);
  expect(reported(cluster(''), check)).toEqual(['variables: needs the variable "access"']);
});

test('a Cluster of a class that is not known is not counted as checked', () => {
  expect(validate(cluster(variable('region', 'north'), 'cloud'))).toEqual({
    diagnostics: [],
    checked: 0,
    skipped: ['Cluster of ClusterClass cloud'],
  });
});

test.each([
  'spec: 1',
  'spec: {controlPlane: {ref: {kind: NestedControlPlaneTemplate}}, patches: [1, {definitions: 2}]}',
])('a class with %s does no harm', (spec) => {
  const broken = `apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nmetadata: {name: odd}\n${spec}`;
  expect(reported(cluster('', 'odd'), validator([broken]))).toEqual([]);
});

test("a pool's template is checked as a Cluster is", () => {
  const topology = `{classRef: {name: nested}, version: v1.34.3, ${variable('sleep', '{afterIdelSeconds: 60}')}}`;
  const pool = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: NestedClusterPool\nmetadata: {name: ci}\nspec: {size: 1, template: {spec: {topology: ${topology}}}}\n`;
  expect(reported(pool)).toEqual([
    'spec.template.variables[0].value.afterIdelSeconds: unknown field: did you mean "afterIdleSeconds"?',
  ]);
  expect(reported(pool.replace('Idel', 'Idle'))).toEqual([]);
});
