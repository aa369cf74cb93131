import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import {
  compareVersions,
  defaultVersion,
  imageTag,
  normalizeVersion,
  PASSED_VERSIONS,
  SUPPORTED_PATTERN,
  VERSION_PATTERN,
} from './version.js';

test('the v may be left out', () => {
  expect(['1.34.3', 'v1.34.3'].map(normalizeVersion)).toEqual(['v1.34.3', 'v1.34.3']);
  expect(compareVersions('1.34.3', 'v1.34.3+vendor.1')).toBe(0);
});

test('an image tag holds no plus', () => {
  expect(imageTag('1.34.3+vendor.1')).toBe('v1.34.3_vendor.1');
});

test('versions sort by number, with a pre-release before its release', () => {
  const sorted = ['v1.9.0', '1.34.0-alpha.1', 'v1.34.0-rc.2', 'v1.34.0-rc.10', 'v1.34.0', '1.34.9', 'v1.34.10'];
  expect(sorted.toReversed().sort(compareVersions)).toEqual(sorted);
});

test.each([
  ['1.31.0', true, true],
  ['v1.36.12-rc.1+vendor', true, true],
  ['v1.30.9', true, false],
  ['v1.37.3', true, true],
  ['v1.38.0', true, false],
  ['v1.340.0', true, false],
  ['v2.34.0', true, false],
  ['1.34', false, true],
  ['v1.34.03', false, true],
  ['latest', false, false],
])('%s: whole %s, of a supported minor %s', (version, whole, supported) => {
  expect([VERSION_PATTERN, SUPPORTED_PATTERN].map((pattern) => RegExp(pattern).test(version))).toEqual([
    whole,
    supported,
  ]);
});

test.each([
  [undefined, PASSED_VERSIONS.at(-1)],
  ['v1.99.0', PASSED_VERSIONS.at(-1)],
  ['v1.37.0', 'v1.37.3'],
  ['v1.36.8', 'v1.36.8'],
  ['v1.35.4', 'v1.35.12'],
  ['v1.34.0', 'v1.34.3'],
  ['v1.33.5-eks-113cf36', 'v1.33.4'],
  ['v1.32.9+k3s1', 'v1.32.3'],
  ['v1.31.0', 'v1.31.4'],
  ['v1.30.0', 'v1.31.4'],
])('on a host of %s, the default is %s', (host, version) => {
  expect(defaultVersion(host)).toBe(version);
});

test('the passed versions are in order, and are those that the support table says were run', () => {
  expect(PASSED_VERSIONS.toSorted(compareVersions)).toEqual(PASSED_VERSIONS);
  const run = /^\| A tenant's Kubernetes \|(.*?)\|/m.exec(readFileSync('docs/reference/support.md', 'utf8'))?.[1];
  expect(new Set(run?.match(/\d+\.\d+\.\d+/g))).toEqual(new Set(PASSED_VERSIONS.map((version) => version.slice(1))));
});
