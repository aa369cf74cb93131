import * as der from './der.js';
import { OID } from './x509.js';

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
