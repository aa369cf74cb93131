import { expect, test } from '@jest/globals';
import type { Claim } from '../../../kube/resources.js';
import { frozen, settings, there } from '../../syncer.fixture.js';
import { isDefaultClass } from '../../../kube/storage-classes.js';
import { claimStatusFromHost, isClassAllowed, mirrorClass, mirrorVolume, translateClaimSpec } from './translate.js';

const claim = (spec: Claim['spec']): Claim => frozen({ metadata: { namespace: 'shop', name: 'data', uid: 'u' }, spec });
const source = { kind: 'PersistentVolumeClaim', name: 'old' };

const snapshot = { apiGroup: 'snapshot.storage.k8s.io', kind: 'VolumeSnapshot', name: 'old' };
const renamed = ({ name }: { name: string }) => there(name);

test.each([source, snapshot])('the source %j is renamed', (given) => {
  const spec = {
    storageClassName: 'fast',
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
  };
  expect(translateClaimSpec(claim({ ...spec, dataSource: given, dataSourceRef: given }), renamed)).toEqual({
    ...spec,
    dataSource: { ...given, name: there('old') },
  });
});

test.each<[string, Claim['spec']]>([
  ['volumeName', { volumeName: 'theirs' }],
  ['selector', { selector: {} }],
  ['volumeAttributesClassName', { volumeAttributesClassName: 'gold' }],
  ['dataSource', { dataSource: { ...source, kind: 'VolumeSnapshot' } }],
  ['dataSource', { dataSourceRef: { ...source, apiGroup: 'a.test' } }],
  ['dataSource', { dataSourceRef: { ...source, namespace: 'other' } }],
  ['dataSource', { dataSourceRef: { ...snapshot, namespace: 'other' } }],
  ['dataSource', { dataSourceRef: { ...snapshot, kind: 'VolumeSnapshotContent' } }],
])('spec.%s is refused in %j', (field, spec) => {
  expect(() => translateClaimSpec(claim(spec), renamed)).toThrow(`spec.${field} is refused`);
});

test.each([
  [undefined, true],
  [['fast'], true],
  [['slow'], false],
  [[], false],
])('the list %j allows the class fast: %s', (allowedClasses, expected) => {
  expect(isClassAllowed(settings({ allowedClasses }), 'fast')).toBe(expected);
});

test("a claim gets the host's conditions about resizing, and keeps those of the tenant's own controllers", () => {
  const having = (...types: string[]): Claim =>
    frozen({ ...claim({}), status: { conditions: types.map((type) => ({ type, status: 'True' })) } });
  const status = claimStatusFromHost(having('FileSystemResizePending', 'OfTheHost'), having('Resizing', 'BackedUp'));
  expect(status?.conditions).toEqual(having('BackedUp', 'FileSystemResizePending').status?.conditions);
  expect(claimStatusFromHost(having(), having('Resizing'))?.conditions).toBeUndefined();
});

test("a volume points at the tenant's claim, and reveals nothing of the host's disks", () => {
  const csi = { driver: 'disks.test', volumeHandle: 'hidden', nodeStageSecretRef: { name: 'hidden' } };
  const spec = { csi, claimRef: { name: 'hidden' }, persistentVolumeReclaimPolicy: 'Delete' };
  const host = { metadata: { name: 'pv', annotations: { a: 'hidden' } }, spec };
  const mirror = mirrorVolume(host, claim({}).metadata);
  expect(JSON.stringify(mirror)).not.toContain('hidden');
  expect(mirror.spec).toMatchObject({ claimRef: claim({}).metadata, persistentVolumeReclaimPolicy: 'Delete' });
  expect(mirrorVolume(host, claim({}).metadata, 'Retain').spec?.persistentVolumeReclaimPolicy).toBe('Retain');
});

test.each([true, false])('a class loses its parameters, and is the default only if it may be: %s', (mayBe) => {
  const metadata = { name: 'fast', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } };
  const mirror = mirrorClass({ metadata, provisioner: 'disks.test', parameters: { key: 'hidden' } }, mayBe);
  expect([isDefaultClass(mirror), mirror.parameters]).toEqual([mayBe, undefined]);
});
