import { createHash, createPublicKey, generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { ipToBytes } from '../kube/ranges.js';
import { normalizeAltNames } from './alt-names.js';
import * as der from './der.js';
import { parseCertificates } from './parsed-certificate.js';
import { CredentialError } from './pem.js';
import { type PrivateKey, readPrivateKey, readSigner } from './private-key.js';
import { encodeSubject, KEY_USAGE, OID, TAG, USAGE_OID } from './x509.js';

/** Both are PEM. For an authority, `cert` may be a bundle. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface Profile {
  readonly commonName: string;
  readonly organizations?: readonly string[];
  readonly usages: readonly ('server' | 'client')[];
  /** DNS names, wildcards and IP addresses. */
  readonly altNames?: readonly string[];
}

export interface Validity {
  readonly now: Date;
  readonly lifetimeSeconds: number;
}

/** A verifier's clock may be behind ours. */
export const BACKDATE_MS = 5 * 60 * 1000;

const LAST_X509_TIME = Date.UTC(9999, 11, 31, 23, 59, 59);
const VERSION_1 = 0;
const VERSION_3 = 2;

interface Draft {
  readonly issuer: Buffer;
  readonly subject: Buffer;
  readonly period: der.Value;
  readonly publicKey: Buffer;
  readonly extensions: readonly der.Value[];
}

/** A self-signed P-256 CA. It has no path length limit, so that it can cross-sign its successor. */
export function createAuthority(commonName: string, validity: Validity): KeyPair {
  const { publicKey, key } = generateKey();
  const subject = encodeSubject(commonName);
  const extensions = authorityExtensions(publicKey);
  const draft = { issuer: subject, subject, period: period(validity, LAST_X509_TIME), publicKey, extensions };
  return { cert: signDraft(draft, readPrivateKey(key)), key };
}

/** A P-256 leaf that ends no later than its CA. Throws if the CA is unreadable or has expired. */
export function issueCertificate(authority: KeyPair, profile: Profile, validity: Validity): KeyPair {
  const { certificate: ca, privateKey } = readSigner(authority.cert, authority.key);
  if (ca.notAfter <= validity.now) throw new CredentialError(`the CA expired at ${ca.notAfter.toISOString()}`);
  const { publicKey, key } = generateKey();
  const draft = {
    issuer: ca.subject,
    subject: encodeSubject(profile.commonName, profile.organizations),
    period: period(validity, ca.notAfter.getTime()),
    publicKey,
    extensions: [
      keyUsage(KEY_USAGE.digitalSignature),
      extendedKeyUsage(profile.usages),
      critical(OID.basicConstraints, der.sequence()),
      subjectKeyId(publicKey),
      ...authorityKeyId(ca.subjectKeyId),
      ...altNames(normalizeAltNames(profile.altNames ?? [])),
    ],
  };
  return { cert: signDraft(draft, privateKey), key };
}

/** The successor's name and key, vouched for by the CA before it. */
export function crossSign(authority: KeyPair, successor: string, validity: Validity): string {
  const { certificate: ca, privateKey } = readSigner(authority.cert, authority.key);
  const [next] = parseCertificates(successor);
  const publicKey = next.publicKey.export({ type: 'spki', format: 'der' });
  const extensions = [...authorityExtensions(publicKey), ...authorityKeyId(ca.subjectKeyId)];
  const draft = {
    issuer: ca.subject,
    subject: next.subject,
    period: period(validity, ca.notAfter.getTime()),
    publicKey,
    extensions,
  };
  return signDraft(draft, privateKey);
}

/** A new P-256 key, and a PKCS#10 request for it. Both are PEM. */
export function createSigningRequest(
  commonName: string,
  organizations: readonly string[],
): { request: string; key: string } {
  const { key } = generateKey();
  const lines = signingRequest(readPrivateKey(key), der.decode(encodeSubject(commonName, organizations)))
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return { request: `-----BEGIN CERTIFICATE REQUEST-----\n${lines}-----END CERTIFICATE REQUEST-----\n`, key };
}

