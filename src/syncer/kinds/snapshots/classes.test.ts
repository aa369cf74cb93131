import { expect, test } from '@jest/globals';
import type { SnapshotClass } from '../../../kube/snapshots.js';
import { settings } from '../../syncer.fixture.js';
import { isDefaultSnapshotClass } from '../../../kube/snapshots.js';
import { defaultSnapshotClass, hostSnapshotClassFor, mirrorSnapshotClass } from './classes.js';

const annotations = { 'snapshot.storage.kubernetes.io/is-default-class': 'true' };
const plain = (name: string, driver = 'disks', deletionPolicy = 'Delete'): SnapshotClass => ({
  metadata: { name },
  driver,
  deletionPolicy,
});
const asDefault = (one: SnapshotClass): SnapshotClass => ({ ...one, metadata: { ...one.metadata, annotations } });
const [usual, files] = [asDefault(plain('usual')), asDefault(plain('files', 'files'))];
const mirrors = [usual, files].map((one) => mirrorSnapshotClass(one, true));

test.each([true, false])('a class loses its parameters, and is the default only if it may be: %s', (mayBe) => {
  const mirror = mirrorSnapshotClass({ ...usual, parameters: { key: 'hidden' } }, mayBe);
  expect([isDefaultSnapshotClass(mirror), mirror.parameters]).toEqual([mayBe, undefined]);
});

test.each<[SnapshotClass[], string]>([
  [mirrors, 'usual'],
  [[...mirrors, asDefault(plain('own'))], 'own'],
  [[plain('usual'), asDefault(plain('aws', 'ebs'))], 'aws'],
  [[asDefault(plain('own')), asDefault(plain('aws', 'ebs'))], 'own'],
])('the default among %j is %s', (classes, expected) => {
  expect(defaultSnapshotClass(classes, 'disks').metadata.name).toBe(expected);
});

test('a snapshot with no class waits if its driver has no default, or several', () => {
  expect(() => defaultSnapshotClass(mirrors, 'tapes')).toThrow('no default one for the driver tapes');
  expect(() => defaultSnapshotClass([usual, asDefault(plain('other'))], 'disks')).toThrow('2 default ones');
});

const onHost = [plain('spare'), usual, plain('archive', 'disks', 'Retain'), files];
const choose = (name: string, inTenant?: SnapshotClass, allowedSnapshotClasses?: string[]) =>
  hostSnapshotClassFor(name, { settings: settings({ allowedSnapshotClasses }), inTenant, onHost, driver: 'disks' })
    .metadata.name;

test("a class that the host lacks gets an allowed one of the volume's driver, with its own policy if there is one", () => {
  expect(choose('spare')).toBe('spare');
  expect(choose('aws', plain('aws', 'ebs'))).toBe('usual');
  expect(choose('aws', plain('aws', 'ebs', 'Retain'))).toBe('archive');
  expect(choose('aws', plain('aws', 'ebs', 'Retain'), ['spare', 'files'])).toBe('spare');
});

test.each<[Parameters<typeof choose>, RegExp]>([
  [['typo'], /no VolumeSnapshotClass typo/],
  [['removed', mirrorSnapshotClass(plain('removed'), false)], /no VolumeSnapshotClass removed/],
  [['files'], /for the driver files/],
  [['archive', plain('archive'), ['usual']], /allowedSnapshotClasses does not allow/],
  [['aws', plain('aws'), ['files']], /no default one.*allowedSnapshotClasses/],
])('%j is refused', (given, message) => {
  expect(() => choose(...given)).toThrow(message);
});
