import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { StorageClass } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { Refusal } from '../../refusal.js';
import { SEEDED, settings } from '../../syncer.fixture.js';
import { hostClassFor } from './host-class.js';
import { mirrorClass } from './translate.js';

const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
const onHost: StorageClass[] = [
  { metadata: { name: 'standard', annotations }, provisioner: 'disks.test' },
  { metadata: { name: 'fast' }, provisioner: 'disks.test' },
  { metadata: { name: 'files' }, provisioner: 'files.test' },
];
const own = (name: string, provisioner = 'elsewhere.test'): StorageClass => ({ metadata: { name }, provisioner });
const local = (name: string) => own(name, 'kubernetes.io/no-provisioner');
const choose = (asked: string | StorageClass, given: Partial<TenantSettings>, driver?: string) => {
  const [name, inTenant] = typeof asked === 'string' ? [asked] : [asked.metadata.name, asked];
  return hostClassFor(name, { settings: settings(given), inTenant, onHost, driver }).metadata.name;
};

test.each<[string, string | StorageClass, Partial<TenantSettings>, string]>([
  ['the class of its name', own('fast'), {}, 'fast'],
  ['the class of its name, though the tenant has none', 'fast', {}, 'fast'],
  ["the host's default if the host lacks it", own('gp3'), {}, 'standard'],
  ['a class with its provisioner before the default', own('nfs', 'files.test'), {}, 'files'],
  ['the only allowed class', own('gp3'), { allowedClasses: ['fast'] }, 'fast'],
  ['the mapped class', 'gp3', { storageClasses: { gp3: 'fast' } }, 'fast'],
  ['the mapped class before that of its name', own('fast'), { storageClasses: { fast: 'files' } }, 'files'],
  ['the mapped class, though it has no provisioner', local('disk'), { storageClasses: { disk: 'fast' } }, 'fast'],
  [
    'the default, though every object has a property of its name',
    own('constructor'),
    { storageClasses: {} },
    'standard',
  ],
])('a class gets %s', (_, asked, given, expected) => {
  expect(choose(asked, given)).toBe(expected);
});

test('a class that the host lacks gets one of the driver that has the data source', () => {
  expect(choose(own('gp3'), {}, 'files.test')).toBe('files');
});

test.each<[string | StorageClass, Partial<TenantSettings>, RegExp]>([
  ['typo', {}, /no StorageClass typo.*spec.storage.classes/],
  [mirrorClass(own('removed'), false), {}, /no StorageClass removed/],
  [own('gp3'), { allowedClasses: ['fast', 'files'] }, /no default one.*spec.storage.classes/],
  [own('gp3'), { storageClasses: { gp3: 'absent' } }, /no StorageClass absent.*maps gp3 to it/],
  [own('gp3'), { storageClasses: { gp3: 'fast' }, allowedClasses: ['gp3'] }, /fast is refused.*allowedClasses/],
  [own('fast'), { allowedClasses: ['standard'] }, /fast is refused.*allowedClasses/],
  [local('disk'), {}, /makes no volumes/],
  [local('fast'), {}, /makes no volumes/],
])('the class %j is refused with the settings %j', (asked, given, message) => {
  expect(() => choose(asked, given)).toThrow(message);
});

test('no name, class or mapping leads to a class that is not allowed', () => {
  const names = ['standard', 'fast', 'files', 'gp3'];
  const name = fc.constantFrom(...names);
  const asked = fc.oneof(
    name,
    fc.tuple(name, fc.constantFrom('disks.test', 'files.test')).map((one) => own(...one)),
  );
  fc.assert(
    fc.property(asked, fc.subarray(names), fc.dictionary(name, name), (one, allowedClasses, storageClasses) => {
      let chosen: string;
      try {
        chosen = choose(one, { allowedClasses, storageClasses });
      } catch (error) {
        if (error instanceof Refusal) return;
        throw error;
      }
      expect(allowedClasses).toContain(chosen);
    }),
    SEEDED,
  );
});
