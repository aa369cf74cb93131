import { normalizeAltNames } from './alt-names.js';
import { BACKDATE_MS, type KeyPair, type Profile } from './certificate.js';
import { memoize } from './memoize.js';
import { parseCertificates, type ParsedCertificate } from './parsed-certificate.js';
import { problemFrom } from './pem.js';
import { keysMatch, readPrivateKey, readSigner } from './private-key.js';
import { encodeSubject, subjectAttributes, USAGE_OID } from './x509.js';

/** Why this CA cannot sign, as a phrase for a user. It never holds key material. */
export function authorityProblem(authority: KeyPair, now: Date): string | undefined {
  const ca = authorityPeriod(authority);
  if (typeof ca === 'string') return ca;
  if (now >= ca.notAfter) return `the certificate expired at ${ca.notAfter.toISOString()}`;
  if (now < ca.notBefore) return `the certificate is not yet valid: it starts at ${ca.notBefore.toISOString()}`;
  return undefined;
}

const authorityPeriod = memoize((authority: KeyPair): string | Pick<ParsedCertificate, 'notBefore' | 'notAfter'> => {
  let ca: ParsedCertificate;
  try {
    ca = signerOf(authority);
  } catch (error) {
    return problemFrom(error);
  }
  if (!ca.isAuthority) return 'the certificate is not a CA';
  if (!ca.maySignCertificates) return 'the certificate lacks the certSign key usage';
  return { notBefore: ca.notBefore, notAfter: ca.notAfter };
});

/**
 * Why the leaf should be replaced, or its times while it is good.
 * An unreadable CA or a bad name in the profile throws, because a new leaf would not fix that.
 */
export function inspectLeaf(leaf: KeyPair, authority: KeyPair, profile: Profile, now: Date): string | LeafTimes {
  const found = leafPeriod(leaf, authority, profile);
  if (typeof found === 'string') return found;
  if (now < found.notBefore) return 'the certificate is not yet valid';
  return now >= found.times.due ? 'the certificate is due for renewal' : found.times;
}

const leafPeriod = memoize(
  (leaf: KeyPair, authority: KeyPair, profile: Profile): string | { notBefore: Date; times: LeafTimes } => {
    const ca = issuerOf(authority);
    let certificate: ParsedCertificate;
    let subject: string[];
    try {
      [certificate] = parseCertificates(leaf.cert);
      subject = subjectAttributes(certificate.subject);
      if (!keysMatch(certificate.publicKey, readPrivateKey(leaf.key).key)) {
        return 'the private key does not match the certificate';
      }
    } catch {
      return 'the certificate or its key is unreadable';
    }
    if (!isSignedBy(certificate, ca)) return 'the certificate is not signed by this CA';
    const wantedSubject = subjectAttributes(encodeSubject(profile.commonName, profile.organizations));
    const wantedUsages = profile.usages.map((usage) => USAGE_OID[usage]);
    if (!sameSet(subject, wantedSubject)) return 'the subject differs';
    if (!sameSet(certificate.usageOids, wantedUsages)) return 'the usages differ';
    if (!sameSet(certificate.altNames, normalizeAltNames(profile.altNames ?? []))) return 'the names differ';
    return { notBefore: certificate.notBefore, times: timesOf(certificate, ca) };
  },
);

export interface LeafTimes {
  /** When `inspectLeaf` first calls the leaf due. */
  readonly due: Date;
  readonly expiry: Date;
  readonly authorityExpiry: Date;
}

export function leafTimes(leaf: KeyPair, authority: KeyPair): LeafTimes {
  return timesOf(parseCertificates(leaf.cert)[0], issuerOf(authority));
}

function timesOf(leaf: ParsedCertificate, ca: ParsedCertificate): LeafTimes {
  return { due: dueTime(leaf, ca), expiry: leaf.notAfter, authorityExpiry: ca.notAfter };
}

/** The expiry of the first certificate in the text. For a CA bundle, pass `signerCertificate(authority)`. */
export const expiryOf = memoize((cert: string): Date => parseCertificates(cert)[0].notAfter);

/** The one certificate of the bundle that matches the key. */
export const signerCertificate = memoize((authority: KeyPair): string => signerOf(authority).x509.toString());

function signerOf(authority: KeyPair): ParsedCertificate {
  return readSigner(authority.cert, authority.key).certificate;
}

/** For a CA that `authorityProblem` has passed. Its key is then needed only to choose from a bundle. */
function issuerOf(authority: KeyPair): ParsedCertificate {
  const [only, ...others] = parseCertificates(authority.cert);
  return others.length === 0 ? only : signerOf(authority);
}

function isSignedBy(leaf: ParsedCertificate, ca: ParsedCertificate): boolean {
  // A CA remade with the same key but another name or key identifier no longer chains, though the signature verifies.
  const keyIdsAgree = !leaf.authorityKeyId || !ca.subjectKeyId || leaf.authorityKeyId.equals(ca.subjectKeyId);
  return keyIdsAgree && leaf.issuer.equals(ca.subject) && leaf.x509.verify(ca.publicKey);
}

function dueTime(leaf: ParsedCertificate, ca: ParsedCertificate): Date {
  // A new leaf would end at the same moment, so renewing early would only loop, ever faster.
  if (leaf.notAfter >= ca.notAfter) return leaf.notAfter;
  const end = leaf.notAfter.getTime();
  const lifeSeconds = Math.max(0, end - leaf.notBefore.getTime() - BACKDATE_MS) / 1000;
  // Whole seconds, as in the certificate: otherwise a very short life could be due at once.
  return new Date(end - Math.floor(lifeSeconds / 3) * 1000);
}

function sameSet(a: readonly string[], b: readonly string[]): boolean {
  const [left, right] = [new Set(a), new Set(b)];
  return left.size === right.size && a.every((item) => right.has(item));
}
