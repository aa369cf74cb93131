import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import * as names from './names.js';

const SERVICE_NAME = /^[a-z]([-a-z0-9]*[a-z0-9])?$/;
const OBJECT_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const RUNS = { seed: 1, numRuns: 500 };

const nameOfUpTo = (longest: number) =>
  fc
    .string({ unit: fc.constantFrom('a', 'b', 'z', '0', '9', 'a', 'b', '-', '.'), maxLength: longest, size: 'max' })
    .map((text) => text.replace(/[-.]*\.[-.]*/g, '.').replace(/^[-.]+|[-.]+$/g, '') || 'a');
const clusterName = nameOfUpTo(63);

const CERTIFICATES = ['apiserver-certs', 'controller-manager-certs', 'etcd-certs', 'scheduler-certs'] as const;
const PURPOSES = [...names.SECRET_PURPOSES, ...CERTIFICATES];
const controllerManagerName = (cluster: string) => names.deploymentName(cluster, 'controller-manager');

// Random names never collide. These are the pairs that a careless scheme would confuse.
const suffixParts = [...PURPOSES, 'client'].flatMap((purpose) => purpose.split('-'));
const lookalikes = fc.oneof(
  clusterName.map((name) => [`${name.padEnd(62, 'a').slice(0, 62)}a`, `${name.padEnd(62, 'a').slice(0, 62)}b`]),
  nameOfUpTo(60).map((name) => [`${name}.a`, `${name}-a`]),
  nameOfUpTo(60).map((name) => [`1${name}`, `c1${name}`]),
  fc.tuple(nameOfUpTo(50), fc.constantFrom(...suffixParts)).map(([name, part]) => [name, `${name}-${part}`]),
);

const partsOf = (cluster: string) =>
  [names.apiServerName, controllerManagerName, names.etcdName, names.etcdClientName].map((name) => name(cluster));
const secretsOf = (cluster: string) => [
  ...PURPOSES.map((purpose) => names.secretName(cluster, purpose)),
  names.bootstrapSecretName(cluster),
];

test('the names of an ordinary Cluster never change', () => {
  expect(partsOf('demo')).toEqual(['demo-apiserver', 'demo-controller-manager', 'demo-etcd', 'demo-etcd-client']);
  expect(secretsOf('demo').join(' ')).toBe(
    'demo-ca demo-etcd demo-proxy demo-sa demo-kubeconfig demo-kubeconfig-external demo-etcd-members ' +
      'demo-gateway demo-encryption demo-move demo-apiserver-certs demo-controller-manager-certs demo-etcd-certs ' +
      'demo-scheduler-certs demo-bootstrap',
  );
  expect(names.etcdClaimName('demo')).toBe('capn-data-demo-etcd-0');
  expect(names.apiServerUrl('demo', 'team')).toBe('https://demo-apiserver.team.svc:6443');
  expect(names.providerId('team', 'demo', 'demo-x')).toBe('nested://team/demo/demo-x');
  expect(names.nodeName('demo.x')).toBe('demo.x');
});

test('nor do the hashed names', () => {
  expect(names.apiServerName('1.team')).toBe('c1-team-ed1d3e52c5-apiserver');
  expect(names.etcdName('a'.repeat(47))).toBe(`${'a'.repeat(47)}-etcd`);
  expect(names.etcdName('a'.repeat(48))).toBe('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-226fd6eb29-etcd');
  expect(names.nodeName('a'.repeat(64))).toBe('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-659184ac81');
});

test('every Cluster name gives names that the host accepts', () => {
  const property = fc.property(clusterName, (cluster) => {
    for (const name of partsOf(cluster)) {
      expect(name).toMatch(SERVICE_NAME);
      expect(name.length).toBeLessThanOrEqual(63);
    }
    expect(names.etcdName(cluster).length).toBeLessThanOrEqual(52);
    for (const name of [...secretsOf(cluster), names.etcdClaimName(cluster)]) expect(name).toMatch(OBJECT_NAME);
  });
  fc.assert(property, RUNS);
});

test('so does every Machine name', () => {
  const property = fc.property(nameOfUpTo(253), (machine) => {
    expect(names.nodeName(machine)).toMatch(OBJECT_NAME);
    expect(names.nodeName(machine).length).toBeLessThanOrEqual(63);
    expect(names.bootstrapSecretName(machine)).toMatch(OBJECT_NAME);
    expect(names.bootstrapSecretName(machine).length).toBeLessThanOrEqual(253);
  });
  fc.assert(property, RUNS);
});

test('no two Clusters or purposes share a name', () => {
  const property = fc.property(lookalikes, (pair) => {
    for (const made of [pair.flatMap(partsOf), pair.flatMap(secretsOf), pair.map((name) => names.nodeName(name))]) {
      expect(made).toEqual([...new Set(made)]);
    }
  });
  fc.assert(property, RUNS);
});
