import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { servedKinds } from './kinds.js';
import { decode } from './sources.js';
import type { Schema } from './structure.js';
import { validator } from './validate.js';

const validate = validator();
const HEADER = 'apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: NestedControlPlane\nmetadata:\n  name: demo\n';
const GOOD = `${HEADER}spec:\n  version: v1.34.3\n`;
const MISTYPED = `${GOOD}  replcas: 2\n`;
const reported = (text: string) =>
  validate(text).diagnostics.map(({ line, field, message }) => `${line} ${field}: ${message}`);

test('a diagnostic has the position, the object and a suggestion', () => {
  const message = 'unknown field: did you mean "replicas"?';
  expect(validate(MISTYPED)).toEqual({
    diagnostics: [{ line: 7, column: 3, object: 'NestedControlPlane/demo', field: 'spec.replcas', message }],
    checked: 1,
    skipped: [],
  });
});

test.each([
  [`${HEADER}spec:\n  verison: v1.34.3`, '6 spec.verison: unknown field: did you mean "version"?'],
  [`${HEADER}spec:\nversion: v1.34.3`, '6 version: unknown field: did you mean "spec.version"?'],
  [`${GOOD}  storage: {}`, '7 spec.storage: unknown field: did you mean "spec.etcd.storage"?'],
  [`${GOOD}  zzz: 1`, '7 spec.zzz: unknown field: the fields here are version'],
  [`${GOOD}  __proto__: 1`, '7 spec.__proto__: unknown field'],
  [`${HEADER}spec:\n  version: 1.30`, 'reads 1.30 as the number 1.3: write a whole version, such as v1.31.0 (tenants'],
  [`${HEADER}spec:\n  version: 1.34`, 'write the whole version, such as v1.34.0'],
  [`${HEADER}spec:\n  version: null`, '6 spec.version: required'],
  [HEADER, '1 spec: required'],
  [`${GOOD}  replicas: "2"`, 'remove the quotes'],
  [`${GOOD}  replicas: \${COUNT:=1}`, '${COUNT} is not filled in'],
  [`${GOOD}  exposure: {type: nodeport}`, 'did you mean "NodePort"?'],
  [`${GOOD}  etcd: {storage: {size: 4GB}}`, 'must be a quantity'],
  [`${GOOD}  etcd: {resources: {limits: {cpu: 0.5}}}`, 'put it in quotes, "0.5"'],
  [`${GOOD}  rollout: {after: 2030-02-30T00:00:00Z}`, 'must be a date-time'],
  [`${GOOD}  apiServer: {certSANs: a.test}`, 'must be a list'],
  [`${GOOD}  apiServer:\n    certSANs:\n    - a\n    -`, '10 spec.apiServer.certSANs[1]: must be a string, not empty'],
  [
    `${GOOD}  etcd:\n    extraArgs:\n    - name: a\n      value: off`,
    'reads off as the boolean false: put it in quotes',
  ],
  [
    `${GOOD}  etcd:\n    extraVolumes:\n${'    - {name: a, mountPath: /a, csi: {}}\n'.repeat(2)}`,
    '10 spec.etcd.extraVolumes[1]: repeats',
  ],
  [GOOD.replace('demo', 'Demo'), '4 metadata.name: must be lower-case'],
  [GOOD.replace('name:', 'namespace:'), '3 metadata.name: required'],
  [GOOD.replace('name:', 'nmae:'), '4 metadata.nmae: unknown field: did you mean "name"?'],
  [GOOD.replace('demo', 'demo\n  labels: {a.b/version: 1.30}'), 'metadata.labels["a.b/version"]: must be a string'],
  [GOOD.replace('demo', 'demo\n  labels: {a b: c}'), '5 metadata.labels["a b"]: must be a label key'],
  [GOOD.replace('NestedControlPlane', 'NestedControlplane'), 'did you mean "NestedControlPlane"?'],
  [GOOD.replace('Nested', 'Nsted'), '2 kind: unknown kind "NstedControlPlane": did you mean'],
  [GOOD.replace('ControlPlane', 'Etcd'), '2 kind: unknown kind "NestedEtcd": this provider has NestedCluster'],
  [GOOD.replace('v1beta2', 'v1alpha4'), '1 apiVersion: must be controlplane.cluster.x-k8s.io/v1beta2'],
  [GOOD.replace('controlplane.', 'infrastructure.'), '1 apiVersion: must be controlplane.'],
  [GOOD.replace('apiVersion', 'apiversion'), '1 apiversion: unknown field: did you mean "apiVersion"?'],
  [GOOD.replace('demo', '""'), '4 metadata.name: must not be empty'],
  ['apiVersion: v1', '1 kind: required'],
  ['- a', 'must be a Kubernetes object, not a list'],
  ['apiVersion: v1\nkind: List\nitems: {}', '3 items: must be a list'],
])('finds mistake %#, once', (text, words) => {
  expect(reported(text)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ['nulls', `${GOOD}  replicas:\n  exposure: {host: null, service: {annotations: {a: ~}}}`],
  ['a date with no quotes', `${GOOD}  rollout: {after: 2030-01-01T00:00:00Z}`],
  ['anything in a part that is passed on', `${GOOD}  etcd: {extraVolumes: [{name: a, mountPath: /a, csi: {any: 1}}]}`],
  ['what kubectl get adds', `${GOOD.replace('demo', 'demo\n  uid: a\n  generation: 2')}status: {conditions: [{}]}`],
  ['a template with no spec', HEADER.replace('Plane', 'PlaneTemplate')],
])('accepts %s', (_, text) => {
  expect(validate(text)).toEqual({ diagnostics: [], checked: 1, skipped: [] });
});

test('a mistake in an anchor is shown where it is written', () => {
  const text = `${GOOD}  etcd: &shared\n    resorces: {}\n  scheduler:\n    <<: *shared`;
  expect(validate(text).diagnostics).toMatchObject([
    { line: 8, field: 'spec.etcd.resorces' },
    { line: 8, field: 'spec.scheduler.resorces' },
  ]);
});

test('the items of a list are checked, and other kinds are counted', () => {
  const list = `apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret}\n- ${MISTYPED.replaceAll('\n', '\n  ')}`;
  expect(validate(list)).toMatchObject({ diagnostics: [{ line: 11, column: 5 }], checked: 1, skipped: ['Secret'] });
  const typed = `${HEADER.replace('Plane', 'PlaneList')}items: [{metadata: {name: a}}]`;
  expect(reported(typed)).toEqual(['5 spec: required']);
});

test.each([
  ['controlplane.cluster.x-k8s.io/v1alpha1', 'HostedControlPlane'],
  ['example.com/v1', 'NestedCluster'],
  ['example.com/v1', 'AllowList'],
])('leaves %s %s alone', (apiVersion, kind) => {
  expect(validate(JSON.stringify({ apiVersion, kind }))).toEqual({ diagnostics: [], checked: 0, skipped: [kind] });
});

test.each([
  ['Cluster', '{topology: {version: 1.30}}', 'spec.topology.version'],
  ['MachineDeployment', '{template: {spec: {version: 1.30}}}', 'spec.template.spec.version'],
  ['Machine', '{version: 1.30}', 'spec.version'],
])("explains a %s's version", (kind, spec, field) => {
  const text = `apiVersion: cluster.x-k8s.io/v1beta2\nkind: ${kind}\nspec: ${spec}`;
  expect(reported(text)).toEqual([expect.stringContaining(`3 ${field}: must be a string, but YAML reads 1.30 as`)]);
  expect(reported(text.replace('1.30', 'v1.34.3'))).toEqual([]);
});

describe('a file as people save it', () => {
  const utf16 = () => Buffer.from(`\uFEFF${MISTYPED}`, 'utf16le');

  test.each([
    ['CRLF', Buffer.from(MISTYPED.replaceAll('\n', '\r\n')), 7],
    ['CR', Buffer.from(MISTYPED.replaceAll('\n', '\r')), 7],
    ['a byte-order mark', Buffer.from(`\uFEFF${MISTYPED}`), 7],
    ['UTF-16LE', utf16(), 7],
    ['UTF-16BE', utf16().swap16(), 7],
    ['Latin-1 in a comment', Buffer.from(`# caf\u00E9\n${MISTYPED}`, 'latin1'), 8],
    ['no last newline', Buffer.from(MISTYPED.trimEnd()), 7],
    ['trailing spaces', Buffer.from(MISTYPED.replaceAll('\n', ' \t\n')), 7],
    ['markers and comments', Buffer.from(`# a\n---\n--- # b\n${MISTYPED}...\n`), 10],
    ['JSON with tabs', Buffer.from(JSON.stringify(parse(MISTYPED), undefined, '\t')), 9],
  ])('with %s', (_, bytes, line) => {
    expect(validate(decode(bytes)).diagnostics).toMatchObject([{ line, field: 'spec.replcas' }]);
  });

  test('in UTF-16 with no mark is refused by name', () => {
    expect(() => decode(Buffer.from(GOOD, 'utf16le'))).toThrow('save it as UTF-8');
  });
});

test('two swapped letters in any field lead back to it', () => {
  const pathsIn = ({ properties = {} }: Schema): string[][] =>
    Object.entries(properties).flatMap(([name, field]) => [[name], ...pathsIn(field).map((path) => [name, ...path])]);
  const fields = servedKinds().flatMap(({ apiVersion, kind, schema }) =>
    pathsIn(schema.properties?.spec ?? {}).map((path) => ({ apiVersion, kind, path })),
  );
  const property = fc.property(fc.constantFrom(...fields), fc.nat(), ({ apiVersion, kind, path }, pick) => {
    const name = path.at(-1) ?? '';
    const at = pick % (name.length - 1);
    const typed = `${name.slice(0, at)}${name[at + 1]}${name[at]}${name.slice(at + 2)}`;
    fc.pre(typed !== name);
    const spec = [...path.slice(0, -1), typed].reduceRight<object>((inner, key) => ({ [key]: inner }), {});
    expect(reported(JSON.stringify({ apiVersion, kind, spec })).join()).toContain(
      `${typed}: unknown field: did you mean "${name}"?`,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('no edit makes it throw, or point outside the text', () => {
  const text = `${GOOD}  exposure: &a {type: Ingress, host: a.test}\n  etcd:\n    extraArgs:\n    - {name: v, value: "1"}\n`;
  const piece = fc.constantFrom(
    '',
    ...'\n\t :-?[]{},"\'#|>%@!&'.split(''),
    '*a',
    '<<: ',
    '\n---\n',
    'null',
    '1.5',
    '!!set ',
  );
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(8), piece), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, (list) => {
    const edited = list.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text);
    const lines = edited.split('\n').length;
    expect(validate(edited).diagnostics.filter(({ line }) => !(line >= 1 && line <= lines))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
