import { expect, test } from '@jest/globals';
import { MOST_VOLUMES, type VolumeCopy } from '../../../api/backup-volumes.js';
import { DOMAIN } from '../../../api/labels.js';
import type { Claim, StorageClass } from '../../../kube/resources.js';
import { classFor, restoredClaimSpec, selectForRestore } from './restore-selection.js';
import { selectVolumes } from './selection.js';

function claim(name: string, marks: Record<string, string> = {}, spec: Claim['spec'] = { volumeName: name }): Claim {
  const annotations = Object.entries({ origin: `a/${name}`, ...marks }).map(([key, value]) => [
    `${DOMAIN}/${key}`,
    value,
  ]);
  return { metadata: { name, annotations: Object.fromEntries(annotations) }, spec };
}
const phases = (volumes: readonly VolumeCopy[]) => Object.fromEntries(volumes.map((one) => [one.volume, one.phase]));

const CLAIMS = [
  claim('plain', { 'claim-labels': '{}' }),
  claim('cache', { 'claim-labels': '{"tier":"cache"}' }),
  claim('unknown'),
  claim('annotated', { 'no-backup': 'annotated' }),
  claim('ephemeral', { 'no-backup': 'ephemeral' }),
  claim('deleted', { reclaim: 'true' }),
  claim('unbound', {}, {}),
];

test('a backup takes every bound claim that nothing leaves out', () => {
  expect(phases(selectVolumes(CLAIMS, [], { exclude: { matchLabels: { tier: 'cache' } } }))).toEqual({
    plain: 'Pending',
    unknown: 'Pending',
    cache: 'Skipped',
    annotated: 'Skipped',
    ephemeral: 'Skipped',
  });
  expect(phases(selectVolumes(CLAIMS, [], { includeAnnotated: true }))).toMatchObject({
    annotated: 'Pending',
    ephemeral: 'Skipped',
  });
});

test('a claim whose labels are not known yet is not left out for lacking one', () => {
  const exclude = { matchExpressions: [{ key: 'backup', operator: 'DoesNotExist' as const }] };
  expect(phases(selectVolumes(CLAIMS, [], { exclude }))).toMatchObject({ plain: 'Skipped', unknown: 'Pending' });
});

test('a volume whose host claim is being made again is missed, and not overlooked', () => {
  const volume = (name: string, state: string) => ({
    metadata: { name, labels: { [`${DOMAIN}/volume-state`]: state } },
  });
  expect(phases(selectVolumes([], [volume('awaited', 'InUse'), volume('replaced', 'Retained')]))).toEqual({
    awaited: 'Failed',
  });
});

test('volumes past the limit are missed, and the status stays within it', () => {
  const volumes = selectVolumes(
    Array.from({ length: MOST_VOLUMES + 3 }, (_, index) => claim(`${index}`)),
    [],
  );
  expect(volumes).toHaveLength(MOST_VOLUMES + 1);
  expect(volumes.at(-1)).toMatchObject({ phase: 'Failed', message: expect.stringContaining('this one and 2 more') });
});

const IN_BACKUP: VolumeCopy[] = [
  { claim: 'a/good', volume: 'earlier', phase: 'Completed', consistency: 'Unchanged', released: true },
  { claim: 'a/good', volume: 'good', phase: 'Completed', consistency: 'Snapshot' },
  { claim: 'a/torn', volume: 'torn', phase: 'Completed', consistency: 'Torn' },
  { claim: 'a/missed', volume: 'missed', phase: 'Failed', message: 'no room' },
];
const restored = (settings: Parameters<typeof selectForRestore>[1]) => {
  const selection = selectForRestore(IN_BACKUP, settings);
  return 'error' in selection ? selection.error : phases(selection.volumes);
};

test('a restore takes a torn volume only on request, and fails for a claim that it was asked for and cannot take', () => {
  expect(restored({})).toEqual({ earlier: 'Pending', good: 'Pending', torn: 'Skipped', missed: 'Skipped' });
  expect(restored({ claims: ['a/good', 'a/torn', 'a/good'], allowTorn: true })).toEqual({
    good: 'Pending',
    torn: 'Pending',
  });
  expect(restored({ skipClaims: ['a/good'] })).toMatchObject({ good: 'Skipped' });
  expect(restored({ skipClaims: ['a/godo'] })).toContain('a/godo to skip');
  expect(restored({ claims: ['a/torn'] })).toContain('--allow-torn');
  expect(restored({ claims: ['a/missed'] })).toContain('no room');
  expect(restored({ claims: ['a/other'] })).toContain('no volume of claim a/other');
});

test.each([
  [{}, 'had'],
  [{ asked: 'other' }, 'other'],
  [{ mapped: { own: 'other' } }, 'other'],
  [{ allowed: ['default', 'other'] }, 'default'],
  [{ asked: 'other', allowed: ['had'] }, expect.stringContaining('allowedClasses')],
  [{ allowed: ['other'] }, expect.stringContaining('--storage-class')],
])('with %j, a volume is restored into %s', (given, expected) => {
  const onHost = ['had', 'other', 'default'].map(
    (name): StorageClass => ({
      metadata: { name, annotations: { 'storageclass.kubernetes.io/is-default-class': String(name === 'default') } },
      provisioner: 'any',
    }),
  );
  const copy: VolumeCopy = {
    claim: 'a/b',
    volume: 'b',
    phase: 'Pending',
    storageClassName: 'own',
    hostClassName: 'had',
  };
  const found = classFor(copy, { asked: undefined, mapped: undefined, allowed: undefined, onHost, ...given });
  expect(typeof found === 'string' ? found : found.metadata.name).toEqual(expected);
});

test.each([
  [{ capacity: '10Ti', bytes: 2 ** 20 }, '1Gi'],
  [{ capacity: '10Ti', bytes: 4 * 2 ** 30 }, String(5 * 2 ** 30)],
  [{ capacity: '2Gi', bytes: 2 ** 40 }, '2Gi'],
  [{ capacity: '2Gi', volumeMode: 'Block' }, '2Gi'],
  [{ capacity: '500Mi', bytes: 2 ** 30 }, '1Gi'],
])('a claim of 1Gi with %j is restored with %s, and can be written', (given, storage) => {
  const copy: VolumeCopy = {
    claim: 'a/b',
    volume: 'b',
    phase: 'Pending',
    size: '1Gi',
    accessModes: ['ReadOnlyMany'],
    ...given,
  };
  expect(restoredClaimSpec(copy)).toMatchObject({
    resources: { requests: { storage } },
    accessModes: ['ReadWriteOnce', 'ReadOnlyMany'],
  });
});
