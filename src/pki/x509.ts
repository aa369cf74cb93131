import * as der from './der.js';

// The numbers from RFC 5280 that writing and reading a certificate share.

export const OID = {
  commonName: '2.5.4.3',
  organization: '2.5.4.10',
  subjectKeyId: '2.5.29.14',
  keyUsage: '2.5.29.15',
  altNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  authorityKeyId: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
} as const;

export const USAGE_OID = { server: '1.3.6.1.5.5.7.3.1', client: '1.3.6.1.5.5.7.3.2' } as const;

/** Masks for the first byte of the keyUsage bit string. */
export const KEY_USAGE = { digitalSignature: 0x80, certSign: 0x04 } as const;

export const TAG = { version: 0, attributes: 0, extensions: 3, keyId: 0, dnsName: 2, ipAddress: 7 } as const;

/** Always UTF8String: Go rejects a PrintableString that holds `_` or `@`. */
export function encodeSubject(commonName: string, organizations: readonly string[] = []): Buffer {
  const names = [...new Set(organizations)].map((name) => attribute(OID.organization, name));
  return der.encode(der.sequence(...names, attribute(OID.commonName, commonName)));
}

function attribute(oid: string, value: string): der.Value {
  return der.setOf(der.sequence(der.oid(oid), der.text(value)));
}

/** A subject as `oid=value` entries, to compare whatever their order, grouping and string type. */
export function subjectAttributes(subject: Buffer): string[] {
  return der
    .itemsOf(der.decode(subject))
    .flatMap(der.itemsOf)
    .map(der.itemsOf)
    .map(([type, value]) => `${der.oidOf(type)}=${der.bytesOf(value).toString()}`);
}
