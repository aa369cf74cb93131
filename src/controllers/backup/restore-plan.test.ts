import { expect, test } from '@jest/globals';
import { revisionBump, versionMismatch } from './restore-plan.js';

test('a backup fits its own minor version and the next', () => {
  const fits = ['v1.32.9', '1.33.0', 'v1.34.3', 'v1.35.0'].map((wanted) => !versionMismatch('v1.33.4', wanted));
  expect(fits).toEqual([false, true, true, false]);
});

test('a second restore of an old backup passes the revisions after the first', () => {
  const restored = (minute: number) => 500 + revisionBump(500, new Date(Date.UTC(2030, 0, 1, 0, minute)));
  expect(restored(1) - restored(0)).toBeGreaterThan(60 * 10_000);
  expect(Number.isSafeInteger(restored(0))).toBe(true);
});
