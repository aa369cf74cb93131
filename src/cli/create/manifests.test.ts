import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { toYaml } from '../output.js';
import { validator } from '../validate/validate.js';
import { manifestsFor, specOf, type TemplateFlags } from './manifests.js';

const DEMO = { namespace: 'team', name: 'demo' };
const controlPlane = (flags: TemplateFlags, environment = {}) =>
  specOf<NestedControlPlaneSpec>(manifestsFor(DEMO, flags, environment), 'NestedControlPlane');

test('the defaults are a valid cluster', () => {
  const { diagnostics, checked } = validator()(manifestsFor(DEMO, {}, {}).map(toYaml).join('---\n'));
  expect({ diagnostics, checked }).toEqual({ diagnostics: [], checked: 4 });
});

test('a flag wins over --set, and that over the environment', () => {
  const environment = {
    CAPN_STORAGE_CLASS: 'a',
    CAPN_STORAGE_SIZE: '1Gi',
    CAPN_EXPOSURE: 'NodePort',
    CLUSTER_NAME: 'other',
  };
  const flags = { storageClass: 'c', set: { CAPN_STORAGE_CLASS: 'b', CAPN_STORAGE_SIZE: '2Gi' } };
  expect(controlPlane(flags, environment)).toMatchObject({
    etcd: { storage: { className: 'c', size: '2Gi' } },
    exposure: { type: 'NodePort' },
  });
  expect(manifestsFor(DEMO, flags, environment).map(({ metadata }) => metadata)).toEqual(Array(6).fill(DEMO));
});

test('lists, maps and counts are parsed', () => {
  const set = {
    CAPN_SERVICE_ANNOTATIONS: '{"a": "1"}',
    CAPN_GATEWAYS: '[{name: g}]',
    CONTROL_PLANE_MACHINE_COUNT: '3',
  };
  expect(controlPlane({ set })).toMatchObject({
    replicas: 3,
    exposure: { service: { annotations: { a: '1' } }, tlsRoute: { parentRefs: [{ name: 'g' }] } },
  });
});

test("a user's text stays text, also once it is printed and read as Kubernetes reads it", () => {
  const tricky = fc.constantFrom(
    'yes',
    '1.30',
    'null',
    '0o7',
    '1e3',
    'a\nkind: Secret',
    '"',
    '$&',
    `\${SERVICE_DOMAIN}`,
  );
  const text = fc.oneof(tricky, fc.string({ minLength: 1 })).filter((one) => !/^\s*[[{]/.test(one));
  const property = fc.property(text, (value) => {
    const manifests = manifestsFor(DEMO, { storageClass: value, set: { SERVICE_DOMAIN: value } }, {});
    const read = parseAllDocuments(manifests.map(toYaml).join('---\n'), { version: '1.1' }).map((one) => one.toJS());
    expect(specOf(read, 'NestedControlPlane')).toMatchObject({ etcd: { storage: { className: value } } });
    expect(specOf(read, 'Cluster')).toMatchObject({ clusterNetwork: { serviceDomain: value } });
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});

test.each<[TemplateFlags, string]>([
  [{ kubernetesVersion: '1.34' }, 'with its patch number'],
  [{ kubernetesVersion: '1.17.3' }, 'supports Kubernetes 1.31'],
  [{ set: { CAPN_STORAGE: 'x' } }, 'CAPN_STORAGE is not a variable'],
  [{ set: { WORKER_MACHINE_COUNT: 'two' } }, 'must be a whole number'],
  [{ set: { CAPN_GATEWAYS: '[{' } }, 'CAPN_GATEWAYS begins as a list'],
])('%j is refused', (flags, message) => {
  expect(() => manifestsFor(DEMO, flags, {})).toThrow(message);
});
