import { expect, test } from '@jest/globals';
import { desiredState } from '../control-plane/desired-state.fixture.js';
import { revisionBump, suspendsCronJobs, versionMismatch } from './restore-plan.js';

test('a backup fits its own minor version and the next', () => {
  const fits = ['v1.32.9', '1.33.0', 'v1.34.3', 'v1.35.0'].map((wanted) => !versionMismatch('v1.33.4', wanted));
  expect(fits).toEqual([false, true, true, false]);
});

test('a second restore of an old backup passes the revisions after the first', () => {
  const restored = (minute: number) => 500 + revisionBump(500, new Date(Date.UTC(2030, 0, 1, 0, minute)));
  expect(restored(1) - restored(0)).toBeGreaterThan(60 * 10_000);
  expect(Number.isSafeInteger(restored(0))).toBe(true);
});

const MOVED = { prepareMove: { controlPlaneUID: 'other', storage: { passphraseSecretName: 'key' } } };

test.each([
  ['a clone', false, {}, undefined, 'team/original', true],
  ['a clone of the same name', false, {}, undefined, 'team/demo', true],
  ['a clone that asks to run them', false, {}, false, 'team/original', false],
  ['a move', false, MOVED, undefined, 'team/demo', false],
  ["a restore of the Cluster's own backup", true, {}, undefined, 'team/demo', false],
  ["a restore of another Cluster's backup", true, MOVED, undefined, 'other/demo', true],
  ['a restore that asks for it', true, {}, true, 'team/demo', true],
])('whether CronJobs are suspended in %s', (_name, initialized, spec, asked, origin, expected) => {
  expect(suspendsCronJobs({ ...desiredState(spec), initialized }, asked, origin)).toBe(expected);
});
