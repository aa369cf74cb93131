import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { createAuthority, issueCertificate, type KeyPair, type Profile } from './certificate.js';
import { authorityProblem, expiryOf, leafTimes, inspectLeaf, signerCertificate } from './inspect.js';
import { CA_EXTENSIONS, ecKey, opensslCertificate, rsaKey } from './openssl.fixture.js';

const DAY = 86_400;
const now = new Date('2030-01-01T00:00:00Z');
const after = (seconds: number): Date => new Date(now.getTime() + seconds * 1000);
const ca = createAuthority('ca', { now, lifetimeSeconds: 100 * DAY });
const other = createAuthority('ca', { now, lifetimeSeconds: 100 * DAY });
const profile: Profile = {
  commonName: 'etcd',
  organizations: ['a', 'b'],
  usages: ['server', 'client'],
  altNames: ['etcd.svc', '::1'],
};
const leaf = issueCertificate(ca, profile, { now, lifetimeSeconds: 30 * DAY });

describe('authorityProblem', () => {
  const encrypted = (type: 'pkcs8' | 'sec1'): string =>
    createPrivateKey(ca.key).export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'test' }).toString();
  const ed25519 = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

  test.each<[string, KeyPair]>([
    ['certificate is not PEM', { cert: ca.key, key: ca.cert }],
    ['certificate is damaged', { ...ca, cert: ca.cert + other.cert.replace('MII', 'AAA') }],
    ['key is not PEM', { ...ca, key: '' }],
    ['encrypted', { ...ca, key: encrypted('pkcs8') }],
    ['encrypted', { ...ca, key: encrypted('sec1') }],
    ['does not match', { ...ca, key: other.key }],
    ['not a CA', leaf],
    ['not a CA', opensslCertificate({ extensions: [] })],
    ['certSign', opensslCertificate({ extensions: ['basicConstraints=CA:TRUE', 'keyUsage=digitalSignature'] })],
    ['unsupported key type', opensslCertificate({ key: ed25519 })],
    ['unsupported key type', opensslCertificate({ key: ecKey('secp256k1') })],
    ['unsupported key type', opensslCertificate({ key: rsaKey('pkcs8', 1024) })],
  ])('reports: %s', (phrase, authority) => {
    const problem = authorityProblem(authority, now);
    expect(problem).toContain(phrase);
    expect(problem).not.toMatch(/[\w+/]{20}/);
  });

  test('checks the dates', () => {
    expect(authorityProblem(ca, after(-301))).toContain('not yet valid');
    expect(authorityProblem(ca, after(-300))).toBeUndefined();
    expect(authorityProblem(ca, after(100 * DAY))).toContain('expired');
  });

  test('accepts a CA with no keyUsage', () => {
    const authority = opensslCertificate({ extensions: ['basicConstraints=CA:TRUE'] });
    expect(authorityProblem(authority, new Date())).toBeUndefined();
  });
});

describe('signerCertificate', () => {
  test('picks the certificate of the key', () => {
    expect(signerCertificate({ ...ca, cert: other.cert + ca.cert })).toBe(ca.cert);
  });

  test('prefers the renewed one of two', () => {
    const old = opensslCertificate({ days: 1 });
    const renewed = opensslCertificate({ key: old.key });
    expect(signerCertificate({ ...old, cert: old.cert + renewed.cert })).toBe(renewed.cert);
  });
});

describe('inspectLeaf', () => {
  test.each<[string, KeyPair, Partial<Profile>]>([
    ['unreadable', { ...leaf, cert: '' }, {}],
    ['unreadable', { ...leaf, key: 'text' }, {}],
    ['does not match', { ...leaf, key: ca.key }, {}],
    ['not signed', issueCertificate(other, profile, { now, lifetimeSeconds: DAY }), {}],
    ['subject', leaf, { commonName: 'Etcd' }],
    ['subject', leaf, { organizations: ['a'] }],
    ['usages', leaf, { usages: ['server'] }],
    ['names', leaf, { altNames: ['etcd.svc'] }],
    ['names', leaf, { altNames: ['etcd.svc', '::1', 'more'] }],
    ['not yet valid', issueCertificate(ca, profile, { now: after(301), lifetimeSeconds: DAY }), {}],
  ])('reports: %s', (phrase, pair, change) => {
    expect(inspectLeaf(pair, ca, { ...profile, ...change }, now)).toContain(phrase);
  });

  test('compares normalised sets', () => {
    const same: Profile = {
      commonName: 'etcd',
      organizations: ['b', 'a', 'b'],
      usages: ['client', 'server'],
      altNames: ['0::1', 'ETCD.svc.', ''],
    };
    expect(inspectLeaf(leaf, ca, same, now)).toHaveProperty('due');
  });

  test('needs the signature, the name and the key identifier all to fit', () => {
    const extensions = [...CA_EXTENSIONS, 'subjectKeyIdentifier=01'];
    const first = opensslCertificate({ extensions });
    const { key } = first;
    const issued = issueCertificate(first, profile, { now: new Date(), lifetimeSeconds: DAY });
    const reason = (authority: KeyPair) => inspectLeaf(issued, authority, profile, new Date());
    expect(reason(opensslCertificate({ extensions }))).toContain('not signed');
    expect(reason(opensslCertificate({ extensions, key: rsaKey('pkcs8') }))).toContain('not signed');
    expect(reason(opensslCertificate({ extensions, key, subject: '/CN=renamed' }))).toContain('not signed');
    expect(reason(opensslCertificate({ key }))).toContain('not signed');
    expect(reason(opensslCertificate({ extensions, key }))).toHaveProperty('due');
  });

  test('passes a new leaf until its renewal time', () => {
    const profiles = fc.record({
      commonName: fc.string({ unit: 'binary', maxLength: 100 }),
      organizations: fc.array(fc.string({ unit: 'binary' })),
      usages: fc.array(fc.constantFrom('server', 'client'), { minLength: 1 }),
      altNames: fc.array(fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6())),
    });
    const lives = fc.oneof(fc.integer({ min: 1, max: 10 }), fc.integer({ min: 1, max: 36_500 * DAY }));
    const moments = fc.date({ min: now, max: new Date('2060-01-01'), noInvalidDate: true });
    const property = fc.property(profiles, moments, lives, lives, (wanted, moment, caLife, lifetimeSeconds) => {
      const authority = createAuthority('ca', { now: moment, lifetimeSeconds: caLife });
      const issued = issueCertificate(authority, wanted, { now: moment, lifetimeSeconds });
      const due = leafTimes(issued, authority).due;
      expect(inspectLeaf(issued, authority, wanted, moment)).toHaveProperty('due');
      expect(inspectLeaf(issued, authority, wanted, new Date(due.getTime() - 1))).toHaveProperty('due');
      expect(inspectLeaf(issued, authority, wanted, due)).toContain('due for renewal');
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('leafTimes', () => {
  test('is after two thirds of the life', () => {
    expect(leafTimes(leaf, ca).due).toEqual(after(20 * DAY));
  });

  test('is the expiry of a capped leaf, until the CA is extended', () => {
    const short = opensslCertificate({ days: 3 });
    const capped = issueCertificate(short, profile, { now: new Date(), lifetimeSeconds: 30 * DAY });
    const expiry = expiryOf(short.cert);
    expect(leafTimes(capped, short).due).toEqual(expiry);
    expect(leafTimes(capped, opensslCertificate({ key: short.key })).due.getTime()).toBeLessThan(expiry.getTime());
  });
});
