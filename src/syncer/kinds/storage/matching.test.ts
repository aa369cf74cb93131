import { expect, test } from '@jest/globals';
import type { Claim, PersistentVolume } from '../../../kube/resources.js';
import { defaultClassOf, matchVolume, mismatchOfLeftover } from './matching.js';

const common = { storageClassName: 'fast', accessModes: ['ReadWriteOnce'] };
const ours = { namespace: 'shop', name: 'data' };
const claim = (spec: Claim['spec']): Claim => ({
  metadata: { ...ours, uid: 'u' },
  spec: { ...common, resources: { requests: { storage: '2Gi' } }, ...spec },
});
const volume = (name: string, spec: PersistentVolume['spec'] = {}, metadata = {}): PersistentVolume => ({
  metadata: { name, ...metadata },
  spec: { ...common, capacity: { storage: '2Gi' }, ...spec },
});
const large = { capacity: { storage: '9Gi' } };
const small = { capacity: { storage: '1Gi' } };
const slow = { storageClassName: 'slow' };
const betaClass = { annotations: { 'volume.beta.kubernetes.io/storage-class': 'fast' } };
const source = { kind: 'PersistentVolumeClaim', name: 'old' };

test.each<[string, Claim['spec'], PersistentVolume[], string]>([
  ['the smallest that fits', {}, [volume('a', large), volume('b'), volume('c', small)], 'found b'],
  [
    'the fewest access modes first',
    {},
    [volume('a', { accessModes: ['ReadWriteOnce', 'ReadWriteMany'] }), volume('b', large)],
    'found b',
  ],
  ['one that the host has before a smaller one', {}, [volume('hand-made'), volume('a', large)], 'found a'],
  ['a hand-made one if no other fits', {}, [volume('hand-made')], 'found hand-made'],
  ['none of another class', {}, [volume('a', slow)], 'none'],
  ['the class of the old annotation', {}, [volume('a', slow, betaClass)], 'found a'],
  [
    'no class for no class',
    { storageClassName: undefined },
    [volume('a'), volume('b', { storageClassName: '' })],
    'found b',
  ],
  ['none of another mode', {}, [volume('a', { volumeMode: 'IpBlock' })], 'none'],
  ['none of another attributes class', {}, [volume('a', { volumeAttributesClassName: 'gold' })], 'none'],
  ['none that lacks an access mode', { accessModes: ['ReadWriteMany'] }, [volume('a')], 'none'],
  ['none that is being deleted', {}, [volume('a', {}, { deletionTimestamp: 'now' })], 'none'],
  [
    'one that its selector matches',
    { selector: { matchLabels: { a: 'b' } } },
    [volume('a'), volume('b', {}, { labels: { a: 'b' } })],
    'found b',
  ],
  ['none in place of a clone', { dataSource: source }, [volume('a')], 'none'],
  [
    'a reserved one first, of any class',
    {},
    [volume('a'), volume('b', { ...large, ...slow, claimRef: ours })],
    'found b',
  ],
  ['one that is reserved by UID', {}, [volume('a', { claimRef: { ...ours, uid: 'u' } })], 'found a'],
  ['none that an earlier claim of the name had', {}, [volume('a', { claimRef: { ...ours, uid: 'old' } })], 'none'],
  ['none that is reserved in another namespace', {}, [volume('a', { claimRef: { ...ours, namespace: 'b' } })], 'none'],
  [
    'no other than a reserved one that does not fit',
    {},
    [volume('a'), volume('b', { ...small, claimRef: ours })],
    'mismatch b',
  ],
  ['the one that it names', { volumeName: 'b' }, [volume('a'), volume('b', large)], 'found b'],
  ['no named one of another class', { volumeName: 'a' }, [volume('a', slow)], 'mismatch a'],
  ["no named one that is another's", { volumeName: 'a' }, [volume('a', { claimRef: { name: 'b' } })], 'reserved a'],
  ['no other than the one that it names', { volumeName: 'b' }, [volume('a')], 'missing'],
])('a claim gets %s', (_, spec, volumes, expected) => {
  const match = matchVolume(claim(spec), volumes, ({ metadata }) => metadata.name !== 'hand-made');
  expect('volume' in match ? `${match.outcome} ${match.volume.metadata.name}` : match.outcome).toBe(expected);
});

test('of several default classes the newest counts, and then the first by name', () => {
  const made = (name: string, creationTimestamp: string, key = 'storageclass.kubernetes.io/is-default-class') => ({
    metadata: { name, creationTimestamp, annotations: { [key]: 'true' } },
    provisioner: 'disks.test',
  });
  const beta = made('b', '2021', 'storageclass.beta.kubernetes.io/is-default-class');
  expect(defaultClassOf([made('a', '2020'), made('c', '2021'), beta, made('d', '2022', 'other')])).toBe(beta);
});

test.each<[string, Claim['spec'], RegExp]>([
  ['is as it was', {}, /^fits/],
  ['names no class', { storageClassName: undefined }, /^fits/],
  ['has a selector that matches', { selector: { matchLabels: { a: 'b' } } }, /^fits/],
  ['has another selector', { selector: { matchLabels: { a: 'c' } } }, /selector/],
  ['has a source', { dataSource: source }, /source/],
  ['has another class', slow, /storageClassName/],
  ['has another mode', { volumeMode: 'IpBlock' }, /volumeMode/],
])('the volume of a vanished claim, and a claim that %s', (_, spec, expected) => {
  expect(mismatchOfLeftover(volume('a', {}, { labels: { a: 'b' } }), claim(spec)) ?? 'fits').toMatch(expected);
});
