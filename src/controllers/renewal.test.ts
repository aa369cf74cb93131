import { expect, test } from '@jest/globals';
import { createAuthority } from '../pki/certificate.js';
import { ADMIN_PROFILE } from './identities.js';
import { keepOrIssue } from './renewal.js';

const at = (seconds: number) => new Date(Date.UTC(2030, 0, 1) + seconds * 1000);
const authority = createAuthority('ca', { now: at(0), lifetimeSeconds: 10 ** 8 });

test.each([
  [600, 240],
  [3000, 2000],
])('a certificate of %d s is renewed after %d s, in time for client-go to load it', (lifetime, due) => {
  const leaf = keepOrIssue(undefined, authority, ADMIN_PROFILE, at(0), lifetime);
  expect(leaf.renewAt).toEqual(at(due));
  expect(keepOrIssue(leaf, authority, ADMIN_PROFILE, at(due - 1), lifetime).cert).toBe(leaf.cert);
  expect(keepOrIssue(leaf, authority, ADMIN_PROFILE, at(due), lifetime).replacedBecause).toMatch(/due/);
});

test('a shorter lifetime takes effect at once', () => {
  const leaf = keepOrIssue(undefined, authority, ADMIN_PROFILE, at(0));
  expect(keepOrIssue(leaf, authority, ADMIN_PROFILE, at(1), 600).replacedBecause).toMatch(/longer/);
});

test('one that ends with its CA is not reissued over and over', () => {
  const ending = createAuthority('ca', { now: at(0), lifetimeSeconds: 100 });
  const leaf = keepOrIssue(undefined, ending, ADMIN_PROFILE, at(0));
  expect(keepOrIssue(leaf, ending, ADMIN_PROFILE, at(50)).cert).toBe(leaf.cert);
});
