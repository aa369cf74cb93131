import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { customResourceDefinitions } from '../../api/crd.js';
import { releaseFiles } from './repository.js';

const IMAGE = 'example.com:5000/capn:v0.1.0';
const files = releaseFiles('.', IMAGE);
const components = files.get('infrastructure-components.yaml') ?? '';
const objects = parseAllDocuments(components, { version: '1.1' }).map((document) => document.toJS());
const ofKind = (wanted: string) => objects.filter(({ kind }) => kind === wanted);
const variablesIn = (text: string) => [...text.matchAll(/\$\{(\w+)/g)].map(([, name]) => name);

test('a release holds the files that clusterctl looks for', () => {
  const needed = ['infrastructure-components.yaml', 'metadata.yaml', 'cluster-template.yaml'];
  expect([...files.keys()]).toEqual(expect.arrayContaining(needed));
});

test('the one namespace comes first, and the manager runs the given image', () => {
  expect(ofKind('Namespace')).toEqual([objects[0]]);
  const manager = ofKind('Deployment').find(({ metadata }) => metadata.name === 'capn-controller-manager');
  expect(manager.metadata.namespace).toBe('capn-system');
  expect(manager.spec.template.spec.containers).toMatchObject([{ name: 'manager', image: IMAGE }]);
});

test('the CRDs arrive whole, with nothing that clusterctl would substitute', () => {
  const definitions = ofKind('CustomResourceDefinition');
  expect(definitions).toEqual(expect.arrayContaining(JSON.parse(JSON.stringify(customResourceDefinitions()))));
  expect(JSON.stringify(definitions)).not.toMatch(/\$[{$]/);
});

test('clusterctl init needs no variable', () => {
  expect(components).not.toMatch(/\$\{\w+\}/);
});

test('the metadata has this minor version', () => {
  const [major, minor] = JSON.parse(readFileSync('package.json', 'utf8')).version.split('.').map(Number);
  expect(parse(files.get('metadata.yaml') ?? '').releaseSeries).toContainEqual({ major, minor, contract: 'v1beta2' });
});

test.each([
  ['infrastructure-components.yaml', 'docs/reference/processes.md'],
  ['cluster-template.yaml', 'docs/how-to/clusters.md'],
])('every variable of %s is in %s', (file, page) => {
  const manual = readFileSync(page, 'utf8');
  expect(variablesIn(files.get(file) ?? '').filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test.each(['', 'capn v1', 'capn\nkind: Secret'])('%j is no image', (image) => {
  expect(() => releaseFiles('.', image)).toThrow('is not an image name');
});