/** A PKCS#10 request, as DER. */
export function signingRequest(privateKey: PrivateKey, subject: der.Value): Buffer {
  const publicKey = der.decode(createPublicKey(privateKey.key).export({ type: 'spki', format: 'der' }));
  const body = der.sequence(der.integer(Buffer.of(VERSION_1)), subject, publicKey, der.explicit(TAG.attributes));
  return signed(body, privateKey);
}

function authorityExtensions(publicKey: Buffer): der.Value[] {
  return [
    keyUsage(KEY_USAGE.digitalSignature | KEY_USAGE.certSign),
    critical(OID.basicConstraints, der.sequence(der.boolean(true))),
    subjectKeyId(publicKey),
  ];
}

function generateKey(): { publicKey: Buffer; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'der' },
    privateKeyEncoding: { type: 'sec1', format: 'pem' },
  });
  return { publicKey, key: privateKey };
}

/** A certificate or a request: the body, the algorithm and the signature. */
function signed(body: der.Value, { key, hash, algorithm }: PrivateKey): Buffer {
  return der.encode(der.sequence(body, algorithm, der.bits(sign(hash, der.encode(body), key))));
}

function signDraft(draft: Draft, signer: PrivateKey): string {
  const body = der.sequence(
    der.explicit(TAG.version, der.integer(Buffer.of(VERSION_3))),
    serialNumber(),
    signer.algorithm,
    der.decode(draft.issuer),
    draft.period,
    der.decode(draft.subject),
    der.decode(draft.publicKey),
    der.explicit(TAG.extensions, der.sequence(...draft.extensions)),
  );
  return new X509Certificate(signed(body, signer)).toString();
}

/** Go rejects a negative or zero-padded serial, so the first byte is 0x40 to 0x7f. */
function serialNumber(): der.Value {
  const bytes = randomBytes(16);
  bytes.writeUInt8(0x40 | (bytes.readUInt8(0) & 0x3f));
  return der.integer(bytes);
}

function period({ now, lifetimeSeconds }: Validity, latest: number): der.Value {
  if (!Number.isFinite(lifetimeSeconds) || lifetimeSeconds < 1) {
    throw new RangeError(`a certificate must live for at least a second, not ${lifetimeSeconds}`);
  }
  const notBefore = new Date(now.getTime() - BACKDATE_MS);
  const notAfter = new Date(Math.min(now.getTime() + lifetimeSeconds * 1000, latest));
  return der.sequence(der.time(notBefore), der.time(notAfter));
}

function extension(oid: string, value: der.Value): der.Value {
  return der.sequence(der.oid(oid), der.octets(der.encode(value)));
}

function critical(oid: string, value: der.Value): der.Value {
  return der.sequence(der.oid(oid), der.boolean(true), der.octets(der.encode(value)));
}

function keyUsage(mask: number): der.Value {
  // DER counts the trailing zero bits as unused.
  const trailingZeros = Math.log2(mask & -mask);
  return critical(OID.keyUsage, der.bits(Buffer.of(mask), trailingZeros));
}

function extendedKeyUsage(usages: Profile['usages']): der.Value {
  // Go would read an empty list as "good for anything".
  if (usages.length === 0) throw new RangeError('a certificate needs at least one usage');
  const oids = [...new Set(usages)].map((usage) => der.oid(USAGE_OID[usage]));
  return extension(OID.extendedKeyUsage, der.sequence(...oids));
}

function subjectKeyId(publicKey: Buffer): der.Value {
  return extension(OID.subjectKeyId, der.octets(createHash('sha256').update(publicKey).digest().subarray(0, 20)));
}

/** Copied and never computed: tools derive the CA's identifier in different ways, and OpenSSL compares them. */
function authorityKeyId(id: Buffer | undefined): der.Value[] {
  return id ? [extension(OID.authorityKeyId, der.sequence(der.implicit(TAG.keyId, id)))] : [];
}

function altNames(names: readonly string[]): der.Value[] {
  const values = names.map((name) =>
    isIP(name) === 0 ? der.implicit(TAG.dnsName, Buffer.from(name)) : der.implicit(TAG.ipAddress, ipToBytes(name)),
  );
  return values.length > 0 ? [extension(OID.altNames, der.sequence(...values))] : [];
}
