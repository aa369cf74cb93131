import { type KeyObject, X509Certificate } from 'node:crypto';
import { ipFromBytes } from '../kube/ranges.js';
import * as der from './der.js';
import { CredentialError, pemBlocks } from './pem.js';
import { KEY_USAGE, OID, TAG } from './x509.js';

/** What X509Certificate leaves out, or gives only as text for display. */
export interface ParsedCertificate {
  readonly x509: X509Certificate;
  readonly publicKey: KeyObject;
  /** DER, because Go links a chain by comparing these bytes. */
  readonly issuer: Buffer;
  readonly subject: Buffer;
  readonly notBefore: Date;
  readonly notAfter: Date;
  readonly isAuthority: boolean;
  readonly maySignCertificates: boolean;
  readonly subjectKeyId: Buffer | undefined;
  readonly authorityKeyId: Buffer | undefined;
  readonly usageOids: readonly string[];
  readonly altNames: readonly string[];
}

/** Every certificate in the text. One damaged block fails them all, as it does in Kubernetes. */
export function parseCertificates(pem: string): [ParsedCertificate, ...ParsedCertificate[]] {
  const [first, ...rest] = pemBlocks(pem, ['CERTIFICATE']);
  if (first === undefined) throw new CredentialError('the certificate is not PEM');
  try {
    return [parse(first), ...rest.map(parse)];
  } catch {
    throw new CredentialError('the certificate is damaged');
  }
}

function parse(block: string): ParsedCertificate {
  const x509 = new X509Certificate(block);
  const fields = der.itemsOf(der.itemsOf(der.decode(x509.raw))[0]);
  const [, , issuer, , subject] = fields.filter((field) => !der.hasTag(field, TAG.version));
  const extensions = extensionsOf(fields);
  const bytes = (oid: string): Buffer | undefined => {
    const value = extensions.get(oid);
    return value && der.bytesOf(der.decode(value));
  };
  const items = (oid: string): der.Value[] => {
    const value = extensions.get(oid);
    return value ? der.itemsOf(der.decode(value)) : [];
  };
  const keyUsage = bytes(OID.keyUsage);
  const authorityKeyId = items(OID.authorityKeyId).find((item) => der.hasTag(item, TAG.keyId));
  return {
    x509,
    publicKey: x509.publicKey,
    issuer: der.encode(der.sequence(...der.itemsOf(issuer))),
    subject: der.encode(der.sequence(...der.itemsOf(subject))),
    notBefore: dateOf(x509.validFrom),
    notAfter: dateOf(x509.validTo),
    isAuthority: der.isTrue(items(OID.basicConstraints)[0]),
    // No keyUsage means no restriction. Byte 0 of a bit string only counts the padding.
    maySignCertificates: keyUsage === undefined || ((keyUsage[1] ?? 0) & KEY_USAGE.certSign) !== 0,
    subjectKeyId: bytes(OID.subjectKeyId),
    authorityKeyId: authorityKeyId && der.bytesOf(authorityKeyId),
    usageOids: items(OID.extendedKeyUsage).map(der.oidOf),
    altNames: items(OID.altNames).map(altNameOf),
  };
}

function extensionsOf(fields: readonly der.Value[]): Map<string, Buffer> {
  const wrapper = fields.find((field) => der.hasTag(field, TAG.extensions));
  const extensions = wrapper ? der.itemsOf(der.itemsOf(wrapper)[0]).map(der.itemsOf) : [];
  return new Map(extensions.map((parts) => [der.oidOf(parts[0]), der.bytesOf(parts.at(-1))]));
}

function dateOf(text: string): Date {
  const date = new Date(text);
  // An invalid Date compares false with everything, so it would never expire.
  if (Number.isNaN(date.getTime())) throw new Error('bad time');
  return date;
}

function altNameOf(name: der.Value): string {
  if (der.hasTag(name, TAG.ipAddress)) return ipFromBytes(der.bytesOf(name));
  if (der.hasTag(name, TAG.dnsName)) return der.bytesOf(name).toString('latin1').toLowerCase();
  // We never issue other kinds, so it is enough that they equal no name of ours.
  return `other:${der.encode(name).toString('hex')}`;
}
